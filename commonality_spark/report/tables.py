"""A result's tables behind one interface, whether they are on disk or in memory."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.store.reading import Run, Where
from commonality_spark.store.stories import has_stories

TABLE_OF = {"cluster": "clusters", "story": "stories"}


class Tables(Protocol):
    @property
    def name(self) -> str:
        """What a message calls the result."""

    @property
    def parents_are_stories(self) -> bool: ...

    def has(self, table: str) -> bool: ...

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pa.Table: ...


@dataclass(frozen=True)
class TablesInMemory:
    tables: Mapping[str, pa.Table]
    name = "The result"
    parents_are_stories = True

    def has(self, table: str) -> bool:
        return table in self.tables

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pa.Table:
        return chosen(self.tables[table], columns, where)


@dataclass(frozen=True)
class TablesOnDisk:
    run: Run

    @property
    def name(self) -> str:
        return self.run.uri

    @property
    def parents_are_stories(self) -> bool:
        return has_stories(self.run)

    def has(self, table: str) -> bool:
        return self.run.has(table)

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pa.Table:
        if not has_stories(self.run) and table in ("assignments", "stories"):
            return chosen(_with_stories(self.run, table), columns, where)
        if where is None:
            return self.run.table(table, columns)
        return self.run.rows(table, columns, where)


def integers(values: Iterable[int]) -> pa.Array:
    """Not `pa.array`, which imports pandas and so doubles the time of a command."""
    data = array("q", values)
    return pa.Array.from_buffers(pa.int64(), len(data), [None, pa.py_buffer(data)])


def string(text: str) -> pa.Scalar:
    """Not `pa.scalar`, for the same reason."""
    data = text.encode()
    offsets = pa.py_buffer(array("i", [0, len(data)]))
    return pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(data)])[0]


def among(column: str, ids: Iterable[int]) -> Where:
    wanted = integers(id for id in ids if id.bit_length() < 64)
    return Where([column], lambda rows: pc.is_in(rows[column], wanted))


def chosen(table: pa.Table, columns: Sequence[str] | None, where: Where | None) -> pa.Table:
    wanted = table if columns is None else table.select(columns)
    return wanted if where is None else wanted.filter(where.test(table))


def _with_stories(run: Run, name: str) -> pa.Table:
    """Format 1 has no stories, so each cluster is a story of its own."""
    if name == "assignments":
        table = run.table(name)
        names = ["input_story" if each == "story" else each for each in table.column_names]
        return table.rename_columns(names).append_column("story", table["cluster"])
    table = run.table("clusters").drop_columns(["parent", "parent_name"])
    ids = table["cluster"].combine_chunks()
    events = pa.ListArray.from_arrays(integers(range(len(ids) + 1)).cast(pa.int32()), ids)
    return table.drop_columns("cluster").add_column(0, "story", ids).append_column("events", events)
