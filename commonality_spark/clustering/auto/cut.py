"""Choosing the nodes of a tree that are groups, and dividing groups by the granularity."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.tree import Tree
from commonality_spark.core import ragged


@dataclass(frozen=True)
class Dendrogram:
    """A tree with what is needed to divide its groups. Arrays are by node."""

    tree: Tree
    linkage: np.ndarray  # how firmly its children are joined
    chance: np.ndarray  # the mean of the links within it

    def narrowed(self, groups: np.ndarray, amount: float) -> np.ndarray:
        """At 1, a group of n items whose links have the chance p gains (1 - p)·√n pieces."""
        return self._divided(groups, lambda size, chance: amount * (1 - chance) * size**0.5 - 0.5)

    def dissolved(self, groups: np.ndarray, amount: float) -> np.ndarray:
        """That share of each group's merges is undone, so that 1 leaves only the items."""
        return self._divided(groups, lambda size, chance: amount * (size - 1) - chance)

    def _divided(
        self, groups: np.ndarray, breaks: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Each item's piece, once each group has been broken at its weakest joins.

        In leaf order, every two adjacent items of a group have one join between them.
        """
        order = np.lexsort((self.tree.start[: self.tree.leaves], groups))
        inner = np.flatnonzero(np.diff(groups[order]) == 0)
        join, group = self.tree.joining(order[inner], order[inner + 1]), groups[order[inner]]
        linkage, chance = np.append(self.linkage, -np.inf)[join], np.append(self.chance, 0)[join]
        size = np.bincount(groups)[group]
        chance = np.clip(np.bincount(group, chance)[group] / (size - 1), 0.01, 0.99)
        weakest_first = np.lexsort((-join, linkage, group))
        opens_piece = np.ones(len(order), bool)
        opens_piece[inner[weakest_first] + 1] = ragged.ranks(group) < breaks(size, chance)
        return np.cumsum(opens_piece)[np.argsort(order)]


def best_cut(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Each item's node in the cut of greatest total value. All values are positive."""
    return tree.highest_above(values >= tree.best_totals(values))
