"""One run's use of Spark: its blocks, broadcasts, caches and timed stages."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from commonality_spark.engine import launch
from commonality_spark.engine.blocks import Blocks, Shared, input_errors_restored
from commonality_spark.engine.progress import logged_stage

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext
    from pyspark.sql import SparkSession

Value = TypeVar("Value")


@dataclass(frozen=True)
class Usage:
    jobs: int
    shuffled_bytes: int
    driver_seconds: float  # while no job ran, so more machines would not have helped


class Engine:
    """On leaving its `with` block it frees all it made, and leaves the context running."""

    def __init__(
        self, context: "SparkContext | Future[SparkContext]", spark: "SparkSession | None" = None
    ) -> None:
        self.seconds: dict[str, float] = {}
        self._context = context
        self._spark = spark
        self._shared: list[Shared[Any]] = []
        self._cached: list[RDD[Any]] = []
        self._opened = time.perf_counter()
        self._jobs = 0
        self._job_seconds = 0.0

    @cached_property
    def context(self) -> "SparkContext":
        return self._context.result() if isinstance(self._context, Future) else self._context

    @cached_property
    def spark(self) -> "SparkSession":
        """Spark SQL takes seconds to start, so only DataFrames and tables ask for it."""
        from pyspark.sql import SparkSession

        return self._spark or SparkSession.getActiveSession() or SparkSession(self.context)

    @cached_property
    def cores(self) -> int:
        return self.context.defaultParallelism

    @property
    def is_local(self) -> bool:
        """Whether the executors share the driver's disk."""
        return launch.is_local(self.context.master)

    @property
    def versions(self) -> dict[str, str]:
        jvm: Any = self.context._jvm
        return {
            "spark": self.context.version,
            "java": jvm.java.lang.System.getProperty("java.version"),
        }

    def usage(self) -> Usage:
        return Usage(self._jobs, 0, time.perf_counter() - self._opened - self._job_seconds)

    def distribute(self, blocks: Sequence[Value]) -> Blocks[Value]:
        return Blocks(self, self.context.parallelize(blocks, len(blocks)))

    def share(self, value: Value) -> Shared[Value]:
        self._shared.append(Shared(self.context.broadcast(value)))
        return self._shared[-1]

    def cache(self, rdd: "RDD[Any]") -> None:
        from pyspark import StorageLevel

        self._cached.append(rdd.persist(StorageLevel.DISK_ONLY))

    @contextmanager
    def job(self) -> Iterator[None]:
        """Around every Spark action: counts it, and lets an executor's InputError through."""
        started = time.perf_counter()
        with input_errors_restored():
            yield
        self._jobs += 1
        self._job_seconds += time.perf_counter() - started

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        with logged_stage(name):
            yield
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - started

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        for rdd in self._cached:
            rdd.unpersist()
        for shared in self._shared:
            shared.release()
