"""Building both levels' profiles, broadcasting them, and scoring every article by equation (16)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commonality_spark.clustering.auto.profiles import build_profiles
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.clustering.auto.story_partitions import Layout, StoryBlock, by_story
from commonality_spark.clustering.by_term import ArticleBlock
from commonality_spark.core import ragged, selection
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.core.placer import rank
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities_to_each
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

SHORTLIST = 6


@dataclass(frozen=True)
class ScoredLevel:
    seed: np.ndarray  # by article, or NO_CLUSTER
    profiles: Profiles
    calendar: Calendar
    ranked: Scores  # each article's shortlist, its seed first; empty unless it is counted

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.seed[self.seed != NO_CLUSTER])

    @cached_property
    def typical(self) -> np.ndarray:
        """Each seed's mean similarity to its own profile."""
        members = np.flatnonzero(self.seed != NO_CLUSTER)
        own = self.ranked.similarity[self.ranked.starts[members]]
        return np.bincount(self.seed[members], own) / self.sizes


def score_seeds(
    engine: Engine, index: Index, preparation: Preparation, seeds: Seeds, margins: tuple[int, int]
) -> list[ScoredLevel]:
    """The clusters and the stories. `margins` has each level's, as `Calendar.of` takes it."""
    with engine.scope():
        return _scored(engine, index, preparation, seeds, margins)


def _scored(
    engine: Engine, index: Index, preparation: Preparation, seeds: Seeds, margins: tuple[int, int]
) -> list[ScoredLevel]:
    levels = [seeds.cluster, seeds.story]
    with engine.stage("profiles"):
        count = index.blocks.targets_for(index.size)
        layout = Layout.of(levels, index.days, count)
        shared = engine.share(layout)
        sets = index.blocks.map(
            _counted_sets, engine.share(preparation), engine.share(seeds.counted)
        )
        stories = by_story(sets, shared, count)
        both = build_profiles(stories, layout, shared, index.vocabulary.articles)
        profiles = [both.of_clusters(layout.level == level) for level in range(len(levels))]
    with engine.stage("score"):
        days = np.where(seeds.counted, index.days, NO_DAY)
        calendars = [
            Calendar.of(seed, days, each.count, margin)
            for seed, each, margin in zip(levels, profiles, margins, strict=True)
        ]
        with (
            engine.share(list(map(ProfileIndex.of, profiles))) as indexes,
            engine.share(list(zip(levels, calendars, strict=True))) as ranking,
            engine.share(days) as shared_days,
        ):
            blocks = stories.map(_shortlists, shared, indexes, ranking, shared_days).collect()
        ranked = [_in_order(parts, len(index)) for parts in zip(*blocks, strict=True)]
    return list(map(ScoredLevel, levels, profiles, calendars, ranked))


def _counted_sets(
    block: IndexedBlock, preparation: Preparation, counted: np.ndarray
) -> ArticleBlock:
    block = block.take(np.flatnonzero(counted[block.numbers]))
    return block.numbers, preparation.sets(block.sentences, block.hashes)


def _shortlists(
    block: StoryBlock,
    layout: Layout,
    indexes: list[ProfileIndex],
    ranking: list[tuple[np.ndarray, Calendar]],
    days: np.ndarray,
) -> list[tuple[np.ndarray, ...]]:
    numbers, sets = block.own(layout)
    shortlists: list[tuple[np.ndarray, ...]] = []
    for scores, (seed, calendar) in zip(similarities_to_each(sets, indexes), ranking, strict=True):
        best = rank(scores, SHORTLIST, calendar, days[numbers], seed[numbers])
        shortlists.append((numbers[ragged.owners(best.starts)], best.cluster, best.similarity))
    return shortlists


def _in_order(parts: tuple[tuple[np.ndarray, ...], ...], article_count: int) -> Scores:
    article, cluster, similarity = selection.joined(parts)
    starts, order = selection.group(article, article_count)
    return Scores(starts, cluster[order], similarity[order])
