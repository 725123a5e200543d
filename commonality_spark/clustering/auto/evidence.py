"""What is known about each node of the tree, as a candidate event."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto import cohesion, definition
from commonality_spark.clustering.auto.neighbours import Edges, days_apart
from commonality_spark.clustering.auto.originals import Originals
from commonality_spark.clustering.auto.term_partitions import Piece
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

FRESH_DAYS = 10.0
SAMPLED_PAIRS = 8  # a node, to estimate its spread
# Nothing singles out a group that is the whole archive. So that a close-knit one can still be an
# event, this many unrelated articles, times its cohesion, are imagined beside it.
UNSEEN = 8.0


@dataclass(frozen=True)
class Evidence:
    """One value a node."""

    size: np.ndarray
    definition: np.ndarray  # how nearly its best terms and pairs single it out, from 0 to 1
    cohesion: np.ndarray  # the mean cosine between its articles
    name_cohesion: np.ndarray  # the part of that which comes from names
    name_weight: np.ndarray  # the mean part of an article's own squared length that is names
    outside: np.ndarray  # the mean cosine between its articles and its sibling's
    staleness: np.ndarray  # how alike its neighbouring articles are although far apart in time
    spread: np.ndarray  # how far apart in time any two of its articles are, from 0 to 1


def gather_evidence(
    engine: Engine,
    originals: Originals,
    partitions: Blocks[list[Piece]],
    tree: Tree,
    edges: Edges,
    days: np.ndarray,
) -> Evidence:
    size = tree.size.astype(np.float64)
    pairs = np.maximum(size * (size - 1) / 2, 1)
    with engine.share(tree) as shared:
        weights = originals.vectors.exchange(cohesion.split_weights, len(partitions), shared)
        sums = weights.map(cohesion.cross_sums, shared, originals.is_name).reduce(np.add)
        weights.release()
        words, names = cohesion.as_cosines(sums).T
        mean_cosine = tree.totals(words + names) / pairs
        peers = np.maximum(tree.totals(originals.peers) / size, size)
        with engine.share((peers + UNSEEN * mean_cosine).astype(np.float32)) as background:
            fits = partitions.map(definition.best_fits, shared, background)
            best = fits.reduce(definition.merge_fits)
    pairs_outside = np.maximum(size * (size[tree.parent] - size), 1)
    return Evidence(
        size=size,
        definition=np.concatenate([np.zeros(tree.leaves), best.mean(axis=1) / definition.UNIT]),
        cohesion=np.maximum(mean_cosine, 1e-9),
        name_cohesion=tree.totals(names) / pairs,
        name_weight=tree.totals(originals.name_weight) / size,
        outside=(tree.parent != NO_NODE) * (words + names)[tree.parent] / pairs_outside,
        staleness=_staleness(tree, edges),
        spread=_spread(tree, days),
    )


def _staleness(tree: Tree, edges: Edges) -> np.ndarray:
    """A story moves on, so its closest articles are close in time; a daily report's are not."""
    stale = edges.cosine * _remoteness(edges.days_apart)
    if not stale.any():
        return np.zeros(len(tree))
    node = tree.joining(edges.source, edges.target)
    total = tree.totals(np.bincount(node, edges.cosine))
    return tree.totals(np.bincount(node, edges.cosine * stale)) / np.maximum(total, 1e-9)


def _spread(tree: Tree, days: np.ndarray) -> np.ndarray:
    by_position = days[tree.order]
    start, size = tree.start[tree.leaves :], tree.size[tree.leaves :]
    spread = np.zeros(len(tree))
    for pair in range(SAMPLED_PAIRS):
        one = size * pair // SAMPLED_PAIRS
        other = (one + 1 + (size - 1) * (3 * pair % SAMPLED_PAIRS) // SAMPLED_PAIRS) % size
        apart = days_apart(by_position[start + one], by_position[start + other])
        spread[tree.leaves :] += _remoteness(apart) / SAMPLED_PAIRS
    return spread


def _remoteness(days: np.ndarray) -> np.ndarray:
    return -np.expm1(-days / np.float32(FRESH_DAYS))
