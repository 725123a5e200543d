"""Finding or starting Spark. Importing this module is cheap."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from commonality_spark.engine import launch
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.progress import shown_progress
from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession


@contextmanager
def open_engine(
    master: str | None = None, spark: "SparkSession | None" = None, progress: bool = True
) -> Iterator[Engine]:
    """An engine on the given session, else the running one, else spark-submit's, else a new one.

    Only what is started here is stopped. A new JVM starts in the background, and the engine's
    first use waits for it: import heavy modules inside the block.
    """
    with ExitStack() as stack:
        context = _running_context(master, spark) or stack.enter_context(_own_context(master))
        if progress:
            stack.enter_context(shown_progress(sys.stderr))
        yield stack.enter_context(Engine(context, spark))


def _running_context(master: str | None, spark: "SparkSession | None") -> "SparkContext | None":
    if spark is not None:
        _refuse_connect(".connect." in type(spark).__module__)
        return spark.sparkContext
    if find_spec("pyspark") is None:
        raise InputError('PySpark is not installed. Install it with: pip install "pyspark>=3.5"')
    from pyspark.sql.utils import get_active_spark_context

    with suppress(RuntimeError):
        return get_active_spark_context()
    _refuse_connect(
        (master or "").startswith("sc://") or "SPARK_CONNECT_MODE_ENABLED" in os.environ
    )
    return None


def _refuse_connect(is_connect: bool) -> None:
    if is_connect:
        raise InputError(
            "Spark Connect has no broadcasts, which clustering needs. "
            "Use a classic Spark session, or run the job through spark-submit."
        )


@contextmanager
def _own_context(master: str | None) -> "Iterator[Future[SparkContext]]":
    start = launch.starter(master)
    with ThreadPoolExecutor(1) as background:
        starting = background.submit(start)
        try:
            yield starting
        finally:
            if starting.exception() is None:
                starting.result().stop()
