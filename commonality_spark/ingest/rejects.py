"""The rows that were not accepted, in the order of the input. They stay on the executors."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import REJECT_SCHEMA
from commonality_spark.ingest.article_blocks import ChunkPlace, in_files
from commonality_spark.ingest.chunk import REJECTIONS, Chunk
from commonality_spark.ingest.findings import Findings
from commonality_spark.ingest.formats.piece import UNREADABLE
from commonality_spark.ingest.id_deduplication import RowKeys
from commonality_spark.ingest.listing import printable
from commonality_spark.ingest.routing import Routed, gathered, route

BLOCK_ROWS = 250_000


@dataclass(frozen=True)
class FileIndex:
    uris: list[str]  # by name; a file's number is its position
    starts: np.ndarray  # the rows before each file, and then all
    problems: dict[int, str]  # of those rejected as one, or from some row on

    @staticmethod
    def of(findings: Findings, problems: dict[str, str]) -> "FileIndex":
        rows = Counter[str]()
        for (uri, _), count in findings.rows.items():
            rows[uri] += count
        uris = sorted(rows.keys() | problems.keys(), key=printable)
        return FileIndex(
            uris,
            np.cumsum([0, *(rows[uri] + 1 for uri in uris)]),
            {number: problems[uri] for number, uri in enumerate(uris) if uri in problems},
        )

    def names(self, numbers: np.ndarray) -> pa.Array:
        distinct, inverse = np.unique(numbers, return_inverse=True)
        return pa.array([printable(self.uris[at]) for at in distinct], pa.string()).take(inverse)


def reject_blocks(
    engine: Engine,
    chunks: Blocks[Chunk],
    places: dict[int, ChunkPlace],
    ranges: Blocks[RowKeys],
    files: FileIndex,
    rejected: int,
) -> Blocks[pa.Table]:
    if not rejected:
        return engine.distribute([REJECT_SCHEMA.empty_table()])
    count = 1 if rejected <= BLOCK_ROWS else ceil(files.starts[-1] / BLOCK_ROWS)
    shared = engine.share(files)
    unread = chunks.map(_unread, engine.share(places)).exchange(_split, count, shared)
    dropped = ranges.map(_dropped, shared).exchange(_split, count, shared)
    return unread.zip(dropped).map(_in_order, count, shared)


def _unread(chunk: Chunk, places: dict[int, ChunkPlace]) -> pa.Table:
    rows = in_files(chunk.rejections, chunk.look_up(places))
    return rows.filter(pc.greater_equal(rows["file"], 0))


def _dropped(keys: RowKeys, files: FileIndex) -> pa.Table:
    same = keys.same_as_newest("content_hash") & keys.same_as_newest("other_hash")
    newest, rows = keys.newest[keys.dropped], keys.rows.take(keys.dropped)
    kept_file = files.names(keys.column("file")[newest])
    kept_row = pa.array(keys.column("row")[newest]).cast(pa.string())
    columns = {
        **{name: rows[name] for name in ("file", "row", "id")},
        "reason": pa.array(["superseded", "repeated"]).take(same[keys.dropped].astype(np.int8)),
        "detail": pc.binary_join_element_wise("kept instead: ", kept_file, ", row ", kept_row, ""),
        "excerpt": pa.nulls(len(rows), pa.string()),
    }
    return pa.table(columns, schema=REJECTIONS)


def _split(rows: pa.Table, count: int, files: FileIndex) -> list[Routed]:
    file, row = rows["file"].to_numpy(), rows["row"].fill_null(np.iinfo(np.int32).max).to_numpy()
    position = np.minimum(files.starts[file] + row, files.starts[file + 1] - 1)
    return route(rows, position * count // files.starts[-1], count)


def _in_order(pair: tuple[list[Routed], list[Routed]], count: int, files: FileIndex) -> pa.Table:
    whole_files = [
        {"file": file, "reason": UNREADABLE, "detail": printable(problem)}
        for file, problem in files.problems.items()
    ]
    own = _split(pa.Table.from_pylist(whole_files, REJECTIONS), count, files)[pair[0][0].target]
    rows = gathered([*pair[0], *pair[1], own], REJECTIONS)
    rows = rows.sort_by([("file", "ascending"), ("row", "ascending")])
    return rows.set_column(0, "file", files.names(rows["file"].to_numpy()))
