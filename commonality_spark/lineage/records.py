"""Recording what became of each event or story."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.lineage.previous import Register
from commonality_spark.lineage.schemas import (
    CONTINUED,
    ENDED,
    LINEAGE,
    MERGED,
    NEW,
    NO_GROUP,
    SPLIT,
)

ARRIVED = -1  # in place of an earlier group


@dataclass(frozen=True)
class Moves:
    """How many articles went from each earlier group to each present one, most first."""

    previous: np.ndarray  # an id, NO_GROUP or ARRIVED
    now: np.ndarray  # an id or NO_GROUP
    articles: np.ndarray

    @staticmethod
    def of(previous: np.ndarray, now: np.ndarray, articles: np.ndarray | None = None) -> "Moves":
        cells, cell = np.unique(previous << 32 | now, return_inverse=True)
        counts = np.bincount(cell, articles).astype(np.int64)
        order = np.argsort(-counts, kind="stable")
        return Moves(cells[order] >> 32, cells[order] & 0xFFFFFFFF, counts[order])

    @staticmethod
    def summed(parts: Sequence["Moves"]) -> "Moves":
        columns = zip(*((part.previous, part.now, part.articles) for part in parts), strict=True)
        return Moves.of(*map(np.concatenate, columns))

    def into(self, ids: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The articles of the `chosen` moves that each of `ids` got."""
        return _sums(self.now[chosen], self.articles[chosen], ids)


def lineage_table(earlier: Register, groups: pa.Table, moves: Moves, as_of: date) -> pa.Table:
    """A row for each group (continued, new or split) and each lost one (merged or ended).

    `groups` has the live ones' `cluster`, `name` and `size`, by rising id.
    """
    ids, sizes = groups["cluster"].to_numpy(), groups["size"].to_numpy()
    added = moves.into(ids, moves.previous == ARRIVED)
    moved = moves.into(ids, (moves.previous != ARRIVED) & (moves.previous != moves.now))
    is_old = np.isin(ids, earlier.ids)
    previous, shared = np.where(is_old, ids, NO_GROUP), sizes - added - moved
    between = (moves.previous > NO_GROUP) & (moves.now != NO_GROUP)
    source = np.flatnonzero(between & ~np.isin(moves.now, earlier.ids))
    source = source[2 * moves.articles[source] > sizes[ids.searchsorted(moves.now[source])]]
    split = ids.searchsorted(moves.now[source])
    previous[split], shared[split] = moves.previous[source], moves.articles[source]
    relation = np.select([is_old, previous != NO_GROUP], [CONTINUED, SPLIT], NEW)

    lost = np.setdiff1d(earlier.live, ids)
    fate = np.flatnonzero(between & np.isin(moves.previous, lost))
    remaining = _sums(moves.previous + 1, moves.articles, moves.previous[fate] + 1)
    fate = fate[2 * moves.articles[fate] >= remaining]
    fate = fate[np.unique(moves.previous[fate], return_index=True)[1]]
    ended = np.setdiff1d(lost, moves.previous[fate])

    previous = np.concatenate([previous, moves.previous[fate], ended])
    row = np.concatenate([np.arange(len(ids)), ids.searchsorted(moves.now[fate]), 0 * ended - 1])
    now, then = groups.take(pa.array(row, mask=row < 0)), earlier.rows(previous)
    columns = {
        "previous": pa.array(previous, mask=previous == NO_GROUP),
        "cluster": now["cluster"],
        "relation": [*relation.tolist(), *[MERGED] * len(fate), *[ENDED] * len(ended)],
        "shared": np.concatenate([shared, moves.articles[fate], 0 * ended]),
        "returned": (previous == np.append(ids, -1)[row]) & ~np.isin(previous, earlier.live),
        "previous_name": then["name"],
        "previous_size": then["size"],
        "added": np.append(added, 0)[row],
        "moved": np.append(moved, 0)[row],
        "name": now["name"],
        "size": now["size"],
        "run": np.full(len(row), earlier.run + 1),
        "as_of": pa.repeat(pa.scalar(as_of), len(row)),
    }
    table = pa.table(columns).cast(LINEAGE)
    return table.sort_by([("cluster", "ascending"), ("relation", "ascending")])


def relation_counts(lineage: pa.Table) -> dict[str, int]:
    relations = (CONTINUED, NEW, MERGED, SPLIT, ENDED)
    masks = {name: pc.equal(lineage["relation"], name) for name in relations}
    masks["returned"] = lineage["returned"]
    return {name: pc.sum(mask, min_count=0).as_py() for name, mask in masks.items()}


def next_register(earlier: Register, groups: pa.Table, lineage: pa.Table) -> Register:
    """`groups` has the live ones' `cluster`, `name`, `size`, `first_date` and `last_date`."""
    ids, run = groups["cluster"].to_numpy(), earlier.run + 1
    then, schema = earlier.rows(ids), earlier.groups.schema
    live = {
        "cluster": ids,
        "name": groups["name"],
        "size": groups["size"],
        "first_date": pc.min_element_wise(groups["first_date"], then["first_date"]),
        "last_date": pc.max_element_wise(groups["last_date"], then["last_date"]),
        "first_run": then["first_run"].fill_null(run),
        "last_run": np.full(len(ids), run),
        "merged_into": pa.nulls(len(ids)),
    }
    others = earlier.groups.filter(~np.isin(earlier.ids, ids))
    merges = lineage.filter(pc.equal(lineage["relation"], MERGED))
    merged_now = merges["cluster"].take(pc.index_in(others["cluster"], merges["previous"]))
    merged_into = pc.coalesce(merged_now, others["merged_into"])
    others = others.set_column(schema.get_field_index("merged_into"), "merged_into", merged_into)
    return Register(run, pa.concat_tables([pa.table(live).cast(schema), others]).sort_by("cluster"))


def _sums(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.bincount(keys, values, wanted.max(initial=0) + 1)[wanted].astype(np.int64)
