"""Building every group's profile of specific terms and pairs.

A group's own partition gives U and Q, and names the candidates. Those are broadcast, and a map and
a reduce give their U⁰, so no pair is ever shuffled.
"""

from dataclasses import replace

import numpy as np

from commonality_spark.clustering.auto.candidates import (
    Quota,
    candidates,
    heaviest,
    specific_weights,
)
from commonality_spark.clustering.auto.story_partitions import Layout, StoryBlock
from commonality_spark.core import selection
from commonality_spark.core.matching import Features, holders
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.tally import joined
from commonality_spark.engine.blocks import Blocks, Shared

ENTRIES_AN_ARTICLE, MOST_ENTRIES = 25, 400  # of a profile
CANDIDATES_AN_ARTICLE, MOST_CANDIDATES = 50, 5000


def build_profiles(
    blocks: Blocks[StoryBlock], layout: Layout, shared: Shared[Layout], term_articles: np.ndarray
) -> Profiles:
    """Of all the layout's groups. `term_articles` is about how many articles hold each term."""
    engine, article_count = blocks.engine, len(layout.article_partition)
    lengths = np.minimum(ENTRIES_AN_ARTICLE * layout.sizes, MOST_ENTRIES)
    wanted = np.minimum(CANDIDATES_AN_ARTICLE * layout.sizes, MOST_CANDIDATES)
    with engine.share(Quota(wanted, term_articles, article_count)) as quota:
        entries = joined(blocks.map(candidates, shared, quota).collect(), len(lengths))
    if len(entries.first) == 0:
        return entries
    starts, order = selection.group(entries.first, len(term_articles))
    with engine.share(Features(starts, entries.second[order])) as features:
        entries.everywhere[order] = blocks.map(_holders, shared, features).reduce(np.add)
    np.minimum(entries.members, entries.everywhere, out=entries.members)  # a sample's may be over
    weights = specific_weights(entries)
    kept = np.flatnonzero(heaviest(entries, weights, lengths))
    return replace(entries, weight=weights).take(kept).sorted()


def _holders(block: StoryBlock, layout: Layout, features: Features) -> np.ndarray:
    return holders(block.own(layout)[1], features)
