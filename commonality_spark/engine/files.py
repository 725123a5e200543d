"""Files as the driver sees them: on its own disk, or on any Hadoop file system."""

import builtins
import errno
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR
from typing import TYPE_CHECKING

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from commonality_spark.engine.engine import Engine

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/")


@dataclass(frozen=True)
class Entry:
    uri: str
    is_dir: bool
    size: int
    modified: int  # comparable only with the same file's

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]


class Files(ABC):
    atomic_rename: bool  # whether the file system promises it

    @abstractmethod
    def entry(self, uri: str) -> Entry | None:
        """With the absolute form of the URI; None if there is nothing there."""

    @abstractmethod
    def entries(self, uri: str) -> builtins.list[Entry]:
        """A folder's contents by name; nothing if it is missing."""

    @abstractmethod
    def read_bytes(self, uri: str, limit: int | None = None) -> bytes: ...

    @abstractmethod
    def write_bytes(self, uri: str, data: bytes) -> None:
        """Make the folders above it, and replace a file that is there."""

    @abstractmethod
    def copy(self, source: str, target: str) -> None:
        """A file to a free name, making the folders above it."""

    @abstractmethod
    def rename(self, source: str, target: str) -> None:
        """FileExistsError if the target is a file, or a folder that holds anything."""

    @abstractmethod
    def replace(self, source: str, target: str) -> None:
        """Move a file over another, or a file or folder to a free name. It makes no folder."""

    @abstractmethod
    def delete(self, uri: str) -> None:
        """A file or a whole folder, if it is there."""

    @abstractmethod
    def delete_if_empty(self, uri: str) -> None:
        """In one step, so that what another job has just put in the folder is safe."""

    def open(self, uri: str) -> "pa.NativeFile":
        import pyarrow as pa

        return pa.BufferReader(self.read_bytes(uri))

    def exists(self, uri: str) -> bool:
        return self.entry(uri) is not None

    def is_dir(self, uri: str) -> bool:
        entry = self.entry(uri)
        return entry is not None and entry.is_dir

    def list(self, uri: str) -> builtins.list[str]:
        return [entry.name for entry in self.entries(uri)]

    def sizes(self, uri: str) -> dict[str, int]:
        """The bytes of every file below a folder, by its path from there."""
        return dict(self._sizes(uri, ""))

    def _sizes(self, uri: str, prefix: str) -> Iterator[tuple[str, int]]:
        for entry in self.entries(uri):
            if entry.is_dir:
                yield from self._sizes(entry.uri, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry.size


class LocalFiles(Files):
    """Not through Hadoop, which needs the JVM and leaves .crc files."""

    atomic_rename = True

    def entry(self, uri: str) -> Entry | None:
        return self._entry(_absolute(uri))

    def _entry(self, path: str) -> Entry | None:
        try:
            status = os.stat(path)  # noqa: PTH116
        except (FileNotFoundError, NotADirectoryError):
            return Entry(path, False, 0, 0) if Path(path).is_symlink() else None
        changed = status.st_mtime_ns + status.st_ctime_ns  # a copy can keep the first
        return Entry(path, S_ISDIR(status.st_mode), status.st_size, changed)

    def entries(self, uri: str) -> list[Entry]:
        folder = _absolute(uri)
        try:
            names = os.listdir(folder)  # noqa: PTH208 - a Path for each file triples the time
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = (self._entry(join(folder, name)) for name in sorted(names))
        return [entry for entry in found if entry]

    def open(self, uri: str) -> "pa.NativeFile":
        import pyarrow as pa

        return pa.OSFile(os.fsencode(local_path(uri)))

    def read_bytes(self, uri: str, limit: int | None = None) -> bytes:
        with local_path(uri).open("rb") as file:
            return file.read(limit)

    def write_bytes(self, uri: str, data: bytes) -> None:
        path = local_path(uri)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and path.stat().st_nlink > 1:  # the other name keeps its bytes
            path.unlink()
        with path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def copy(self, source: str, target: str) -> None:
        local_path(target).parent.mkdir(parents=True, exist_ok=True)
        try:
            local_path(target).hardlink_to(local_path(source))
        except OSError:  # network and FAT mounts have no links
            self.write_bytes(target, self.read_bytes(source))

    def rename(self, source: str, target: str) -> None:
        local_path(target).parent.mkdir(parents=True, exist_ok=True)
        if local_path(target).is_file():
            raise FileExistsError(target)
        try:
            local_path(source).rename(local_path(target))
        except OSError as error:
            if error.errno in (errno.ENOTEMPTY, errno.ENOTDIR):
                raise FileExistsError(target) from error
            raise
        _flush_folder(local_path(target).parent)

    def replace(self, source: str, target: str) -> None:
        local_path(source).replace(local_path(target))
        _flush_folder(local_path(target).parent)

    def delete(self, uri: str) -> None:
        path = local_path(uri)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def delete_if_empty(self, uri: str) -> None:
        with suppress(OSError):
            local_path(uri).rmdir()


def _flush_folder(path: Path) -> None:
    with suppress(OSError):  # not every file system can
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def scheme_of(uri: str) -> str:
    found = _SCHEME.match(uri)
    return found[1].lower() if found else ""


def is_local(uri: str) -> bool:
    return scheme_of(uri) in ("", "file")


def local_path(uri: str) -> Path:
    """As in Hadoop, a file: URI is not percent-encoded."""
    return Path(re.sub(r"(?i)^file:(//[^/]*)?(?=/)", "", uri)).expanduser()


def _absolute(uri: str) -> str:
    return os.path.abspath(local_path(uri))  # noqa: PTH100 - resolve() would follow links


def join(uri: str, *names: str) -> str:
    return "/".join([uri.rstrip("/"), *names])


def files_at(uri: str) -> Files:
    """Outside a job: with the running Spark's configuration, else that which a job would get."""
    from commonality_spark.engine import launch, session

    may_be_remote = not scheme_of(uri) and launch.is_submitted() and not LocalFiles().exists(uri)
    if is_local(uri) and not may_be_remote:
        return LocalFiles()
    with session.open_engine(progress=False) as engine:  # the JVM outlives it
        return files_for(engine, uri)


def files_for(engine: "Engine | None", uri: str) -> Files:
    """On a cluster a path without a scheme is on Hadoop's default file system, as in Spark."""
    if scheme_of(uri) == "file" or (is_local(uri) and (engine is None or engine.is_local)):
        return LocalFiles()
    if engine is None:
        raise InputError(f"{uri} is not a local path, and can only be reached through Spark.")

    from commonality_spark.engine.files_hadoop import HadoopFiles

    files = HadoopFiles(engine.context, uri)
    return LocalFiles() if files.scheme == "file" else files
