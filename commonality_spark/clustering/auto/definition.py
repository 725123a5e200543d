"""How nearly each node of the tree is defined by a few terms or pairs."""

import numpy as np

from commonality_spark.clustering.auto.term_partitions import Piece, shared_postings
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core.compiled import kernel

BEST = 3  # features kept a node
DOUBT = 3.0  # any two articles share some pair by chance, so small counts are discounted
LEAST_FIT = 0.2
# A node is judged against this many articles on each side in leaf order: its look-alikes and a
# sample of the rest. Against all of them, the same event would fit worse the larger the archive.
HORIZON = 1250
UNIT = (1 << 16) - 1


def best_fits(pieces: list[Piece], tree: Tree, background: np.ndarray) -> np.ndarray:
    """For each merged node, the best fits of its features, falling, as fractions of UNIT.

    A fit is Cohen's kappa between being in the node and holding the feature:
    2(U - E) / (n + U⁰ - 2E + DOUBT), where E = n·U⁰/N is what chance gives. N is `background`.
    """
    merged_parent = np.where(tree.parent == NO_NODE, NO_NODE, tree.parent - tree.leaves)
    nodes = np.stack([merged_parent, tree.start, tree.size], axis=1)[tree.leaves :].astype(np.int32)
    in_sight = np.minimum(background, tree.size + 2 * HORIZON)[tree.leaves :].astype(np.float32)
    above = merged_parent[tree.order].astype(np.int32)
    fits = np.zeros((len(nodes), BEST), np.uint16)
    for run in shared_postings(pieces, tree.leaves):
        _offer(run.starts, run.articles, above, nodes, in_sight, fits, DOUBT, LEAST_FIT, HORIZON)
    return fits


def merge_fits(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.sort(np.maximum(one, other[:, ::-1]), axis=1)[:, ::-1]


@kernel
def _offer(
    starts: np.ndarray,
    positions: np.ndarray,
    above: np.ndarray,
    nodes: np.ndarray,
    in_sight: np.ndarray,
    fits: np.ndarray,
    doubt: float,
    least: float,
    horizon: int,
) -> None:
    """Each posting climbs through the nodes in which it is the feature's leftmost.

    `nodes` has rows of (parent, start, size), and `above` is each position's parent.
    """
    reach = 2 / least
    for feature in range(len(starts) - 1):
        low, high = starts[feature], starts[feature + 1]
        promise = -np.inf
        first, last = high - 1, high - 1  # the postings within the horizon of posting i
        for i in range(high - 2, low - 1, -1):
            # A node holding postings i to j fits at most 2(j - i + 1) / (their span + U⁰).
            # `promise` is the best j's side of that bound; it spares scattered postings the climb.
            promise = max(promise, reach * (i + 1) - positions[i + 1])
            allowed = promise - reach * (i - 1) + positions[i] - 1 - doubt
            if allowed < 2:
                continue
            while first > low and positions[first - 1] >= positions[i] - horizon:
                first -= 1
            while positions[last] > positions[i] + horizon:
                last -= 1
            if allowed < last - first + 1:
                continue
            before = positions[i - 1] if i > low else -1
            node, end, seen = above[positions[i]], i + 1, last + 1
            while node != NO_NODE and nodes[node, 1] > before:
                size, beyond = nodes[node, 2], nodes[node, 1] + nodes[node, 2]
                if reach * (high - i) < size + seen - first + doubt:
                    break
                while end < high and positions[end] < beyond:
                    end += 1
                while seen < high and positions[seen] < beyond + horizon:
                    seen += 1
                if end - i > 1:
                    chance = size * min((seen - first) / in_sight[node], 1.0)
                    fit = 2 * (end - i - chance) / (size + seen - first + doubt - 2 * chance)
                    if fit >= least and np.uint16(fit * UNIT) > fits[node, -1]:
                        slot = fits.shape[1] - 1
                        while slot > 0 and fits[node, slot - 1] < fit * UNIT:
                            fits[node, slot] = fits[node, slot - 1]
                            slot -= 1
                        fits[node, slot] = np.uint16(fit * UNIT)
                node = nodes[node, 0]
