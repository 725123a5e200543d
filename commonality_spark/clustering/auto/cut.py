"""Choosing the nodes of a tree that are groups, and moving that choice by the granularity."""

import numpy as np

from commonality_spark.clustering.auto.nodes import Nodes
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core import ragged


def best_cut(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Each item's node in the cut of greatest total value. All values are positive."""
    return tree.highest_above(values >= tree.best_totals(values))


def narrowed(nodes: Nodes, chosen: np.ndarray, amount: float) -> np.ndarray:
    """The cut `chosen`, with the weakest merges of each of its nodes undone.

    At an `amount` of 1, a node of n items whose links have a mean chance p falls into about
    (1 - p)·√n more pieces.
    """
    merges, top, weaker = _merges_within(nodes, chosen)
    doubt = 1 - nodes.statistics["inner_chance"][top]
    return _undone(
        nodes.tree, merges, amount * doubt * np.sqrt(nodes.tree.size[top]) > weaker + 0.5
    )


def dissolved(nodes: Nodes, chosen: np.ndarray, amount: float) -> np.ndarray:
    """Likewise, but undoing that share of each node's merges, so that 1 leaves only the items."""
    merges, top, weaker = _merges_within(nodes, chosen)
    chance = np.clip(nodes.statistics["inner_chance"][top], 0.01, 0.99)
    return _undone(nodes.tree, merges, amount * (nodes.tree.size[top] - 1) > weaker + chance)


def _merges_within(nodes: Nodes, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The merges at or below a chosen node, that node, and how many of its merges are weaker."""
    tree = nodes.tree
    merges = np.arange(tree.leaves, len(tree))
    top = chosen[tree.order[tree.start[merges]]]
    merges, top = merges[merges <= top], top[merges <= top]
    order = np.lexsort((-merges, nodes.linkage[merges], top))
    return merges[order], top[order], ragged.ranks(top[order])


def _undone(tree: Tree, merges: np.ndarray, is_undone: np.ndarray) -> np.ndarray:
    broken = tree.left != NO_NODE
    broken[merges[~is_undone]] = False
    return tree.highest_above(tree.maxima(broken) == 0)
