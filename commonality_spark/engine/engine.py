"""One run's use of Spark: its blocks, broadcasts, caches and timed stages."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from commonality_spark.engine import launch
from commonality_spark.engine.blocks import Blocks, Shared
from commonality_spark.engine.failures import failures_explained
from commonality_spark.engine.progress import logged_stage

if TYPE_CHECKING:
    from pyspark import Accumulator, SparkContext
    from pyspark.sql import SparkSession

Value = TypeVar("Value")


@dataclass(frozen=True)
class Usage:
    jobs: int
    shuffled_bytes: int  # before Spark compresses them
    job_seconds: float
    driver_seconds: float  # while no job ran, so more machines would not have helped


class Engine:
    """On leaving its `with` block it frees all it made, and leaves the context running."""

    def __init__(
        self, context: "SparkContext | Future[SparkContext]", spark: "SparkSession | None" = None
    ) -> None:
        self.seconds: dict[str, float] = {}
        self._context = context
        self._spark = spark
        self._made = ExitStack()
        self._opened = time.perf_counter()
        self._job_seconds = 0.0
        self._jobs = 0

    @cached_property
    def context(self) -> "SparkContext":
        if not isinstance(self._context, Future):
            return self._context
        with logged_stage("start"):
            context = self._context.result()
        self.seconds["start"] = time.perf_counter() - self._opened
        return context

    @cached_property
    def spark(self) -> "SparkSession":
        """Spark SQL takes seconds to start, so only DataFrames and tables ask for it."""
        from pyspark.sql import SparkSession

        context = self.context
        return self._spark or SparkSession.getActiveSession() or SparkSession(context)

    @property
    def cores(self) -> int:
        """At this moment. Executors come and go, so it may round a count, but bytes set it."""
        if not self.is_local and not self._jobs:  # a cluster has none until its executors join
            self.distribute([None]).collect()
        return self.context.defaultParallelism

    @cached_property
    def shuffled_bytes(self) -> "Accumulator[int]":
        return self.context.accumulator(0)

    @property
    def is_local(self) -> bool:
        """Whether the executors share the driver's disk."""
        return launch.is_local(str(self.context.master))

    @property
    def versions(self) -> dict[str, str]:
        return {"spark": self.context.version}

    def usage(self) -> Usage:
        return Usage(
            jobs=self._jobs,
            shuffled_bytes=self.shuffled_bytes.value,
            job_seconds=round(self._job_seconds, 3),
            driver_seconds=round(time.perf_counter() - self._opened - self._job_seconds, 3),
        )

    def distribute(self, blocks: Sequence[Value]) -> Blocks[Value]:
        return Blocks(self, self.context.parallelize(blocks, len(blocks)))

    def share(self, value: Value) -> Shared[Value]:
        return self._made.enter_context(Shared(self.context.broadcast(value)))

    def on_leaving(self, free: Callable[[], object]) -> Callable[[], None]:
        """Call `free` once: when the scope ends, or sooner through the returned function."""
        once = self._made.enter_context(ExitStack())
        once.callback(free)
        return once.close

    @contextmanager
    def job(self) -> Iterator[None]:
        """Around every Spark action: times it, and lets an executor's InputError through."""
        started = time.perf_counter()
        self._jobs += 1
        try:
            with failures_explained():
                yield
        except KeyboardInterrupt:
            if isinstance(self._context, Future):  # or its tasks would write on during the cleanup
                self.context.cancelAllJobs()
            raise
        self._job_seconds += time.perf_counter() - started

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        _ = self.context  # waiting for Spark is a stage of its own
        started = time.perf_counter()
        with logged_stage(name):
            yield
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - started

    @contextmanager
    def scope(self) -> Iterator[None]:
        """On leaving, frees the broadcasts, caches and shuffles that were made inside."""
        outer, self._made = self._made, ExitStack()
        try:
            with self._made:
                yield
        finally:
            self._made = outer

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self._made.close()
