"""Recording what became of each event or story."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.lineage.history import LevelHistory
from commonality_spark.lineage.matching import Current, Overlaps
from commonality_spark.lineage.schemas import (
    CONTINUED,
    ENDED,
    GROUPS,
    LINEAGE,
    MERGED,
    NEW,
    NO_GROUP,
    SPLIT,
)
from commonality_spark.lineage.traits import Traits


def lineage_table(
    history: LevelHistory, current: Current, overlaps: Overlaps, ids: np.ndarray
) -> pa.Table:
    """A row for each group (continued, new or split) and each lost one (merged or ended)."""
    target = ids[overlaps.group]
    is_old = np.isin(ids, history.ids)
    previous, shared = np.where(is_old, ids, NO_GROUP), np.zeros(len(ids), np.int64)
    source = np.flatnonzero(
        (overlaps.previous == target) | (~is_old[overlaps.group] & (overlaps.of_group >= 0.5))
    )
    source = source[np.unique(overlaps.group[source], return_index=True)[1]]
    previous[overlaps.group[source]] = overlaps.previous[source]
    shared[overlaps.group[source]] = overlaps.shared[source]
    relation = np.select([is_old, previous != NO_GROUP], [CONTINUED, SPLIT], NEW)

    lost = np.setdiff1d(history.live, ids)
    fate = np.flatnonzero(np.isin(overlaps.previous, lost) & (overlaps.of_previous >= 0.5))
    fate = fate[np.unique(overlaps.previous[fate], return_index=True)[1]]
    ended = np.setdiff1d(lost, overlaps.previous[fate])

    arrivals = current.group[~current.articles.was_here & (current.group != NO_CLUSTER)]
    added = np.bincount(arrivals, minlength=len(ids))
    none = np.zeros(len(ended), np.int64)
    previous = np.concatenate([previous, overlaps.previous[fate], ended])
    cluster = np.concatenate([ids, target[fate], none + NO_GROUP])
    earlier = history.rows(previous)
    columns = [
        pa.array(previous, mask=previous == NO_GROUP),
        pa.array(cluster, mask=cluster == NO_GROUP),
        [*relation.tolist(), *[MERGED] * len(fate), *[ENDED] * len(ended)],
        np.concatenate([shared, overlaps.shared[fate], none]),
        (previous == cluster) & ~np.isin(previous, history.live),
        earlier["name"],
        earlier["size"],
        np.concatenate([added, added[overlaps.group[fate]], none]),
    ]
    table = pa.table(columns, LINEAGE.names).cast(LINEAGE)
    return table.sort_by([("cluster", "ascending"), ("relation", "ascending")])


def relation_counts(lineage: pa.Table) -> dict[str, int]:
    counts = Counter(lineage["relation"].to_pylist())
    returned = sum(lineage["returned"].to_pylist())
    relations = (CONTINUED, NEW, MERGED, SPLIT, ENDED)
    return {name: counts[name] for name in relations} | {"returned": returned}


def groups_table(
    history: LevelHistory, ids: np.ndarray, described: pa.Table, traits: Traits, lineage: pa.Table
) -> pa.Table:
    """Every group ever seen. `ids`, `described` and `traits` are the new ones', row for row."""
    past, earlier, run = history.groups, history.rows(ids), history.run + 1
    live = {
        "cluster": ids,
        "name": described["name"],
        "size": described["size"],
        "first_date": pc.min_element_wise(described["first_date"], earlier["first_date"]),
        "last_date": pc.max_element_wise(described["last_date"], earlier["last_date"]),
        "first_run": earlier["first_run"].fill_null(run),
        "last_run": np.full(len(ids), run),
        "merged_into": pa.nulls(len(ids)),
        "traits": traits.to_column(),
    }
    others = past.filter(~np.isin(history.ids, ids))
    merges = lineage.filter(pc.equal(lineage["relation"], MERGED))
    merged_now = merges["cluster"].take(pc.index_in(others["cluster"], merges["previous"]))
    merged_into = pc.coalesce(merged_now, others["merged_into"])
    others = others.set_column(GROUPS.get_field_index("merged_into"), "merged_into", merged_into)
    return pa.concat_tables([pa.table(live).cast(GROUPS), others]).sort_by("cluster")
