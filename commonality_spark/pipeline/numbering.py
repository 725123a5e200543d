"""The ids that users see, for clusters that the methods number from 0."""

import numpy as np

from commonality_spark.clustering.result import Clustering
from commonality_spark.core.placement import NO_CLUSTER


def ids_by_size(clustering: Clustering) -> np.ndarray:
    """Each cluster's id: from 1 by falling size, and among equals by their first article."""
    cluster, count = clustering.placement.cluster, len(clustering.parent)
    placed = np.flatnonzero(cluster != NO_CLUSTER)
    first_article = np.full(count, len(cluster))
    np.minimum.at(first_article, cluster[placed], placed)
    order = np.lexsort((first_article, -np.bincount(cluster[placed], minlength=count)))
    return np.argsort(order).astype(np.int64) + 1


def ids_of_stories(clustering: Clustering, cluster_ids: np.ndarray) -> np.ndarray:
    """A story goes by its lowest event id; those with no event are numbered after all events."""
    unset = np.iinfo(np.int64).max
    ids = np.full(clustering.placer.story_count, unset)
    np.minimum.at(ids, clustering.parent, cluster_ids)
    eventless = np.flatnonzero(ids == unset)
    ids[eventless] = cluster_ids.max(initial=0) + 1 + np.arange(len(eventless))
    return ids
