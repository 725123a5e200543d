"""Turn a news archive into its events.

Each public name is imported on first use, so that the command starts quickly and a saved model
works without PySpark. The pyspark.ml classes are in `commonality_spark.ml`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from commonality_spark.api.clustering import cluster
    from commonality_spark.api.evaluation import evaluate
    from commonality_spark.api.measure import commonality
    from commonality_spark.api.result import Result
    from commonality_spark.api.rules import Rules
    from commonality_spark.api.store import edit, forget, recluster
    from commonality_spark.model.model import Assignment, Model

__all__ = [
    "Assignment",
    "InputError",
    "Model",
    "Result",
    "Rules",
    "cluster",
    "commonality",
    "edit",
    "evaluate",
    "forget",
    "recluster",
]

_MODULES = {
    "Assignment": "model.model",
    "Model": "model.model",
    "Result": "api.result",
    "Rules": "api.rules",
    "cluster": "api.clustering",
    "commonality": "api.measure",
    "edit": "api.store",
    "evaluate": "api.evaluation",
    "forget": "api.store",
    "recluster": "api.store",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
