"""One run's use of Spark: its blocks, broadcasts, caches and timed stages."""

import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from commonality_spark.engine import launch
from commonality_spark.engine.blocks import Blocks, Shared
from commonality_spark.engine.failures import failures_explained
from commonality_spark.engine.progress import logged_stage

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext
    from pyspark.sql import SparkSession

Value = TypeVar("Value")


@dataclass(frozen=True)
class Usage:
    jobs: int
    shuffled_bytes: int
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
        self._shuffles: dict[Path, int] = {}  # the bytes of those already discarded
        self._opened = time.perf_counter()
        self._job_seconds = 0.0
        # A context that is starting for this engine has done nothing yet.
        self._before = (0, 0) if isinstance(context, Future) else self._counters()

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

    @cached_property
    def cores(self) -> int:
        if not self.is_local:  # a cluster reports its cores only once its executors have joined
            self.distribute([None]).collect()
        return self.context.defaultParallelism

    @property
    def is_local(self) -> bool:
        """Whether the executors share the driver's disk."""
        return launch.is_local(str(self.context.master))

    @property
    def versions(self) -> dict[str, str]:
        jvm: Any = self.context._jvm
        return {
            "spark": self.context.version,
            "java": jvm.java.lang.System.getProperty("java.version"),
        }

    def usage(self) -> Usage:
        jobs, shuffled = self._counters()
        filed = sum(gone or _bytes_in(folder) for folder, gone in self._shuffles.items())
        return Usage(
            jobs - self._before[0],
            shuffled - self._before[1] + filed,
            round(self._job_seconds, 3),
            round(time.perf_counter() - self._opened - self._job_seconds, 3),
        )

    def distribute(self, blocks: Sequence[Value]) -> Blocks[Value]:
        return Blocks(self, self.context.parallelize(blocks, len(blocks)))

    def share(self, value: Value) -> Shared[Value]:
        return self._made.enter_context(Shared(self.context.broadcast(value)))

    def cache(self, rdd: "RDD[Any]", folder: Path | None = None) -> Callable[[], None]:
        """Persist it, and return what frees it together with the files that it names."""
        from pyspark import StorageLevel

        rdd.persist(StorageLevel.MEMORY_AND_DISK if folder else StorageLevel.DISK_ONLY)
        cached = self._made.enter_context(ExitStack())
        cached.callback(self.discard, folder)
        cached.callback(rdd.unpersist, blocking=folder is not None)
        return cached.close

    def scratch(self, purpose: str) -> Path | None:
        """A new folder's name, if executors share the driver's disk and need not encrypt."""
        if self._scratch is None:
            return None
        folder = self._scratch / f"{purpose}-{uuid.uuid4().hex[:12]}"
        if purpose == "shuffle":
            self._shuffles[folder] = 0
        return folder

    def discard(self, folder: Path | None) -> None:
        if folder is not None:
            if folder in self._shuffles:
                self._shuffles[folder] += _bytes_in(folder)
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def job(self) -> Iterator[None]:
        """Around every Spark action: times it, and lets an executor's InputError through."""
        started = time.perf_counter()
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
        """On leaving, frees the broadcasts and caches that were made inside."""
        _ = self._scratch  # which outlives every scope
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

    @cached_property
    def _scratch(self) -> Path | None:
        if not self.is_local or self.context._encryption_enabled:
            return None
        # Inside Spark's own folder, which the JVM removes even if this process is killed.
        root = Path(self.context._temp_dir, f"commonality-{uuid.uuid4().hex[:12]}")
        self._made.callback(self.discard, root)
        return root

    def _counters(self) -> tuple[int, int]:
        """Spark's own totals of jobs and of shuffled bytes."""
        scala: Any = self.context._jsc.sc()
        executors = scala.statusStore().executorList(False)
        shuffled = sum(executors.apply(i).totalShuffleWrite() for i in range(executors.size()))
        return scala.dagScheduler().numTotalJobs(), shuffled


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))
