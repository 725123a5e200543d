"""The groups that get a profile: those with two articles or more, copies counted."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.hierarchy import Hierarchy
from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.placement import NO_CLUSTER


@dataclass(frozen=True)
class Seeds:
    """Arrays by article number. Only the counted articles are in a seed."""

    counted: np.ndarray  # the originals, and one copy of each that has nothing else beside it
    cluster: np.ndarray  # int32, or NO_CLUSTER
    story: np.ndarray

    @staticmethod
    def of(hierarchy: Hierarchy, item: np.ndarray, duplicate_of: np.ndarray) -> "Seeds":
        """A report that is carried only as reprints is an event too."""
        cluster, counted = hierarchy.cluster[item], duplicate_of == NO_ARTICLE
        copies = np.flatnonzero(~counted & (np.bincount(hierarchy.cluster)[cluster] == 1))
        counted[copies[np.unique(duplicate_of[copies], return_index=True)[1]]] = True
        return Seeds(
            counted, _numbered(cluster, counted), _numbered(hierarchy.story[item], counted)
        )

    @property
    def parent(self) -> np.ndarray:
        """Each cluster's story."""
        clusters, article = np.unique(self.cluster, return_index=True)
        return self.story[article[clusters != NO_CLUSTER]]


def _numbered(keys: np.ndarray, counted: np.ndarray) -> np.ndarray:
    several = np.bincount(keys, counted) > 1
    return np.where(counted & several[keys], np.cumsum(several)[keys] - 1, NO_CLUSTER).astype("i4")
