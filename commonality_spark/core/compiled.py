"""The decorator of every compiled kernel, and the cache that lets each compile once.

Numba's own cache loads as fast, but is not read from a folder that cannot be written, such as a
packed archive on YARN or an image's site-packages. Each executor would then compile for half a
minute, or fail at import where it has no home folder. Its index also has no lock for workers that
compile at once. Here an entry is one file, named by all that it depends on.
"""

import fcntl
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import serialize, sigutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy"}
_CONFIG: Any = numba.config
_NUMBERS = (int, float, np.generic)
_INSTALLED = Path(__file__).parent / "__pycache__" / "kernels"  # travels with a packed environment


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk.

    The cache notices edits only to a kernel's own file and to the numbers that file imports, so
    a kernel calls no kernel of another file.
    """
    return cast(Function, _Kernel(function))


class _Kernel(CPUDispatcher):
    def __init__(self, function: Any) -> None:
        super().__init__(function, locals={}, targetoptions=dict(_OPTIONS))
        self._cache: _Cache = _Cache(function)

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock, self._cache.sole_compiler(sig, self.targetctx):
            return super().compile(sig)

    def __reduce__(self) -> Any:
        return self.py_func.__qualname__  # by name: a copy would not find its cache


class _Cache(NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function
        self._source = _source_digest(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for path in self._saved(self._name(sig, target_context)):
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # damaged: compile again
                payload = pickle.loads(path.read_bytes())
                rtsys.initialize(target_context)
                return CompileResult._rebuild(target_context, *payload)
        return None

    def save_overload(self, sig: Any, result: Any) -> None:
        folder = _writable_folder()
        if folder and not result.library.has_dynamic_globals:
            path = folder / self._name(sig, result.target_context)
            unfinished = path.with_suffix(f".{os.getpid()}")
            with suppress(OSError):  # a full disk costs only the cache
                unfinished.write_bytes(serialize.dumps(result._reduce()))
                unfinished.replace(path)

    @contextmanager
    def sole_compiler(self, sig: Any, context: Any) -> Iterator[None]:
        """Of the workers that need a kernel at once, one compiles and the rest wait to load it."""
        name = self._name(sig, context)
        if self._saved(name) or not (folder := _writable_folder()):
            yield
            return
        path = (folder / name).with_suffix(".lock")
        with path.open("w") as lock:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    def _saved(self, name: str) -> list[Path]:
        return [folder / name for folder in _folders() if os.access(folder / name, os.R_OK)]

    def _name(self, sig: Any, context: Any) -> str:
        function = self._function
        frozen_numbers = [
            item for item in function.__globals__.items() if isinstance(item[1], _NUMBERS)
        ]
        key = (
            self._source,
            frozen_numbers,
            [str(argument) for argument in sigutils.normalize_signature(sig)[0]],
            context.codegen().magic_tuple(),
            (numba.__version__, np.__version__, sys.version_info[:2]),
            (_OPTIONS, _CONFIG.BOUNDSCHECK),
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return f"{function.__module__}.{function.__qualname__}-{digest}.kernel"


@cache
def _source_digest(module_name: str) -> str:
    module: Any = sys.modules[module_name]
    return hashlib.sha256(module.__loader__.get_data(module.__file__)).hexdigest()


@cache
def _folders() -> list[Path]:
    """Where entries may lie, in the order in which they are tried."""
    if _CONFIG.CACHE_DIR:
        return [Path(_CONFIG.CACHE_DIR, "commonality"), _INSTALLED]
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    folders = [_INSTALLED, Path(home, "commonality")]
    # Entries are machine code, so a folder in a shared place must be this user's alone.
    temporary = Path(tempfile.gettempdir(), f"commonality-kernels-{os.getuid()}")
    with suppress(OSError):
        if not any(map(_made_writable, folders)):
            temporary.mkdir(mode=0o700, exist_ok=True)
            status = temporary.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:
                folders.append(temporary)
    return folders


def _writable_folder() -> Path | None:
    return next(filter(_made_writable, _folders()), None)


def _made_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)
