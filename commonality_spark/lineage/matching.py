"""Which earlier event each cluster is: by shared articles first, then by traits."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.lineage.history import History
from commonality_spark.lineage.schemas import NO_EVENT
from commonality_spark.lineage.traits import Traits, resemblances

SAME_EVENT = 0.45  # the cosine of traits from which no shared article is needed


@dataclass(frozen=True)
class Current:
    """The new clusters, numbered from 0."""

    ids: pa.Array  # of the articles
    cluster: np.ndarray  # an article, or NO_CLUSTER
    traits: Traits
    order: np.ndarray  # the clusters in the order in which new ids are handed out

    def __len__(self) -> int:
        return len(self.order)


@dataclass(frozen=True)
class Overlaps:
    """One item for each event and cluster that share articles, most shared first."""

    event: np.ndarray
    cluster: np.ndarray
    shared: np.ndarray
    of_event: np.ndarray  # the share they are of the event's articles that are still here
    of_cluster: np.ndarray  # and of the cluster's articles that were here before

    @staticmethod
    def between(history: History, current: Current) -> "Overlaps":
        was_here, event = history.events_of(current.ids)
        placed = current.cluster != NO_CLUSTER
        both = placed & (event != NO_EVENT)
        cells, shared = np.unique(event[both] << 32 | current.cluster[both], return_counts=True)
        events, clusters = cells >> 32, cells & 0xFFFFFFFF
        sizes = np.bincount(current.cluster[placed], minlength=len(current))
        order = np.lexsort((np.argsort(current.order)[clusters], -sizes[clusters], events, -shared))
        events, clusters, shared = events[order], clusters[order], shared[order]
        remaining = np.bincount(event)[events]
        known = np.bincount(current.cluster[placed & was_here])[clusters]
        return Overlaps(events, clusters, shared, shared / remaining, shared / known)


def carry_ids(history: History, current: Current, overlaps: Overlaps) -> np.ndarray:
    """Each cluster's id: an earlier event's, or else one that was never used."""
    ids = np.full(len(current), NO_EVENT, np.int64)
    firm = np.maximum(overlaps.of_event, overlaps.of_cluster) >= 0.5
    _match(ids, overlaps.event[firm], overlaps.cluster[firm])

    merged = overlaps.event[overlaps.of_event > 0.5]
    events = np.setdiff1d(np.arange(len(history.events)) + 1, np.append(ids, merged))
    clusters = current.order[ids[current.order] == NO_EVENT]
    if len(events) and len(clusters):
        earlier = Traits.from_column(history.events["traits"].take(events - 1))
        rows, columns, cosine = resemblances(
            current.traits.weights[clusters], earlier.over(current.traits.terms), SAME_EVENT
        )
        order = np.lexsort((rows, columns, -cosine))
        _match(ids, events[columns[order]], clusters[rows[order]])

    new = current.order[ids[current.order] == NO_EVENT]
    ids[new] = len(history.events) + 1 + np.arange(len(new))
    return ids


def _match(ids: np.ndarray, events: np.ndarray, clusters: np.ndarray) -> None:
    """Take the offered pairs in order, each event and each cluster once."""
    taken = set(ids.tolist())
    for event, cluster in zip(events.tolist(), clusters.tolist(), strict=True):
        if event not in taken and ids[cluster] == NO_EVENT:
            ids[cluster] = event
            taken.add(event)
