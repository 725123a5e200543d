"""The groups that get a profile: those with two articles or more, copies counted."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.originals import Originals
from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.placement import NO_CLUSTER


@dataclass(frozen=True)
class Seeds:
    """Arrays by article number. Only the counted articles are in a seed."""

    counted: np.ndarray  # the originals, and one copy of each that has nothing else beside it
    cluster: np.ndarray  # int32, or NO_CLUSTER
    story: np.ndarray

    @staticmethod
    def of(originals: Originals, cluster_keys: np.ndarray, story_keys: np.ndarray) -> "Seeds":
        """The keys are by item. A report that is carried only as reprints is an event too."""
        cluster, story = cluster_keys[originals.item], story_keys[originals.item]
        counted = originals.duplicate_of == NO_ARTICLE
        copies = np.flatnonzero(~counted & (np.bincount(cluster_keys)[cluster] == 1))
        counted[copies[np.unique(originals.duplicate_of[copies], return_index=True)[1]]] = True
        return Seeds(counted, _numbered(cluster, counted), _numbered(story, counted))


def _numbered(keys: np.ndarray, counted: np.ndarray) -> np.ndarray:
    several = np.bincount(keys, counted) > 1
    return np.where(counted & several[keys], np.cumsum(several)[keys] - 1, NO_CLUSTER).astype("i4")
