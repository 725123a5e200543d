"""Articles as a task leaves them, each chunk with a summary that the driver may hold."""

from collections import Counter
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_intdigest

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import ARTICLE_SCHEMA, REJECT_SCHEMA
from commonality_spark.ingest.findings import Findings, Place, Rejection
from commonality_spark.ingest.formats.piece import UNREADABLE
from commonality_spark.ingest.rows import Row

# In a chunk, `file` indexes the summary's places, and `row` counts from the start of that place.
KEYS = pa.schema(
    {
        **{"id": pa.string(), "date": pa.int32(), "made_id": pa.bool_(), "version": pa.int64()},
        **{"length": pa.int32(), "content_hash": pa.uint64(), "other_hash": pa.uint64()},
        **{"title_hash": pa.uint32(), "opening_hash": pa.uint32(), "size": pa.int32()},
        **{"url_hash": pa.uint64(), "outside": pa.bool_(), "file": pa.int32(), "row": pa.int64()},
    }
)
REJECTIONS = REJECT_SCHEMA.set(0, KEYS.field("file"))
ID_SAMPLE_STEP = 2000
_LEFT_OUT_BYTES = 100
_OUTSIDE = pa.schema({"id": pa.string(), "version": pa.int64()})
Value = TypeVar("Value")


@dataclass(frozen=True)
class Summary:
    key: int  # a hash of its rows: read again after a failure, changed input has no numbers
    places: list[Place]
    findings: Findings
    rows: int
    bytes_by_file: Counter[str]
    largest_row: int
    id_sample: list[str]
    oldest_inside: int  # the least version
    outside: int  # the rows with an id that were left out for the window
    newest_outside: int


@dataclass(frozen=True)
class Chunk:
    articles: pa.Table
    keys: pa.Table
    rejections: pa.Table
    outside: pa.Table  # the id and version of the rows left out
    summary: Summary

    def look_up(self, by_key: dict[int, Value]) -> Value:
        """What the driver decided about this chunk."""
        if self.summary.key not in by_key:
            raise InputError("The input changed during the run. Run again once it is at rest.")
        return by_key[self.summary.key]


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
        self._rejections: list[dict[str, Any]] = []
        self._bytes_by_file = Counter[str]()

    def reject(self, rejection: Rejection) -> None:
        uri, findings = rejection.place[0], self.findings
        self.size += _LEFT_OUT_BYTES + len(rejection.detail) + len(rejection.excerpt)
        self._rejections.append(vars(rejection) | {"file": self._index_of(rejection.place)})
        findings.rejected[uri] += 1
        if rejection.reason == UNREADABLE:
            findings.unreadable[uri] += 1
            findings.first_unreadable.setdefault(uri, rejection)
        if rejection.ambiguous_date:
            findings.first_ambiguous.setdefault(uri, rejection)

    def leave_out(self, row: Row) -> None:
        if not row.made_id:
            self.size += _LEFT_OUT_BYTES
            self._outside.append((row.id, row.version))

    def add(self, row: Row, place: Place, number: int) -> None:
        self.size += row.size
        self._rows.append(row)
        self._numbers.append(number)
        self._place_indexes.append(self._index_of(place))
        self._bytes_by_file[place[0]] += row.size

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
        given = {"file": self._place_indexes, "row": self._numbers}
        values = (given[name] if name in given else self._values(name) for name in KEYS.names)
        keys = pa.table([*map(pa.array, values, KEYS.types)], KEYS.names)
        identity = [np.asarray(keys[name]).tobytes() for name in ("content_hash", "other_hash")]
        rejections = pa.Table.from_pylist(self._rejections, REJECTIONS)
        firsts = (self._numbers[:1], self._rejections[:1], self._outside[:1], self.findings.rows)
        position = repr((self._places, firsts)).encode(errors="replace")
        key = xxh3_128_intdigest(b"".join([*identity, position]))
        ids, versions = [id for id, _ in self._outside], [at for _, at in self._outside]
        summary = Summary(
            key=key,
            places=list(self._places),
            findings=self.findings,
            rows=len(keys),
            bytes_by_file=self._bytes_by_file,
            largest_row=max(self._values("size"), default=0),
            id_sample=sorted(self._values("id"))[::ID_SAMPLE_STEP],
            oldest_inside=min(self._values("version"), default=0),
            outside=len(ids),
            newest_outside=max(versions, default=0),
        )
        outside = pa.table([ids, versions], schema=_OUTSIDE)
        return Chunk(pa.table(columns), keys, rejections, outside, summary)

    def _index_of(self, place: Place) -> int:
        return self._places.setdefault(place, len(self._places))

    def _values(self, name: str) -> list[Any]:
        return [*map(attrgetter(name), self._rows)]
