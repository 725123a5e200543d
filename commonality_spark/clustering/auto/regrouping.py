"""A clustering with other groups than the method found, such as those that earlier runs settled."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.auto.membership import NEWCOMER, OVERLAP, RECRUIT, parents_of
from commonality_spark.clustering.auto.method import STORY_MARGIN_DAYS, cluster_margin
from commonality_spark.clustering.auto.scoring import ScoredLevel, score_seeds
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.clustering.placing import place_given
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.core.placer import Stories
from commonality_spark.core.profiles import Profiles
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index

SAME_PROFILE = 0.9  # of the articles of each, shared: a group then keeps a found group's profile
NEIGHBOURING_DAYS = 14  # the other profiles tell their groups from the articles this near


@dataclass(frozen=True)
class _Level:
    group: np.ndarray  # by article, or NO_CLUSTER
    source: np.ndarray  # by group: the found group whose profile it keeps, or NO_CLUSTER

    @staticmethod
    def of(group: np.ndarray, found: np.ndarray) -> "_Level":
        both = (group != NO_CLUSTER) & (found != NO_CLUSTER)
        cells = group[both].astype(np.int64) << 32 | found[both]
        cells, shared = np.unique(cells, return_counts=True)
        mine, theirs = cells >> 32, cells & 0xFFFFFFFF
        sizes = np.maximum(np.bincount(group + 1)[mine + 1], np.bincount(found + 1)[theirs + 1])
        source = np.full(group.max(initial=NO_CLUSTER) + 1, NO_CLUSTER)
        same = shared >= SAME_PROFILE * sizes
        source[mine[same]] = theirs[same]
        return _Level(group, source)

    @property
    def seed(self) -> np.ndarray:
        """By article: its group among those that need a profile."""
        needs = self.source == NO_CLUSTER
        return np.append(np.where(needs, np.cumsum(needs) - 1, NO_CLUSTER), NO_CLUSTER)[self.group]

    def profiles(self, found: Profiles, built: ScoredLevel | None) -> Profiles:
        number = np.full(found.count + 1, NO_CLUSTER, np.int32)
        number[self.source] = np.arange(len(self.source))
        kept = found.take(number[found.cluster] != NO_CLUSTER)
        parts = [replace(kept, count=len(self.source), cluster=number[kept.cluster])]
        if built:
            number = np.flatnonzero(self.source == NO_CLUSTER).astype(np.int32)
            parts.append(replace(built.profiles, cluster=number[built.profiles.cluster]))
        return Profiles.concatenate(parts).sorted()

    def floors(self, found: np.ndarray, built: ScoredLevel | None, share: float) -> np.ndarray:
        floors = np.append(found, 0.0)[self.source]
        if built:
            floors[self.source == NO_CLUSTER] = share * built.typical
        return floors


def regroup(
    engine: Engine,
    index: Index,
    found: Clustering,
    groups: tuple[np.ndarray, np.ndarray],
    granularity: float,
) -> Clustering:
    """`groups` is each article's cluster and story, numbered from 0 without gaps."""
    placer, upper = found.placer, found.placer.stories
    assert upper is not None
    cluster, story = groups
    events = _Level.of(cluster, found.placement.cluster)
    stories = _Level.of(story, found.placement.story)
    copied = found.duplicate_of
    goes_along = (cluster[copied] == cluster) & (story[copied] == story)
    copied = np.where(goes_along, copied, NO_ARTICLE).astype(np.int32)
    margin = cluster_margin(granularity)
    counted = _counted(cluster, copied)
    days = np.where(counted, index.days, NO_DAY)

    built: list[ScoredLevel | None] = [None, None]
    in_seed = (events.seed != NO_CLUSTER) | (stories.seed != NO_CLUSTER)
    if in_seed.any():
        steps = np.arange(-NEIGHBOURING_DAYS, NEIGHBOURING_DAYS + 1)
        counted &= np.isin(index.days, np.unique(index.days[in_seed])[:, None] + steps)
        seed = (np.where(counted, each.seed, NO_CLUSTER).astype("i4") for each in (events, stories))
        margins = margin, STORY_MARGIN_DAYS
        built[:] = score_seeds(engine, index, placer.preparation, Seeds(counted, *seed), margins)
    placer = replace(
        placer,
        profiles=events.profiles(placer.profiles, built[0]),
        floor=events.floors(placer.floor, built[0], NEWCOMER),
        member_floor=events.floors(placer.member_floor, built[0], OVERLAP),
        calendar=Calendar.of(cluster, days, len(events.source), margin),
        stories=Stories(
            parent=parents_of(cluster, story).astype(np.int32),
            profiles=stories.profiles(upper.profiles, built[1]),
            floor=stories.floors(upper.floor, built[1], RECRUIT),
            calendar=Calendar.of(story, days, len(stories.source), STORY_MARGIN_DAYS),
        ),
        known=None,
    )
    with engine.stage("place"):
        placement, fingerprints = place_given(engine, index, placer, groups)
    placement = placement.take(np.where(copied == NO_ARTICLE, np.arange(len(copied)), copied))
    known = KnownArticles.of(fingerprints, cluster, story)
    return Clustering(replace(placer, known=known), placement, copied)


def _counted(cluster: np.ndarray, copied: np.ndarray) -> np.ndarray:
    """The originals, and one copy in each cluster that has nothing else beside its original."""
    counted = copied == NO_ARTICLE
    lone = np.bincount(cluster + 1, counted)[cluster + 1] == 1
    copies = np.flatnonzero(~counted & lone & (cluster != NO_CLUSTER))
    counted[copies[np.unique(cluster[copies], return_index=True)[1]]] = True
    return counted
