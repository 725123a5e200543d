"""How alike the two halves of every node are: exact sums of cosines, a term at a time."""

import numpy as np

from commonality_spark.clustering.auto.tree import Tree
from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.vectors import Vectors

_UNIT = 1 << 15  # weights travel and are summed as integers


def split_weights(vectors: Vectors, count: int, tree: Tree) -> list[tuple[np.ndarray, ...]]:
    """Every (term, leaf position, weight), for the partition that owns the term."""
    positions = np.repeat(tree.start[vectors.numbers], np.diff(vectors.starts))
    weights = (vectors.weights * _UNIT + 0.5).astype(np.uint16)
    return selection.shards((vectors.terms, positions, weights), vectors.terms % count, count)


def cross_sums(pieces: list[tuple[np.ndarray, ...]], tree: Tree, is_name: np.ndarray) -> np.ndarray:
    """These terms' share of the sum of cosines between each node's two children, in fixed point.

    Column 0 is for common words and column 1 for names.
    """
    terms, positions, weights = selection.joined(pieces)
    _, order = selection.group(positions, tree.leaves)
    terms = terms[order]
    starts, by_term = selection.group(terms, len(is_name))
    order = order[by_term]
    return _cross_sums(starts, positions[order], weights[order], is_name, tree.joins(), len(tree))[
        :-1
    ]


def as_cosines(sums: np.ndarray) -> np.ndarray:
    return sums / _UNIT**2


@kernel
def _cross_sums(
    starts: np.ndarray,
    positions: np.ndarray,
    weights: np.ndarray,
    is_name: np.ndarray,
    joining: np.ndarray,
    node_count: int,
) -> np.ndarray:
    """Walk each term's postings with a stack of the nodes whose right child is still open."""
    sums = np.zeros((node_count + 1, 2), np.int64)
    nodes = np.empty(joining.shape[1] + 1, np.int64)
    lefts = np.empty(len(nodes), np.int64)
    for term in range(len(starts) - 1):
        depth = 0
        for i in range(starts[term], starts[term + 1]):
            node = node_count
            if i + 1 < starts[term + 1]:
                level = np.int64(np.log2(np.float64(positions[i + 1] - positions[i])))
                node = max(
                    joining[level, positions[i]], joining[level, positions[i + 1] - (1 << level)]
                )
            total = np.int64(weights[i])
            while depth and nodes[depth - 1] <= node:
                depth -= 1
                sums[nodes[depth], np.int64(is_name[term])] += lefts[depth] * total
                total += lefts[depth]
            if node < node_count:
                nodes[depth], lefts[depth] = node, total
                depth += 1
    return sums
