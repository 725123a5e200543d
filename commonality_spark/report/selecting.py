"""Choosing the clusters, stories and articles that `show` lists.

Values are made from buffers or taken from tables: converting Python's would import pandas, which
takes longer than all else.
"""

import struct
from dataclasses import dataclass
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import read_stories, story_column

IN_RANGE = "in_range"  # the column of the articles within the days asked for
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Days:
    """Both ends count; None is no limit."""

    first: date | None = None
    last: date | None = None

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    def of(self, articles: pa.Table) -> pa.Table:
        for day, holds in ((self.first, pc.greater_equal), (self.last, pc.less_equal)):
            if day:
                number = pa.py_buffer(struct.pack("=i", (day - _EPOCH).days))
                limit = pa.Array.from_buffers(pa.date32(), 1, [None, number])[0]
                articles = articles.filter(holds(articles["date"], limit))
        return articles


def groups(run: Run, key: str, columns: list[str]) -> pa.Table:
    """The clusters or the stories, as `key` is "cluster" or "story"; largest first."""
    columns = list(dict.fromkeys([key, *columns]))
    return read_stories(run, columns) if key == "story" else run.table("clusters", columns)


def one(run: Run, key: str, id: int, columns: list[str]) -> pa.Table:
    """The row of one cluster or story."""
    table = groups(run, key, columns)
    ids = table[key].to_pylist()
    if id not in ids:
        cure = "Pass --stories" if key == "story" else "Leave out the id"
        raise InputError(f"{run.uri} has no {key} {id}. {cure} to list them.")
    return table.slice(ids.index(id), 1)


def events_of(run: Run, story: int, columns: list[str]) -> pa.Table:
    """In date order."""
    parent = story_column(run, "clusters")
    table = groups(run, "cluster", [*columns, parent, "first_date", "last_date"])
    table = table.filter(pc.equal(table[parent], one(run, "story", story, [])["story"][0]))
    return table.sort_by([(name, "ascending") for name in ("first_date", "last_date", "cluster")])


def articles_of(run: Run, key: str, id: int, days: Days) -> pa.Table:
    """A cluster's best first, and a story's in date order."""
    wanted, column = one(run, key, id, [])[key][0], _article_column(run, key)
    parts = (part.filter(pc.equal(part[column], wanted)) for part in run.tables("assignments"))
    order = ("date", "ascending") if key == "story" else ("score", "descending")
    return days.of(pa.concat_tables(parts)).sort_by([order, ("id", "ascending")])


def within(run: Run, key: str, table: pa.Table, days: Days) -> pa.Table:
    """Those of the clusters or stories that have articles in `days`, with their number."""
    column = _article_column(run, key)
    counts = days.of(run.table("assignments", [column, "date"]))[column].value_counts()
    rows = pc.index_in(table[key], counts.field("values"))
    return table.append_column(IN_RANGE, counts.field("counts").take(rows)).filter(rows.is_valid())


def _article_column(run: Run, key: str) -> str:
    return story_column(run) if key == "story" else key
