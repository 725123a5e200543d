"""A distributed collection with one value, a few flat arrays or an Arrow table, a partition."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from commonality_spark.engine.failures import input_errors_marked
from commonality_spark.engine.parcels import Parcel, pack

if TYPE_CHECKING:
    from pyspark import RDD, Broadcast

    from commonality_spark.engine.engine import Engine

Block = TypeVar("Block")
Result = TypeVar("Result")

_Addressed = tuple[int, tuple[tuple[int, int], Parcel]]  # target, (source, piece)
_MERGED_ON_DRIVER = 8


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
        self._release: Callable[[], None] | None = None
        self._folder: Path | None = None  # a shuffle's files

    def __len__(self) -> int:
        return self.rdd.getNumPartitions()

    def map(self, function: Callable[..., Result], *arguments: Any) -> "Blocks[Result]":
        """`function(block, *arguments)`. It must be a module's own, so that it pickles by name."""
        return Blocks(self.engine, self.rdd.map(partial(_call, function, arguments)))

    def flat_map(
        self, function: Callable[..., Iterable[Result]], *arguments: Any
    ) -> "Blocks[Result]":
        """As `map`, for a generator: a partition then streams any number of blocks."""
        return Blocks(self.engine, self.rdd.flatMap(partial(_stream, function, arguments)))

    def exchange(
        self, split: Callable[..., Sequence[Result]], count: int, *arguments: Any
    ) -> "Blocks[list[Result]]":
        """A shuffle. `split(block, count, *arguments)` gives `count` pieces; block i gets piece i
        of every source, in the sources' order."""
        folder = self.engine.scratch("shuffle")
        address = partial(_address, folder)
        pieces = self.map(split, count, *arguments).rdd.mapPartitionsWithIndex(address)
        shuffled = Blocks(self.engine, pieces.partitionBy(count, int).mapPartitions(_gather))
        shuffled._folder = folder
        return shuffled

    def keep(self) -> "Blocks[Block]":
        """Cache the blocks when they are first computed, until `release` or the engine's end."""
        if self._release is None:
            folder = self.engine.scratch("cache")
            if folder is None:
                self._release = self.engine.cache(self.rdd)
            else:
                parcels = self.rdd.flatMap(partial(_pack_one, folder))
                self._release = self.engine.cache(parcels, folder)
                self.rdd = parcels.map(_open_mapped)
        return self

    def release(self) -> None:
        """Free the cache. A shuffle's files go too, so its blocks cannot be used again."""
        self.engine.discard(self._folder)
        if self._release:
            self._release()

    def collect(self) -> list[Block]:
        return list(self._fetched())

    def reduce(self, merge: Callable[[Block, Block], Block]) -> Block:
        """Merge all blocks, in any order; many are first merged on the executors."""
        blocks = self
        if len(self) > _MERGED_ON_DRIVER:
            groups = max(round(len(self) ** 0.5), 2)
            deal = partial(_deal, self.engine.scratch("shuffle"), groups)
            dealt = self.rdd.mapPartitionsWithIndex(deal).partitionBy(groups, int)
            blocks = Blocks(self.engine, dealt.mapPartitions(partial(_merge, merge)))
        return reduce(merge, blocks._fetched())

    def _fetched(self) -> Iterator[Block]:
        folder = self.engine.scratch("result")
        try:
            with self.engine.job():
                parcels = self.rdd.flatMap(partial(_pack_one, folder)).collect()
            parcels.reverse()
            while parcels:
                yield parcels.pop().open()
        finally:
            self.engine.discard(folder)


def _values(arguments: tuple[Any, ...]) -> Iterator[Any]:
    return (item.broadcast.value if isinstance(item, Shared) else item for item in arguments)


def _call(function: Callable[..., Result], arguments: tuple[Any, ...], block: Any) -> Result:
    with input_errors_marked():
        return function(block, *_values(arguments))


def _stream(
    function: Callable[..., Iterable[Result]], arguments: tuple[Any, ...], block: Any
) -> Iterator[Result]:
    with input_errors_marked():
        yield from function(block, *_values(arguments))


def _pack_one(folder: Path | None, block: Any) -> list[Parcel]:
    return pack([block], folder)


def _open_mapped(parcel: Parcel) -> Any:
    return parcel.open(mapped=True)


def _address(
    folder: Path | None, partition: int, blocks: Iterable[Sequence[Any]]
) -> Iterator[_Addressed]:
    for position, pieces in enumerate(blocks):
        for target, parcel in enumerate(pack(pieces, folder)):
            yield target, ((partition, position), parcel)


def _gather(records: Iterable[_Addressed]) -> Iterator[list[Any]]:
    by_source = sorted((record for _, record in records), key=itemgetter(0), reverse=True)
    yield [by_source.pop()[1].open() for _ in range(len(by_source))]


def _deal(
    folder: Path | None, groups: int, partition: int, blocks: Iterable[Any]
) -> Iterator[tuple[int, Parcel]]:
    for block in blocks:
        yield partition % groups, pack([block], folder)[0]


def _merge(merge: Callable[[Any, Any], Any], dealt: Iterable[tuple[int, Parcel]]) -> Iterator[Any]:
    blocks = (parcel.open() for _, parcel in dealt)
    for first in blocks:  # none, if the group's partitions were empty
        yield reduce(merge, blocks, first)
