"""The ids that users see, for the clusters and stories that the methods number from 0."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.result import Clustering
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.lineage.schemas import NO_GROUP


@dataclass(frozen=True)
class Ids:
    """int64, by number."""

    clusters: np.ndarray
    stories: np.ndarray

    @property
    def highest(self) -> int:
        return int(max(self.clusters.max(initial=0), self.stories.max(initial=0)))


def largest_first(group: np.ndarray, count: int) -> np.ndarray:
    """The groups by falling size, and among equals by their first article."""
    placed = np.flatnonzero(group != NO_CLUSTER)
    first_article = np.full(count, len(group))
    np.minimum.at(first_article, group[placed], placed)
    return np.lexsort((first_article, -np.bincount(group[placed], minlength=count)))


def ids_by_size(clustering: Clustering) -> Ids:
    """Those of a run that has none before it."""
    counts = len(clustering.parent), clustering.placer.story_count
    clusters, stories = (np.full(count, NO_GROUP, np.int64) for count in counts)
    return with_new_ids(clustering, Ids(clusters, stories), highest=0)


def with_new_ids(clustering: Clustering, carried: Ids, highest: int) -> Ids:
    """Give an id above `highest` to whatever has none.

    Both levels count on from one number. A story takes the id of its largest new event, and else
    one that no event will get, so an event and a story with one id began together.
    """
    placement = clustering.placement
    clusters = _counted_on(carried.clusters, placement.cluster, highest)
    new = np.flatnonzero((clusters > highest) & (carried.stories[clustering.parent] == NO_GROUP))
    new = new[np.argsort(clusters[new])]
    founded, first = np.unique(clustering.parent[new], return_index=True)
    stories = carried.stories.copy()
    stories[founded] = clusters[new[first]]
    return Ids(clusters, _counted_on(stories, placement.story, clusters.max(initial=highest)))


def _counted_on(ids: np.ndarray, group: np.ndarray, highest: int) -> np.ndarray:
    order, ids = largest_first(group, len(ids)), ids.copy()
    new = order[ids[order] == NO_GROUP]
    ids[new] = highest + 1 + np.arange(len(new))
    return ids
