"""Spark's Python daemon with the heavy libraries imported, so that its forks start at once.

Selected with `spark.python.daemon.module`; everything works without it, only slower.
"""

import gc
import sys
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path

_AHEAD = (
    "pyspark.worker",
    "scipy.linalg",  # which Numba imports with the first kernel that uses NumPy's functions
    "commonality_spark.ingest.reading",
    "commonality_spark.pipeline.cluster",
)


def main() -> None:
    _prefer_installed_pyspark()
    gc.disable()
    import pyarrow as pa
    import pyspark.daemon

    for name in _AHEAD:
        import_module(name)
    pa.array([0])  # Arrow's first array imports pandas, where it is installed
    gc.freeze()  # Spark collects garbage after each task, and need not look at the modules
    gc.enable()
    pyspark.daemon.manager()


def _prefer_installed_pyspark() -> None:
    """The pip package holds PySpark twice, and Spark names the zip, which has no bytecode.

    Spark also has each archive that was ever searched listed again before every task.
    """
    folders = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    found = PathFinder.find_spec("pyspark", folders)
    if found and found.origin:
        home = Path(found.origin).resolve().parent
        sys.path[:] = [entry for entry in sys.path if home not in Path(entry).resolve().parents]
        sys.path_importer_cache.clear()


if __name__ == "__main__":
    main()
