"""Choosing the nodes of the tree that are events."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_CLUSTER

LONE = 0.9


@dataclass(frozen=True)
class Evidence:
    """About each node of the tree."""

    fits: np.ndarray
    cross: np.ndarray


def worth(tree: Tree, evidence: Evidence, granularity: float) -> np.ndarray:
    n = tree.size.astype(float)
    cross = evidence.cross.sum(axis=1)
    w = tree.totals(cross) / np.maximum(n * (n - 1) / 2, 1)
    h = np.where(
        tree.parent == NO_NODE, 0, cross[tree.parent] / np.maximum(n * (n[tree.parent] - n), 1)
    )
    fit = np.concatenate([np.zeros(tree.leaves), evidence.fits.mean(axis=1)])
    value = (
        n**1.2
        * np.sqrt(1 - n / (tree.leaves + 1))
        * fit
        * np.exp(2 * w)
        * np.maximum(0.001, 1 - h / np.maximum(w, 1e-9)) ** 0.1
    )
    value[: tree.leaves] = LONE
    return value


def cut(tree: Tree, worths: np.ndarray) -> np.ndarray:
    """Each article's group in the cut of greatest total worth, numbered in leaf order."""
    chosen = _chosen_above(tree.parent, worths)[: tree.leaves]
    grouped = chosen >= tree.leaves
    groups = np.full(tree.leaves, NO_CLUSTER, np.int32)
    groups[grouped] = np.unique(tree.start[chosen[grouped]], return_inverse=True)[1]
    return groups


@kernel
def _chosen_above(parent: np.ndarray, worths: np.ndarray) -> np.ndarray:
    """For each node, the chosen node at or above it, or NO_NODE."""
    below = np.zeros(len(parent))
    for node in range(len(parent)):
        if parent[node] != NO_NODE:
            below[parent[node]] += max(below[node], worths[node])
    chosen = np.full(len(parent), NO_NODE, np.int32)
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] != NO_NODE and chosen[parent[node]] != NO_NODE:
            chosen[node] = chosen[parent[node]]
        elif worths[node] > below[node]:
            chosen[node] = node
    return chosen
