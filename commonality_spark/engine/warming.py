"""Paying for the heavy libraries at the cheapest moment. Only for processes that are ours."""

import sys
from contextlib import suppress
from typing import Any


def warm_imports(driver: bool = True) -> None:
    import pyarrow as pa
    import pyarrow.compute
    import pyarrow.parquet

    # Arrow's first array and PySpark 4's first call to the JVM import pandas, which is slow, only
    # to see if it is there. Told once that it is not, they import it when something needs it.
    sys.meta_path.insert(0, _NoPandas)
    try:
        pa.array([0])
        if driver:
            with suppress(ImportError):
                import pyspark.testing.utils  # noqa: F401
    finally:
        sys.meta_path.remove(_NoPandas)

    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    rtsys.initialize(cpu_target.target_context)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name == "pandas":
            raise ImportError(name)
