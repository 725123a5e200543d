"""A run's tables of events and stories without some articles and what they gave to them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import days_of
from commonality_spark.corrections.descriptions import Row, fresh_name
from commonality_spark.corrections.log import NO_NAME
from commonality_spark.corrections.lookup import among
from commonality_spark.corrections.traces import NAME_COLUMNS, Traces
from commonality_spark.describe.quoting import LONGEST_HEADLINE
from commonality_spark.describe.wording import tidy
from commonality_spark.pipeline.group_rows import with_columns, with_rows
from commonality_spark.pipeline.group_tables import counted_columns
from commonality_spark.store.levels import Level
from commonality_spark.store.reading import Run


@dataclass(frozen=True)
class Losses:
    """The groups of one level of one run that lose articles."""

    level: Level
    counts: dict[int, Row]  # by id: the counts and dates of what remains
    remaining: pa.Table  # their assignments, best first
    lost: set[str]  # article ids

    @staticmethod
    def of(level: Level, lost: pa.Table, remaining: pa.Table) -> "Losses":
        ids = np.unique(lost[level.key].drop_null().to_numpy())
        remaining = remaining.filter(among(**{level.key: ids.tolist()}).test(remaining))
        rows = counted_columns(remaining, level.key, ids).to_pylist()
        return Losses(
            level,
            {row[level.key]: row for row in rows},
            remaining.sort_by([("score", "descending"), ("id", "ascending")]),
            set(lost["id"].to_pylist()),
        )

    @property
    def emptied(self) -> set[int]:
        return {id for id, row in self.counts.items() if row["size"] == 0}

    def stand_in(self, id: int) -> list[Row]:
        """A representative for a group that has lost all of its own."""
        rows = self.remaining.filter(pc.field(self.level.key) == id).slice(0, 1).to_pylist()
        return [row | {"headline": tidy(row["title"] or "", LONGEST_HEADLINE)} for row in rows]


def scrubbed_descriptions(
    run: Run, losses: Losses, gone_events: set[int], traces: Traces, names: dict[str, str]
) -> Iterator[tuple[str, pa.Table]]:
    """The files of `clusters/` or `stories/`. `names` is given the successors of those that go."""
    key, emptied = losses.level.key, losses.emptied

    def scrubbed(row: Row) -> Row:
        counts = losses.counts.get(row[key], {})
        row |= {name: value for name, value in counts.items() if name in row}
        if kept := row["representatives"]:
            kept = [each for each in kept if each["id"] not in losses.lost]
            row["representatives"] = kept = kept or losses.stand_in(row[key])
            row["representative_ids"] = [each["id"] for each in kept]
        if row[key] in traces.groups:
            sentences = row["key_sentences"]
            row["key_sentences"] = [text for text in sentences if text not in traces.sentences]
            row["terms"] = [word for word in row["terms"] if _is_shared(traces, word)]
            row["pairs"] = [pair for pair in row["pairs"] if _is_shared(traces, *pair)]
        row["related"] = [id for id in row["related"] if id not in emptied]
        if "events" in row:
            row["events"] = [id for id in row["events"] if id not in gone_events]
        if row["name"] in traces.names and row[key] not in emptied:
            successor = fresh_name(row)
            names.setdefault(row["name"], NO_NAME if successor in traces.names else successor)
        return row

    for path in run.paths(losses.level.table):
        table = run.table(path)
        chosen = among(name=traces.names, **{key: traces.groups}).test(table).to_numpy().copy()
        related = table["related"].combine_chunks()
        mentions = np.isin(related.flatten().to_numpy(), list(emptied))
        chosen[pc.list_parent_indices(related).to_numpy()[mentions]] = True
        table = with_rows(table, chosen, scrubbed)
        table = table.filter(~np.isin(table[key].to_numpy(), list(emptied)))
        yield path, table.sort_by([("size", "descending"), (key, "ascending")])


def scrubbed_history(table: pa.Table, losses: Losses, traces: Traces) -> pa.Table:
    """An ended group may have had the articles in a run that is no longer kept."""
    key = losses.level.key

    def scrubbed(row: Row) -> Row:
        row["size"] = losses.counts.get(row[key], row)["size"]
        row["traits"] = [each for each in row["traits"] if _is_shared(traces, each["term"])]
        if row[key] in losses.emptied or (
            row["name"] in traces.names and row[key] not in traces.groups
        ):
            row["traits"] = []
        return row

    first, last = days_of(table["first_date"]), days_of(table["last_date"])
    days = traces.days
    spans = (days.searchsorted(last, "right") > days.searchsorted(first)) | (NO_DAY in days)
    chosen = among(name=traces.names, **{key: traces.groups}).test(table).to_numpy()
    traits = table["traits"].combine_chunks()
    own = pc.is_in(traits.flatten().field("term"), pa.array(list(traces.own_words), pa.string()))
    holds = np.isin(np.arange(len(table)), pc.list_parent_indices(traits).filter(own))
    return with_rows(table, chosen | (spans & holds), scrubbed)


def renamed(table: pa.Table, traces: Traces, names: dict[str, str]) -> pa.Table:
    old = pa.array(sorted(traces.names), pa.string())
    new = pa.array([names.get(name, NO_NAME) for name in sorted(traces.names)], pa.string())
    columns = {
        name: pc.coalesce(new.take(pc.index_in(table[name], old)), table[name])
        for name in NAME_COLUMNS
        if name in table.column_names
    }
    return with_columns(table, columns).cast(table.schema)


def _is_shared(traces: Traces, *words: str) -> bool:
    return traces.own_words.isdisjoint(word.casefold() for word in words)
