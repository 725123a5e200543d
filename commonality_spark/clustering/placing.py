"""The last step of every method: broadcast the placer, and place all articles."""

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.known_articles import fingerprints_of
from commonality_spark.core.placement import Placement
from commonality_spark.core.placer import Placer
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock


def place_all(engine: Engine, index: Index, placer: Placer) -> Placement:
    """In the order of the articles' numbers."""
    with engine.share(placer) as shared, engine.share(index.days) as days:
        numbers, parts = zip(*index.blocks.map(_place, shared, days).collect(), strict=True)
    return Placement.concatenate(parts).take(np.argsort(np.concatenate(numbers)))


def place_given(
    engine: Engine, index: Index, placer: Placer, groups: tuple[np.ndarray, np.ndarray]
) -> tuple[Placement, np.ndarray]:
    """Likewise, in the given clusters and stories; and each article's fingerprint."""
    with engine.share(placer) as shared, engine.share((index.days, *groups)) as given:
        blocks = index.blocks.map(_place_given, shared, given).collect()
    numbers, parts, fingerprints = zip(*blocks, strict=True)
    order = np.argsort(np.concatenate(numbers))
    return Placement.concatenate(parts).take(order), np.concatenate(fingerprints)[order]


def flat_clustering(engine: Engine, index: Index, placer: Placer) -> Clustering:
    """With no copies marked, and each cluster a story of its own."""
    with engine.stage("place"):
        placement = place_all(engine, index, placer)
    no_copies = np.full(len(index), NO_ARTICLE, np.int32)
    return Clustering(placer, placement, no_copies)


def _place(block: IndexedBlock, placer: Placer, days: np.ndarray) -> tuple[np.ndarray, Placement]:
    return block.numbers, placer.place(block.sentences, block.hashes, days[block.numbers])


def _place_given(
    block: IndexedBlock, placer: Placer, given: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, Placement, np.ndarray]:
    days, cluster, story = (column[block.numbers] for column in given)
    placement = placer.place(block.sentences, block.hashes, days, (cluster, story))
    return block.numbers, placement, fingerprints_of(block.sentences, block.hashes, days)
