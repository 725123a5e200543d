"""Choosing the nodes of the tree that are events."""

import numpy as np

from commonality_spark.clustering.auto.evidence import Evidence
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_CLUSTER

BIAS = 0.15
SIZE = 0.145
COHESION = 2.55
APART = 0.08
RECURRENCE = 3.0
TEMPLATE = 1.2
NAMES = 1.3
FADE = 0.25
GRANULARITY = 0.25


def worth(tree: Tree, evidence: Evidence, granularity: float) -> np.ndarray:
    e, n = evidence, tree.size
    w = np.maximum(e.cohesion, 1e-9)
    merit = (
        BIAS
        + np.log(e.definition + 1e-9)
        + SIZE * np.log(n)
        - GRANULARITY * granularity * np.log(n / 2)
        + COHESION * w
        + APART * np.log(np.maximum(0.001, 1 - e.outside / w))
        - TEMPLATE * np.maximum(0, e.name_weight - e.name_cohesion / w)
        - (RECURRENCE * e.recurrence + NAMES * (e.name_weight - e.name_cohesion)) / n**FADE
    )
    return np.where(n > 1, n * merit, 0)


def cut(tree: Tree, worths: np.ndarray) -> np.ndarray:
    """Each article's group in the cut of greatest total worth, numbered in leaf order."""
    chosen = _chosen_above(tree.parent, worths)[: tree.leaves]
    grouped = chosen >= tree.leaves
    groups = np.full(tree.leaves, NO_CLUSTER, np.int32)
    groups[grouped] = np.unique(tree.start[chosen[grouped]], return_inverse=True)[1]
    return groups


def parents(tree: Tree, groups: np.ndarray, broad_worths: np.ndarray) -> np.ndarray:
    """For each group, the broader one that it is in; it may be alone there."""
    grouped = np.flatnonzero(groups != NO_CLUSTER)
    sizes = np.bincount(groups[grouped])
    some_article = np.empty(len(sizes), np.int64)
    some_article[groups[grouped]] = grouped
    # A broad node inside a group is no parent of it, so only whole groups may be chosen.
    first = groups[tree.order[tree.start]]
    inside = (first != NO_CLUSTER) & (tree.size < np.append(sizes, 0)[first])
    broad = cut(tree, np.where(inside, 0, broad_worths))[some_article]
    return np.where(broad == NO_CLUSTER, tree.leaves + np.arange(len(sizes)), broad)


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
