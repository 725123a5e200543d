"""Paying for the heavy libraries at the cheapest moment. Only for processes that are ours."""

import sys
from typing import Any


def warm_imports() -> None:
    import numba.core.registry
    import numba.core.runtime
    import pyarrow as pa
    import pyarrow.compute
    import pyarrow.parquet

    numba.core.runtime.rtsys.initialize(numba.core.registry.cpu_target.target_context)
    # Arrow imports pandas, which is slow, to ask whether its first input is a Series. Told once
    # that there is none, it imports pandas only when something needs it.
    sys.meta_path.insert(0, _NoPandas)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(_NoPandas)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name == "pandas":
            raise ImportError(name)
