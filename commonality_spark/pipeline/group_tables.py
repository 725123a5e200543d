"""Writing `clusters/` and `stories/`. Only a few columns of all their rows are in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.spans import ALL_DAYS, days_of
from commonality_spark.describe.members import Members, date_columns, lists
from commonality_spark.describe.schema import CLUSTER_SCHEMA, STORY_SCHEMA
from commonality_spark.pipeline.draft import Draft
from commonality_spark.pipeline.group_rows import Choice, rows_by_id, with_columns, write_in_files
from commonality_spark.pipeline.requoting import requoted
from commonality_spark.pipeline.settled import all_assignments
from commonality_spark.store.levels import EVENTS, LEVELS, STORIES, Level

_SCHEMAS = {EVENTS: CLUSTER_SCHEMA, STORIES: STORY_SCHEMA}


@dataclass(frozen=True)
class _Rows:
    level: Level
    choice: Choice
    amendments: list[pa.Table]  # some columns of some groups, by rising id; the last prevails

    def tables(self, columns: list[str]) -> Iterator[pa.Table]:
        key = self.level.key
        for table in self.choice.tables(columns):
            for amendment in self.amendments:
                stale = np.isin(table[key].to_numpy(), amendment[key].to_numpy())
                if stale.any():
                    rows = rows_by_id(amendment, key, table[key].filter(stale))
                    fresh = {name: rows[name] for name in rows.column_names if name in columns}
                    corrected = with_columns(table.filter(stale), fresh).cast(table.schema)
                    table = pa.concat_tables([table.filter(~stale), corrected])
            yield table

    def brief(self, *more: str) -> pa.Table:
        columns = [self.level.key, "name", "size", "first_date", "last_date", *more]
        schema = pa.schema(map(_SCHEMAS[self.level].field, columns))
        return pa.concat_tables(each.cast(schema) for each in self.tables(columns)).sort_by(
            columns[0]
        )


def write_group_tables(draft: Draft) -> dict[Level, pa.Table]:
    """Returns each level's id, name, size and dates by rising id, and the events' `parent`."""
    rows = {level: _rows(draft, level) for level in LEVELS}
    brief = {EVENTS: rows[EVENTS].brief("parent"), STORIES: rows[STORIES].brief()}
    by_story = brief[EVENTS].sort_by(
        [(key, "ascending") for key in ("parent", "first_date", "last_date", "cluster")]
    )
    parents, events = by_story["parent"].to_numpy(), by_story["cluster"].combine_chunks()

    def linked(table: pa.Table, level: Level) -> pa.Table:
        columns = {"related": _only(table["related"], brief[level][level.key].to_numpy())}
        if level == EVENTS:
            columns["parent_name"] = rows_by_id(brief[STORIES], "story", table["parent"])["name"]
        else:
            first, end = (parents.searchsorted(table["story"], side) for side in ("left", "right"))
            owner = ragged.owners(ragged.starts_of(end - first))
            columns["events"] = lists(
                owner, events.take(first[owner] + ragged.ranks(owner)), len(table)
            )
        return with_columns(table, columns)

    for level, schema in _SCHEMAS.items():
        tables = (linked(table, level) for table in rows[level].tables(schema.names))
        order = [("size", "descending"), (level.key, "ascending")]
        write_in_files(draft.folder, level.table, tables, schema, order)
    return brief


def _rows(draft: Draft, level: Level) -> _Rows:
    key, run = level.key, draft.previous.run if draft.settled_parts else None
    sizes = np.zeros(draft.highest_id + 1, np.int64)
    for table in all_assignments(draft, [key]):
        sizes += np.bincount(table[key].drop_null().to_numpy(), minlength=len(sizes))
    # A trained label, or a cluster of the paper's method, may be no article's best.
    live = draft.revised_ids[level] if draft.reworked == [ALL_DAYS] else np.flatnonzero(sizes)
    choice = Choice.of(
        earlier=lambda columns: run.tables(level.table, columns) if run else (),
        revised=lambda columns: draft.revised_rows(level, columns),
        key=key,
        ids=live,
    )
    chosen = pa.concat_tables(choice.tables([key, "size"]))
    ids = chosen[key].to_numpy()
    stale = (sizes[ids] != chosen["size"].to_numpy()) | np.isin(ids, draft.partial_ids[level])
    recounted = _recounted(draft, key, np.sort(ids[stale]))  # no one stretch saw them whole
    # The chosen row may be from another stretch than the one that saw its name withdrawn.
    names, schema = draft.renamed[level], pa.schema({key: pa.int64(), "name": pa.string()})
    renamed = pa.table([list(names), list(names.values())], schema=schema).sort_by(key)
    return _Rows(level, choice, [recounted, requoted(draft, level, choice, ids), renamed])


def _recounted(draft: Draft, key: str, ids: np.ndarray) -> pa.Table:
    if len(ids) == 0:
        return pa.table({key: ids})
    tables = all_assignments(draft, [key, "source", "duplicate_of"])
    rows = pa.concat_tables(table.filter(pc.field(key).isin(ids)) for table in tables)
    return counted_columns(rows, key, ids)


def counted_columns(rows: pa.Table, key: str, ids: np.ndarray) -> pa.Table:
    """The counts and dates of the groups of these rising ids, from all of their assignments."""
    group = ids.searchsorted(rows[key].to_numpy()).astype(np.int32)
    members = Members(np.arange(len(group)), group, np.zeros(len(group)))
    source = rows["source"].combine_chunks().dictionary_encode().indices.fill_null(-1).to_numpy()
    return pa.table(
        {
            key: ids,
            "size": members.sizes(len(ids)),
            "distinct_articles": members.take(rows["duplicate_of"].is_null().to_numpy()).sizes(
                len(ids)
            ),
            "sources": members.take(source >= 0).distinct_values(source, len(ids)),
            **date_columns(members, days_of(rows["date"]), len(ids)),
        }
    )


def _only(related: pa.ChunkedArray, live: np.ndarray) -> pa.ListArray:
    column = related.combine_chunks()
    kept = np.isin(column.flatten().to_numpy(), live)
    owner = pc.list_parent_indices(column).to_numpy()
    return lists(owner[kept], column.flatten().filter(kept), len(column))
