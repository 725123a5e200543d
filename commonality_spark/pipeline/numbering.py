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


def parent_ids(clustering: Clustering, cluster_ids: np.ndarray) -> np.ndarray:
    """A group goes by its lowest cluster id, so it is as stable as its oldest event."""
    lowest = np.full(clustering.parent.max(initial=-1) + 1, np.iinfo(np.int64).max)
    np.minimum.at(lowest, clustering.parent, cluster_ids)
    return lowest[clustering.parent]
