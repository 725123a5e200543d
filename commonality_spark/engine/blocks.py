"""A distributed collection with one value, a few flat arrays or an Arrow table, a partition."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from math import ceil, isqrt
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from commonality_spark.engine.failures import input_errors_marked
from commonality_spark.engine.records import from_records, to_records

if TYPE_CHECKING:
    from pyspark import RDD, Accumulator, Broadcast

    from commonality_spark.engine.engine import Engine

Block = TypeVar("Block")
Result = TypeVar("Result")

_Addressed = tuple[int, tuple[tuple[int, int], bytes]]  # target, (source, record)
_Compressed = tuple[bytes, int]  # with the pickle's own size
_MERGED_ON_DRIVER = 8
# A shuffle has a piece for each source and target, and each costs some hundreds of bytes.
_LEAST_PIECE_BYTES, _MOST_TARGET_BYTES = 8_000, 50_000_000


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
        self._is_kept = False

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

    def targets_for(self, size: float) -> int:
        """Into how many partitions to shuffle about `size` bytes: as many as now, if they fill."""
        filled = min(len(self), int(size / len(self) / _LEAST_PIECE_BYTES))
        return max(filled, ceil(size / _MOST_TARGET_BYTES), 1)

    def exchange(
        self, split: Callable[..., Sequence[Result | None]], count: int, *arguments: Any
    ) -> "Blocks[list[Result]]":
        """A shuffle. `split(block, count, *arguments)` gives `count` pieces; partition i gets piece
        i of every source, in the sources' order. None is not sent, and no pieces make no block."""
        pieces = self.map(split, count, *arguments).rdd
        return self._shuffled(pieces, count)

    def zip(self, other: "Blocks[Result]") -> "Blocks[tuple[Block, Result]]":
        """Nothing moves. Both have as many partitions, and exactly one block in each."""
        pairs = self.rdd.map(to_records).zip(other.rdd.map(to_records))
        return Blocks(self.engine, pairs.map(_pair))

    def keep(self) -> "Blocks[Block]":
        """Cache the blocks when they are first computed, until `release` or the scope's end."""
        from pyspark import StorageLevel

        if not self._is_kept:
            # The disk's own cache serves as fast as the heap, and gives way when memory is short.
            records = self.rdd.flatMap(to_records).persist(StorageLevel.DISK_ONLY)
            self._release = self.engine.on_leaving(records.unpersist)
            self.rdd, self._is_kept = records.mapPartitions(from_records), True
        return self

    def checkpoint(self) -> "Blocks[Block]":
        """Compute the blocks now, onto the executors' disks, so that they outlive the engine."""
        from pyspark import StorageLevel

        # A Python RDD holds its broadcasts even when checkpointed, and this wrapper does not.
        records = self.rdd.flatMap(to_records).coalesce(len(self))
        records.persist(StorageLevel.DISK_ONLY).localCheckpoint()
        with self.engine.job():
            records.count()
        return Blocks(self.engine, records.mapPartitions(from_records))

    def release(self) -> None:
        """Free the cache, or a shuffle's files."""
        if self._release:
            self._release()

    def collect(self) -> list[Block]:
        return list(self._fetched())

    def reduce(self, merge: Callable[[Block, Block], Block]) -> Block:
        """Merge all blocks, in any order; many are first merged on the executors.

        They travel compressed, as a block's counts over the whole archive are mostly zeros.
        """
        blocks = self.map(_compressed)
        if len(self) > _MERGED_ON_DRIVER:
            groups = isqrt(len(self))
            dealt = blocks.rdd.mapPartitionsWithIndex(partial(_deal, groups))
            blocks = self._shuffled(dealt, groups).map(_merged, merge)
        return reduce(merge, map(_decompressed, blocks._fetched()))

    def _shuffled(self, pieces: "RDD[Any]", count: int) -> "Blocks[list[Any]]":
        addressed = pieces.mapPartitionsWithIndex(partial(_address, self.engine.shuffled_bytes))
        records = addressed.partitionBy(count, int)
        shuffled = Blocks(self.engine, records.mapPartitions(_gather))
        shuffled._release = self.engine.on_leaving(records.cleanShuffleDependencies)
        return shuffled

    def _fetched(self) -> Iterator[Block]:
        with self.engine.job():
            return from_records(_emptied(self.rdd.flatMap(to_records).collect()))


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


def _pair(records: tuple[list[bytes], list[bytes]]) -> tuple[Any, Any]:
    first, second = from_records([*records[0], *records[1]])
    return first, second


def _emptied(records: list[bytes]) -> Iterator[bytes]:
    """Each is freed once it is read."""
    records.reverse()
    while records:
        yield records.pop()


def _address(
    sent: "Accumulator[int]", partition: int, blocks: Iterable[Sequence[Any]]
) -> Iterator[_Addressed]:
    position = 0
    for pieces in blocks:
        for target, piece in enumerate(pieces):
            for record in () if piece is None else to_records(piece):
                sent.add(len(record))
                yield target, ((partition, position), record)
                position += 1


def _gather(addressed: Iterable[_Addressed]) -> Iterator[list[Any]]:
    by_source = sorted(map(itemgetter(1), addressed), key=itemgetter(0))
    records = [record for _, record in by_source]
    del by_source
    if records:
        yield list(from_records(_emptied(records)))


def _deal(groups: int, partition: int, blocks: Iterable[Any]) -> Iterator[list[Any]]:
    for block in blocks:
        yield [None] * (partition % groups) + [block]


def _merged(blocks: list[_Compressed], merge: Callable[[Any, Any], Any]) -> _Compressed:
    return _compressed(reduce(merge, map(_decompressed, blocks)))


def _compressed(value: Any) -> _Compressed:
    import pyarrow as pa

    pickled = pickle.dumps(value, protocol=5)
    return pa.compress(pickled, "zstd", asbytes=True), len(pickled)


def _decompressed(block: _Compressed) -> Any:
    import pyarrow as pa

    return pickle.loads(pa.decompress(*block, codec="zstd"))
