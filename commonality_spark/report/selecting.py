"""Choosing and ranking the clusters, stories and articles that a query asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.report.query import Query
from commonality_spark.report.searching import holds_all
from commonality_spark.report.tables import TABLE_OF, Tables, among, integers, string
from commonality_spark.store.layout import STORY_HISTORY
from commonality_spark.store.reading import Where

IN_RANGE = "in_range"  # a group's articles within the days asked for
MATCHES = "matches"  # those of them whose headline holds every word
EPOCH = date(1970, 1, 1)
_SPACE = string(" ")
_HISTORY_OF = {"cluster": "events", "story": STORY_HISTORY}


@dataclass(frozen=True)
class Selection:
    table: pa.Table
    unplaced: int = 0  # headlines that match the search and are in no group of the level


def one(tables: Tables, query: Query, columns: Sequence[str]) -> pa.Table:
    """The row of the query's subject."""
    assert query.subject
    level, id = query.subject
    row = tables.read(TABLE_OF[level], list(dict.fromkeys([level, *columns])), among(level, [id]))
    if not len(row):
        listing = f"Pass {query.names.stories}" if level == "story" else "Leave out the id"
        raise InputError(
            f"{tables.name} has no {level} {id}. {_what_became_of(tables, level, id)}"
            f"{listing} to list them, or use {query.names.search}."
        )
    return row


def groups(tables: Tables, query: Query, columns: Sequence[str]) -> Selection:
    """The clusters or stories, best first. `columns` hold the id and `size`."""
    level = query.level
    allowed: list[set[int]] = []
    counted: dict[str, pa.ChunkedArray] = {}  # the group of each article that counts
    if query.story is not None:
        allowed.append(_ids(one(tables, query, ["events"])["events"][0].values))
    if query.words or query.has_days:
        wanted = [level, "title"] if query.words else [level]
        placed = tables.read("assignments", wanted, article_filter(query, words=False))
    if query.words:
        counted[MATCHES] = placed[level].filter(holds_all(placed["title"], query.words))
        untitled = _ids(placed[level].filter(placed["title"].is_null()))
        allowed.append(_ids(counted[MATCHES]) | _described_by_words(tables, query, untitled))
    if query.has_days:
        counted[IN_RANGE] = placed[level]
        allowed.append(_ids(placed[level]))
    where = among(level, set.intersection(*allowed)) if allowed else None
    table = tables.read(TABLE_OF[level], columns, where)
    for name, owners in counted.items():
        table = table.append_column(name, _occurrences(table[level], owners))
    order = [*((name, "descending") for name in (*counted, "size")), (level, "ascending")]
    return Selection(table.sort_by(order), counted[MATCHES].null_count if query.words else 0)


def articles(tables: Tables, query: Query) -> pa.Table:
    """With all their columns: a cluster's best first, and others in date order."""
    if query.subject:
        one(tables, query, [])
    table = tables.read("assignments", None, article_filter(query))
    if query.cluster is None:
        return by_date(table)
    return table.sort_by([("score", "descending"), ("id", "ascending")])


def by_date(table: pa.Table) -> pa.Table:
    """Articles or groups. The undated come last, as do a day's articles without a time."""
    names = table.column_names
    keys = ["date", "time", "id"] if "id" in names else ["first_date", "last_date", names[0]]
    return table.sort_by([(key, "ascending") for key in keys])


def article_filter(query: Query, words: bool = True) -> Where | None:
    """Articles of the subject, in the days, and with every word in their headline."""
    tests = []
    if query.subject:
        tests.append(among(query.subject[0], [query.subject[1]]))
    if query.has_days:
        tests.append(_between(query.start or date.min, query.end or date.max))
    if query.words and words:
        tests.append(Where(["title"], lambda rows: holds_all(rows["title"], query.words)))
    if not tests:
        return None
    columns = [column for each in tests for column in each.columns]
    return Where(columns, lambda rows: reduce(pc.and_, (each.test(rows) for each in tests)))


def _between(start: date, end: date) -> Where:
    days = integers((day - EPOCH).days for day in (start, end))
    first, last = days.cast(pa.int32()).cast(pa.date32())
    return Where(
        ["date"],
        lambda rows: pc.and_(
            pc.greater_equal(rows["date"], first), pc.less_equal(rows["date"], last)
        ),
    )


def _ids(column: pa.ChunkedArray) -> set[int]:
    return set(column.unique().drop_null().to_pylist())


def _occurrences(ids: pa.ChunkedArray, owners: pa.ChunkedArray) -> pa.ChunkedArray:
    found = owners.value_counts()
    counts = found.field("counts").take(pc.index_in(ids, found.field("values")))
    return pc.coalesce(counts, integers([0])[0])


def _described_by_words(tables: Tables, query: Query, untitled: set[int]) -> set[int]:
    """The groups whose name and terms hold every word. Sentences stand in for missing titles."""
    level, name = query.level, TABLE_OF[query.level]
    named = tables.read(name, [level, "name", "terms"])
    text = pc.binary_join_element_wise(
        named["name"], pc.binary_join(named["terms"], _SPACE), _SPACE
    )
    found = _ids(named[level].filter(holds_all(text, query.words)))
    quoted = tables.read(name, [level, "key_sentences", "representatives"], among(level, untitled))
    headlines = pc.struct_field(pc.list_flatten(quoted["representatives"]), "headline")
    sentences = pc.list_flatten(quoted["key_sentences"])
    for column, texts in (("key_sentences", sentences), ("representatives", headlines)):
        owners = quoted[level].take(pc.list_parent_indices(quoted[column]))
        found |= _ids(owners.filter(holds_all(texts, query.words)))
    return found


def _what_became_of(tables: Tables, level: str, id: int) -> str:
    """Of an id that an earlier run of the store had. Merges are followed to their end."""
    if not tables.has(_HISTORY_OF[level]):
        return ""
    columns = [level, "name", "last_run", "merged_into"]
    chain: dict[int, dict[str, Any]] = {}
    while id is not None and id not in chain:
        rows = tables.read(_HISTORY_OF[level], columns, among(level, [id])).to_pylist()
        if not rows:
            return ""
        last = chain[id] = rows[0]
        id = last["merged_into"]
    merged = f'It was merged into {level} {last[level]}, "{last["name"]}"'
    if len(tables.read(TABLE_OF[level], [level], among(level, [last[level]]))):
        return f"{merged}: show that. "
    was = merged if len(chain) > 1 else f'It was "{last["name"]}"'
    return (
        f"{was}, last seen in run {last['last_run']}: show runs/{last['last_run']} if it is kept. "
    )
