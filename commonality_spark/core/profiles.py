"""A batch of cluster profiles: the non-zero entries of each z·Q^A, equations (13) and (14)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.core import selection


@dataclass(frozen=True)
class Profiles:
    """One entry a (feature, cluster), sorted by (first, second, cluster).

    Only one triangle is stored: first <= second, and first == second is a term.
    """

    count: int  # clusters are numbered from 0
    first: np.ndarray  # int32
    second: np.ndarray  # int32
    cluster: np.ndarray  # int32
    weight: np.ndarray  # float32 or float64
    members: np.ndarray  # int32, U: the cluster's articles that hold the feature
    everywhere: np.ndarray  # int32, U⁰: the archive's

    @staticmethod
    def empty(count: int) -> "Profiles":
        none = np.empty(0, np.int32)
        return Profiles(count, none, none, none, np.empty(0, np.float32), none, none)

    @staticmethod
    def concatenate(parts: Sequence["Profiles"]) -> "Profiles":
        """The entries of parts of one batch, not yet sorted."""
        columns = zip(*(part.columns() for part in parts), strict=True)
        return Profiles(parts[0].count, *map(np.concatenate, columns))

    def take(self, entries: np.ndarray) -> "Profiles":
        return Profiles(self.count, *(column[entries] for column in self.columns()))

    def columns(self) -> tuple[np.ndarray, ...]:
        return self.first, self.second, self.cluster, self.weight, self.members, self.everywhere

    def sorted(self) -> "Profiles":
        order = selection.group(self.cluster, self.count)[1]
        for terms in (self.second, self.first):  # a radix sort
            order = order[selection.group(terms[order], terms.max(initial=0) + 1)[1]]
        return self.take(order)

    def norms(self) -> np.ndarray:
        """‖z·Q‖ of each cluster, over the full symmetric matrix."""
        squares = np.where(self.first == self.second, 1.0, 2.0) * self.weight * self.weight
        return np.sqrt(np.bincount(self.cluster, squares, self.count))

    def of_clusters(self, kept: np.ndarray) -> "Profiles":
        """Only the clusters that a mask marks, numbered anew from 0."""
        entries, number = self.take(kept[self.cluster]), (np.cumsum(kept) - 1).astype(np.int32)
        return replace(entries, count=int(kept.sum()), cluster=number[entries.cluster])
