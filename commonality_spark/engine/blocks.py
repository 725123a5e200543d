"""A distributed collection with one value, a few flat arrays or an Arrow table, a partition."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark import RDD, Broadcast

    from commonality_spark.engine.engine import Engine

Block = TypeVar("Block")
Result = TypeVar("Result")


class Shared(Generic[Block]):
    """A broadcast value. Passed to `Blocks.map`, it reaches the function as the value itself."""

    def __init__(self, broadcast: "Broadcast[Block]") -> None:
        self.broadcast = broadcast
        self._released = False

    def release(self) -> None:
        """Free it now; blocks that were computed from it cannot be used again."""
        if not self._released:
            self._released = True
            self.broadcast.destroy()

    def __enter__(self) -> "Shared[Block]":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Blocks(Generic[Block]):
    """Lazy, like the RDD inside it: only `collect` and `reduce` run a job."""

    def __init__(self, engine: "Engine", rdd: "RDD[Block]") -> None:
        self.engine = engine
        self.rdd = rdd

    def __len__(self) -> int:
        return self.rdd.getNumPartitions()

    def map(self, function: Callable[..., Result], *arguments: Any) -> "Blocks[Result]":
        """`function(block, *arguments)`. It must be a module's own, so that it pickles by name."""
        return Blocks(self.engine, self.rdd.map(partial(_call, function, arguments)))

    def exchange(
        self, split: Callable[..., Sequence[Result]], count: int, *arguments: Any
    ) -> "Blocks[list[Result]]":
        """A shuffle. `split(block, count, *arguments)` gives `count` pieces; block i gets piece i
        of every source, in the sources' order."""
        pieces = self.map(split, count, *arguments).rdd.mapPartitionsWithIndex(_address)
        return Blocks(self.engine, pieces.partitionBy(count, int).mapPartitions(_gather))

    def keep(self) -> "Blocks[Block]":
        """Cache the blocks when they are first computed, until `release` or the engine's end."""
        self.engine.cache(self.rdd)
        return self

    def release(self) -> None:
        self.rdd.unpersist()

    def collect(self) -> list[Block]:
        with self.engine.job():
            return self.rdd.collect()

    def reduce(self, merge: Callable[[Block, Block], Block]) -> Block:
        """Merge all blocks, in any order; many are first merged on the executors."""
        with self.engine.job():
            return self.rdd.treeReduce(merge, depth=2 if len(self) > 8 else 1)


def _call(function: Callable[..., Result], arguments: tuple[Any, ...], block: Any) -> Result:
    values = (item.broadcast.value if isinstance(item, Shared) else item for item in arguments)
    try:
        return function(block, *values)
    except InputError as error:
        # Only a traceback's text crosses the JVM.
        raise RuntimeError(f"InputError<{str(error).encode().hex()}>") from error


@contextmanager
def input_errors_restored() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if found := re.search(r"InputError<([0-9a-f]+)>", str(error)):
            raise InputError(bytes.fromhex(found[1]).decode()) from None
        raise


def _address(source: int, blocks: Iterable[Sequence[Any]]) -> Iterator[tuple[int, Any]]:
    for pieces in blocks:
        for target, piece in enumerate(pieces):
            yield target, (source, piece)


def _gather(records: Iterable[tuple[int, Any]]) -> Iterator[list[Any]]:
    by_source = dict(addressed for _, addressed in records)
    yield [by_source[source] for source in sorted(by_source)]
