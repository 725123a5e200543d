"""One run's use of Spark: its blocks, broadcasts, caches and timed stages."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from commonality_spark.engine.blocks import Blocks, Shared

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

Value = TypeVar("Value")


class Engine:
    """On leaving its `with` block it frees all it made, and leaves the context running."""

    def __init__(self, context: "SparkContext") -> None:
        self.context = context
        self.seconds: dict[str, float] = {}
        self._shared: list[Shared[Any]] = []
        self._cached: list[RDD[Any]] = []

    @property
    def cores(self) -> int:
        return self.context.defaultParallelism

    def distribute(self, blocks: Sequence[Value]) -> Blocks[Value]:
        return Blocks(self, self.context.parallelize(blocks, len(blocks)))

    def share(self, value: Value) -> Shared[Value]:
        self._shared.append(Shared(self.context.broadcast(value)))
        return self._shared[-1]

    def cache(self, rdd: "RDD[Any]") -> None:
        from pyspark import StorageLevel

        self._cached.append(rdd.persist(StorageLevel.DISK_ONLY))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - started

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        for rdd in self._cached:
            rdd.unpersist()
        for shared in self._shared:
            shared.release()
