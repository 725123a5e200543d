"""Faults at chosen steps of a job: each stage's start, and before and after each file operation.

As a program, it kills a copy of the job at every step in turn:
python -m tests.store.faults TEMPLATE COPIES ARGUMENT...   ({} in an argument is the copy)
"""

import itertools
import os
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

from commonality_spark.cli import main
from commonality_spark.engine import session
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import LocalFiles
from commonality_spark.engine.inline import InlineEngine


class ObjectStore(LocalFiles):
    """As on S3, a rename copies each file and then deletes it."""

    atomic_rename = False

    def rename(self, source, target):
        if self.exists(target) and (self.list(target) or not self.is_dir(target)):
            raise FileExistsError(target)
        for path in [f"/{path}" for path in self.sizes(source)] or [""]:
            data = self.read_bytes(source + path)
            Path(target + path).parent.mkdir(parents=True, exist_ok=True)
            Path(target + path).write_bytes(data)
            self.delete(source + path)
        self.delete(source)


@contextmanager
def at_every_step(hook):
    """Call `hook(name)` at each step. At a write, half of the bytes are on disk by then."""

    def around(owner, name):
        original = getattr(owner, name)

        def wrapped(self, *arguments):
            if name == "write_bytes":
                original(self, arguments[0], arguments[1][: len(arguments[1]) // 2])
            hook(name)
            result = original(self, *arguments)
            if name in ("rename", "replace"):
                hook(f"after {name}")
            return result

        return patch.object(owner, name, wrapped)

    with ExitStack() as stack:
        stack.enter_context(around(Engine, "stage"))
        for name in ("write_bytes", "rename", "replace", "delete"):
            stack.enter_context(around(LocalFiles, name))
        yield


def _kill_at_each_step(template, copies, *arguments):
    def run(name):
        copy = shutil.copytree(template, Path(copies, name))
        return main([argument.format(copy) for argument in arguments])

    session.open_engine = lambda *_, **__: nullcontext(InlineEngine())
    assert run("whole") == 0
    for last in itertools.count():
        if (child := os.fork()) == 0:
            steps = itertools.count()

            def hook(_, steps=steps, last=last):
                if next(steps) == last:
                    os.kill(os.getpid(), signal.SIGKILL)

            with at_every_step(hook):
                os._exit(run(f"killed-{last}"))
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            shutil.rmtree(Path(copies, f"killed-{last}"))
            break
    return code


if __name__ == "__main__":
    sys.exit(_kill_at_each_step(*sys.argv[1:]))
