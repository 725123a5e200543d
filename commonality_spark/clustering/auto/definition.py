"""How nearly each node of the tree is defined by a few terms or pairs."""

import numpy as np

from commonality_spark.clustering.auto.term_partitions import Piece, shared_postings
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core.compiled import kernel

BEST = 3  # features kept a node
DOUBT = 3.0  # two articles share some pair by chance, so small counts are discounted
LEAST_FIT = 0.2
UNIT = (1 << 16) - 1


def best_fits(pieces: list[Piece], tree: Tree, background: np.ndarray) -> np.ndarray:
    """For each merged node, the best fits of its features, falling, as fractions of UNIT.

    A fit is Cohen's kappa between being in the node and holding the feature:
    2(U - E) / (n + U⁰ - 2E + DOUBT), where E = n·U⁰/N is what chance gives. N is `background`.
    """
    nodes = np.stack([tree.parent, tree.start, tree.size, background.view(np.int32)], axis=1)
    nodes = nodes[tree.leaves :]
    nodes[:, 0] -= np.where(nodes[:, 0] == NO_NODE, 0, tree.leaves)
    above = tree.parent[tree.order]
    above -= np.where(above == NO_NODE, 0, tree.leaves).astype(np.int32)
    fits = np.zeros((len(nodes), BEST), np.uint16)
    for run in shared_postings(pieces, tree.leaves):
        _offer(run.starts, run.articles, above, nodes, fits, DOUBT, LEAST_FIT)
    return fits


def merge_fits(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.sort(np.maximum(one, other[:, ::-1]), axis=1)[:, ::-1]


@kernel
def _offer(
    starts: np.ndarray,
    positions: np.ndarray,
    above: np.ndarray,
    nodes: np.ndarray,
    fits: np.ndarray,
    doubt: float,
    least: float,
) -> None:
    """Each posting climbs through the nodes in which it is the feature's leftmost.

    `nodes` has rows of (parent, start, size), and `above` is each position's parent.
    """
    for feature in range(len(starts) - 1):
        low, high = starts[feature], starts[feature + 1]
        slack = high - low + doubt
        # A node holding postings i to j fits at most 2(j - i + 1) / (span + slack). `promise` is
        # the best j's part of that inequality, which spares scattered postings the climb.
        promise = -np.inf
        for i in range(high - 2, low - 1, -1):
            promise = max(promise, 2 * (i + 1) / least - positions[i + 1])
            if promise - 2 * (i - 1) / least + positions[i] - 1 < slack:
                continue
            before = positions[i - 1] if i > low else -1
            node, end = above[positions[i]], i + 1
            while node != NO_NODE and nodes[node, 1] > before:
                size = nodes[node, 2]
                if 2 * (high - i) < least * (size + slack):
                    break
                while end < high and positions[end] < nodes[node, 1] + size:
                    end += 1
                chance = size * min((high - low) / np.int32(nodes[node, 3]).view(np.float32), 1.0)
                fit = 2 * (end - i - chance) / (size + slack - 2 * chance)
                if end - i > 1 and fit >= least and np.uint16(fit * UNIT) > fits[node, -1]:
                    slot = fits.shape[1] - 1
                    while slot > 0 and fits[node, slot - 1] < fit * UNIT:
                        fits[node, slot] = fits[node, slot - 1]
                        slot -= 1
                    fits[node, slot] = np.uint16(fit * UNIT)
                node = nodes[node, 0]
