"""The default method's steps, in order."""

import numpy as np

from commonality_spark.clustering.auto.fitted import shipped_scores
from commonality_spark.clustering.auto.hierarchy import Hierarchy, build_hierarchy
from commonality_spark.clustering.auto.membership import Profiled, assign_members, score_all
from commonality_spark.clustering.auto.originals import Originals, prepare_originals
from commonality_spark.clustering.auto.profiles import build_profiles
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.clustering.auto.term_partitions import by_term
from commonality_spark.clustering.by_term import ArticleBlock
from commonality_spark.clustering.result import Clustering
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.preparation import Preparation
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock
from commonality_spark.settings.auto import AutoSettings

# How long before its first article and after its last a group may take another.
EVENT_MARGIN_DAYS, STORY_MARGIN_DAYS = 3, 60


def cluster_auto(engine: Engine, index: Index, settings: AutoSettings) -> Clustering:
    originals = prepare_originals(engine, index)
    hierarchy = build_hierarchy(engine, originals.items, shipped_scores(), settings.granularity)
    return grow(engine, index, originals, hierarchy, settings.granularity)


def grow(
    engine: Engine, index: Index, originals: Originals, hierarchy: Hierarchy, granularity: float
) -> Clustering:
    """Give each group of the hierarchy a profile, and place every article by them."""
    seeds = Seeds.of(hierarchy, originals.item, originals.duplicate_of)
    with engine.stage("profiles"):
        shared = engine.share(originals.preparation), engine.share(seeds.counted)
        sets = index.blocks.map(_counted_sets, *shared).keep()
        partitions = by_term(engine, sets, len(index.vocabulary))
        clusters, stories = build_profiles(
            engine, partitions, [seeds.cluster, seeds.story], len(index.vocabulary)
        )
        partitions.release()
    with engine.stage("grow"):
        days = np.where(seeds.counted, index.days, NO_DAY)
        margin = round(np.interp(granularity, [-1, 0], [STORY_MARGIN_DAYS, EVENT_MARGIN_DAYS]))
        levels = [
            Profiled(seed, profiles, Calendar.of(seed, days, profiles.count, margin))
            for seed, profiles, margin in (
                (seeds.cluster, clusters, margin),
                (seeds.story, stories, STORY_MARGIN_DAYS),
            )
        ]
        shortlists = score_all(engine, sets, levels, index.days)
        sets.release()
        return assign_members(originals, seeds, levels, shortlists)


def _counted_sets(
    block: IndexedBlock, preparation: Preparation, counted: np.ndarray
) -> ArticleBlock:
    block = block.take(np.flatnonzero(counted[block.numbers]))
    return block.numbers, preparation.sets(block.sentences, block.hashes)
