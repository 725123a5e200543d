"""Articles as a task leaves them, each chunk with a summary that the driver may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_intdigest

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.ingest.findings import Findings, Place
from commonality_spark.ingest.rows import Row

_KEYS = pa.schema(
    {
        **{"id": pa.string(), "date": pa.int32(), "made_id": pa.bool_(), "version": pa.int64()},
        **{"length": pa.int32(), "content_hash": pa.uint64(), "other_hash": pa.uint64()},
        **{"title_hash": pa.uint32(), "opening_hash": pa.uint32(), "size": pa.int32()},
        **{"url_hash": pa.uint64(), "outside": pa.bool_(), "place": pa.int32(), "row": pa.int64()},
    }
)
_OUTSIDE = pa.schema({"id": pa.string(), "version": pa.int64()})
Value = TypeVar("Value")


@dataclass(frozen=True)
class Summary:
    key: int  # a hash of its rows: read again after a failure, changed input has no numbers
    keys: pa.Table  # a row an article, without its text
    places: list[Place]  # what the `place` of the keys indexes
    findings: Findings
    outside: pa.Table  # the id and version of the rows left out for the window


@dataclass(frozen=True)
class Chunk:
    articles: pa.Table  # not yet numbered
    summary: Summary

    def look_up(self, by_key: dict[int, Value]) -> Value:
        """What the driver decided about this chunk."""
        if self.summary.key not in by_key:
            raise InputError("The input changed during the run. Run again once it is at rest.")
        return by_key[self.summary.key]


def spans_of(summaries: Sequence[Summary]) -> list[slice]:
    """Where each chunk's rows are among all."""
    edges = accumulate((len(summary.keys) for summary in summaries), initial=0)
    return [slice(start, end) for start, end in pairwise(edges)]


class ChunkBuilder:
    def __init__(self, schema: pa.Schema) -> None:
        self.size = 0
        self.findings = Findings()
        self._schema = schema
        self._rows: list[Row] = []
        self._numbers: list[int] = []
        self._place_indexes: list[int] = []
        self._places: dict[Place, int] = {}
        self._outside: list[tuple[str, int]] = []

    def leave_out(self, row: Row) -> None:
        if not row.made_id:
            self._outside.append((row.id, row.version))

    def add(self, row: Row, place: Place, number: int) -> None:
        self.size += row.size
        self._rows.append(row)
        self._numbers.append(number)
        self._place_indexes.append(self._places.setdefault(place, len(self._places)))

    def chunk(self) -> Chunk:
        kept = self._values("kept")
        columns = {
            column.name: pa.array(
                self._values(column.name) if index < 0 else [cells[index] for cells in kept],
                column.type,
            )
            for index, column in enumerate(self._schema, -len(ARTICLE_SCHEMA))
            if column.name != "number"
        }
        given = {"place": self._place_indexes, "row": self._numbers}
        values = (given[name] if name in given else self._values(name) for name in _KEYS.names)
        keys = pa.table([*map(pa.array, values, _KEYS.types)], _KEYS.names)
        identity = [np.asarray(keys[name]).tobytes() for name in ("content_hash", "other_hash")]
        position = repr((self._places, self._numbers[:1])).encode(errors="replace")
        key = xxh3_128_intdigest(b"".join([*identity, position]))
        ids, versions = ([row[index] for row in self._outside] for index in (0, 1))
        outside = pa.table([ids, versions], schema=_OUTSIDE)
        summary = Summary(key, keys, list(self._places), self.findings, outside)
        return Chunk(pa.table(columns), summary)

    def _values(self, name: str) -> list[Any]:
        return [*map(attrgetter(name), self._rows)]
