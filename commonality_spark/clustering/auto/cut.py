"""Choosing the nodes of the tree that are events."""

import numpy as np

from commonality_spark.clustering.auto.tree import Tree
from commonality_spark.core.placement import NO_CLUSTER


def cut(tree: Tree, worths: np.ndarray) -> np.ndarray:
    """Each article's group in the cut of greatest total worth, numbered in leaf order."""
    chosen = tree.highest_above((worths > 0) & (worths >= tree.best_totals(worths)))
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
