"""Recording what became of each event, in the lineage and events tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.lineage.history import History
from commonality_spark.lineage.matching import Current, Overlaps
from commonality_spark.lineage.schemas import (
    CONTINUED,
    ENDED,
    EVENTS,
    LINEAGE,
    MERGED,
    NEW,
    NO_EVENT,
    SPLIT,
)
from commonality_spark.lineage.traits import Traits


def lineage_table(
    history: History, current: Current, overlaps: Overlaps, ids: np.ndarray
) -> pa.Table:
    """A row for each cluster (continued, new or split) and each lost event (merged or ended)."""
    target = ids[overlaps.cluster]
    is_old = ids <= len(history.events)
    previous, shared = np.where(is_old, ids, NO_EVENT), np.zeros(len(ids), np.int64)
    source = np.flatnonzero(
        (overlaps.event == target) | (~is_old[overlaps.cluster] & (overlaps.of_cluster >= 0.5))
    )
    source = source[np.unique(overlaps.cluster[source], return_index=True)[1]]
    previous[overlaps.cluster[source]] = overlaps.event[source]
    shared[overlaps.cluster[source]] = overlaps.shared[source]
    relation = np.select([is_old, previous != NO_EVENT], [CONTINUED, SPLIT], NEW)

    lost = np.setdiff1d(history.live, ids)
    fate = np.flatnonzero(np.isin(overlaps.event, lost) & (overlaps.of_event >= 0.5))
    fate = fate[np.unique(overlaps.event[fate], return_index=True)[1]]
    ended = np.setdiff1d(lost, overlaps.event[fate])

    was_here, _ = history.events_of(current.ids)
    arrivals = current.cluster[~was_here & (current.cluster != NO_CLUSTER)]
    added = np.bincount(arrivals, minlength=len(ids))
    none = np.zeros(len(ended), np.int64)
    previous = np.concatenate([previous, overlaps.event[fate], ended])
    cluster = np.concatenate([ids, target[fate], none + NO_EVENT])
    earlier = pa.array(previous - 1, mask=previous == NO_EVENT)
    columns = [
        pa.array(previous, mask=previous == NO_EVENT),
        pa.array(cluster, mask=cluster == NO_EVENT),
        [*relation.tolist(), *[MERGED] * len(fate), *[ENDED] * len(ended)],
        np.concatenate([shared, overlaps.shared[fate], none]),
        (previous == cluster) & ~np.isin(previous, history.live),
        history.events["name"].take(earlier),
        history.events["size"].take(earlier),
        np.concatenate([added, added[overlaps.cluster[fate]], none]),
    ]
    table = pa.table(columns, LINEAGE.names).cast(LINEAGE)
    return table.sort_by([("cluster", "ascending"), ("relation", "ascending")])


def events_table(
    history: History, clusters: pa.Table, traits: Traits, lineage: pa.Table
) -> pa.Table:
    """Every event ever seen. `clusters` is the new clusters table, row for row with `traits`."""
    past, ids, run = history.events, clusters["cluster"].to_numpy(), history.run + 1
    earlier = past.take(pa.array(ids - 1, mask=ids > len(past)))
    live = {
        "cluster": ids,
        "name": clusters["name"],
        "size": clusters["size"],
        "first_date": pc.min_element_wise(clusters["first_date"], earlier["first_date"]),
        "last_date": pc.max_element_wise(clusters["last_date"], earlier["last_date"]),
        "first_run": earlier["first_run"].fill_null(run),
        "last_run": np.full(len(ids), run),
        "merged_into": pa.nulls(len(ids)),
        "traits": traits.to_column(),
    }
    others = past.filter(~np.isin(past["cluster"].to_numpy(), ids))
    merges = lineage.filter(pc.equal(lineage["relation"], MERGED))
    merged_now = merges["cluster"].take(pc.index_in(others["cluster"], merges["previous"]))
    merged_into = pc.coalesce(merged_now, others["merged_into"])
    others = others.set_column(EVENTS.get_field_index("merged_into"), "merged_into", merged_into)
    return pa.concat_tables([pa.table(live).cast(EVENTS), others]).sort_by("cluster")
