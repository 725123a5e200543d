"""Spark's Python daemon, warmed before it forks, so that workers start at once and share memory.

Selected with `spark.python.daemon.module`; everything works without it, only slower.
"""

import gc
import socket
import sys
import zipimport
from collections.abc import Callable
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path


def main() -> None:
    _prefer_installed_pyspark()
    # Spark 3.5 has every archive on the path read again before each task.
    zipimport.zipimporter.invalidate_caches = lambda self: None  # type: ignore[method-assign]
    gc.disable()
    import pyspark.daemon
    import pyspark.worker

    from commonality_spark.engine.warming import warm_imports

    warm_imports(driver=False)
    gc.freeze()  # Spark collects garbage after each task, and need not look at the modules
    gc.enable()
    pyspark.daemon.worker = partial(_without_delay, pyspark.daemon.worker)
    pyspark.daemon.manager()


def _without_delay(serve: Callable[..., int], connection: socket.socket, *rest: object) -> int:
    """Nagle's algorithm and delayed acknowledgements would stall every task for 40 ms."""
    if connection.family != socket.AF_UNIX:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if sys.platform == "linux":  # lasts only until the next reply, so it is set for each task
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
    return serve(connection, *rest)


def _prefer_installed_pyspark() -> None:
    """The pip package holds PySpark twice, and Spark names the zip, which has no bytecode."""
    folders = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    found = PathFinder.find_spec("pyspark", folders)
    if found and found.origin:
        own_zip = Path(found.origin).resolve().parent / "python" / "lib" / "pyspark.zip"
        if own_zip in [Path(entry).resolve() for entry in sys.path]:
            sys.path.sort(key=lambda entry: entry not in folders)


if __name__ == "__main__":
    main()
