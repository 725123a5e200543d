"""The rows that were read, in even blocks, each row with its keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest import balance
from commonality_spark.ingest.chunk import KEYS, Chunk, Summary
from commonality_spark.ingest.findings import Place
from commonality_spark.ingest.routing import Routed, gathered, route_by

# `position` is the row's within its block.
LOCATED_KEYS = pa.schema([*KEYS, ("block", pa.int64()), ("position", pa.int64())])
KEPT_ROWS = pa.schema({"block": pa.int64(), "position": pa.int64(), "id": pa.string()})


@dataclass(frozen=True)
class ArticleBlock:
    number: int
    articles: pa.Table
    keys: pa.Table  # `file` indexes all files by name, and `row` counts from the file's start

    def located_keys(self) -> pa.Table:
        keys = self.keys.append_column("block", pa.array(np.full(len(self.keys), self.number)))
        return keys.append_column("position", pa.array(np.arange(len(keys))))

    def take(self, positions: np.ndarray, number: int) -> "ArticleBlock":
        return ArticleBlock(number, self.articles.take(positions), self.keys.take(positions))


@dataclass(frozen=True)
class ChunkPlace:
    """Where a chunk lies in the whole input. The arrays go by the chunk's places."""

    number: int
    file: np.ndarray  # -1 for a file that is rejected as one
    rows_before: np.ndarray


def chunk_places(
    summaries: Sequence[Summary], file_numbers: dict[str, int], rows_before: dict[Place, int]
) -> dict[int, ChunkPlace]:
    return {
        summary.key: ChunkPlace(
            number,
            np.array([file_numbers.get(uri, -1) for uri, _ in summary.places], np.int32),
            np.array([rows_before[place] for place in summary.places], np.int64),
        )
        for number, summary in enumerate(summaries)
    }


def in_files(table: pa.Table, place: ChunkPlace) -> pa.Table:
    """With `file` and `row` of the whole input, in place of the chunk's own."""
    own = table["file"].to_numpy()
    columns = {"file": place.file[own], "row": place.rows_before[own] + table["row"].to_numpy()}
    for name, values in columns.items():
        table = table.set_column(table.column_names.index(name), name, pa.array(values))
    return table


def block_of(chunk: Chunk, places: dict[int, ChunkPlace]) -> ArticleBlock:
    place = chunk.look_up(places)
    block = ArticleBlock(place.number, chunk.articles, in_files(chunk.keys, place))
    readable = np.flatnonzero(block.keys["file"].to_numpy() >= 0)
    return block if len(readable) == len(block.keys) else block.take(readable, block.number)


def evened(
    engine: Engine, blocks: Blocks[ArticleBlock], sizes: Sequence[int], largest_row: int
) -> Blocks[ArticleBlock]:
    """One block in each partition. The text moves only if the blocks' `sizes` are uneven."""
    if len(sizes) == len(blocks) and balance.is_balanced(sizes, engine.cores):
        return blocks
    count = balance.even_count(sum(sizes), largest_row, engine.cores)
    return blocks.exchange(_split, count, [*accumulate(sizes, initial=0)]).map(_joined).keep()


def only_kept(blocks: Blocks[ArticleBlock], kept: Blocks[pa.Table]) -> Blocks[ArticleBlock]:
    """`kept` has KEPT_ROWS, with the final ids. They go to the text, which stays where it is."""
    return blocks.zip(kept.exchange(route_by, len(blocks), "block")).map(_only_kept).keep()


def _split(block: ArticleBlock, count: int, starts: list[int]) -> list[ArticleBlock | None]:
    sizes = block.keys["size"].to_numpy().astype(np.int64)
    targets = balance.even_targets(sizes, starts[block.number], starts[-1], count)
    present = set(np.unique(targets).tolist()) or {0}  # so that no articles still have a schema
    return [
        block.take(np.flatnonzero(targets == target), target) if target in present else None
        for target in range(count)
    ]


def _joined(pieces: list[ArticleBlock]) -> ArticleBlock:
    return ArticleBlock(
        pieces[0].number,
        pa.concat_tables(piece.articles for piece in pieces).combine_chunks(),
        pa.concat_tables(piece.keys for piece in pieces).combine_chunks(),
    )


def _only_kept(pair: tuple[ArticleBlock, list[Routed]]) -> ArticleBlock:
    kept = gathered(pair[1], KEPT_ROWS).sort_by("position")
    block = pair[0].take(kept["position"].to_numpy(), pair[0].number)
    return ArticleBlock(block.number, block.articles.set_column(0, "id", kept["id"]), block.keys)
