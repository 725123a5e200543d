"""Deciding where articles belong. A run's last step and `assign` share it, so they agree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import (
    NO_CLUSTER,
    NO_DAY,
    NO_TERMS,
    NO_TEXT,
    ONE_OFF,
    PLACED,
    UNDECIDED,
    Placement,
)
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import UNLIMITED, Sentences
from commonality_spark.core.similarity import (
    ProfileIndex,
    Scores,
    similarities,
    similarities_to_each,
)


@dataclass(frozen=True)
class Stories:
    """The level above the clusters. An article that joins no cluster may still join a story."""

    parent: np.ndarray  # int32: each cluster's story
    profiles: Profiles
    floor: np.ndarray  # a story: an article with no cluster joins its best one above this
    calendar: Calendar | None = None

    @cached_property
    def index(self) -> ProfileIndex:
        return ProfileIndex.of(self.profiles)

    def decide(self, placement: Placement, ranked: Scores, given: np.ndarray) -> Placement:
        story = self.of_clusters(placement.cluster, given)
        story, score = best_clusters(with_first(ranked, ranked, story), self.floor, story)
        return replace(placement, story=story, story_score=score)

    def of_clusters(self, cluster: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """For each article, its cluster's story if it has one."""
        story = otherwise.copy()
        story[cluster >= 0] = self.parent[cluster[cluster >= 0]]
        return story


@dataclass(frozen=True)
class Placer:
    """Everything needed to place an article, as numbers, flat arrays and dataclasses of them."""

    preparation: Preparation
    profiles: Profiles
    floor: np.ndarray  # a cluster: an article joins its best cluster above this similarity
    member_floor: np.ndarray  # a cluster: the overlapping view lists it from this similarity
    linear: bool = False
    shortlist: int = UNLIMITED  # only so many of an article's most similar clusters are weighed
    calendar: Calendar | None = None
    nested: bool = False  # the overlapping view lists exactly the placed articles, best first
    stories: Stories | None = None  # without them, each cluster is a story of its own
    known: KnownArticles | None = None

    @cached_property
    def index(self) -> ProfileIndex:
        return ProfileIndex.of(self.profiles)

    @property
    def parent(self) -> np.ndarray:
        """Each cluster's story."""
        own = np.arange(self.profiles.count, dtype=np.int32)
        return self.stories.parent if self.stories else own

    @property
    def story_count(self) -> int:
        return (self.stories or self).profiles.count

    def scores(self, sets: Sentences, index: ProfileIndex | None = None) -> Scores:
        norms = sets.diagonal_norms() if self.linear else None
        return similarities(sets, index or self.index, norms)

    def place(
        self,
        sentences: Sentences,
        hashes: np.ndarray,
        days: np.ndarray,
        given: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> Placement:
        """`given` is each article's cluster and story, or UNDECIDED."""
        sets = self.preparation.sets(sentences, hashes)
        reasons = reasons_if_unplaced(self.preparation.own_text(sentences, hashes))
        undecided = np.full(len(sentences), UNDECIDED, np.int32)
        cluster, story = given or (undecided, undecided)
        if self.stories is None:
            ranked = rank(self.scores(sets), self.shortlist, self.calendar, days, cluster)
            return self.decide(ranked, reasons, cluster)
        to_clusters, to_stories = similarities_to_each(sets, [self.index, self.stories.index])
        ranked = rank(to_clusters, self.shortlist, self.calendar, days, cluster)
        placement = self.decide(ranked, reasons, cluster)
        story = self.stories.of_clusters(placement.cluster, story)
        ranked = rank(to_stories, self.shortlist, self.stories.calendar, days, story)
        return self.stories.decide(placement, ranked, story)

    def decide(self, ranked: Scores, reasons: np.ndarray, given: np.ndarray) -> Placement:
        """With each cluster for a story; `Stories.decide` then gives the real ones."""
        cluster, score = best_clusters(ranked, self.floor, given)
        listed = ranked.similarity >= self.member_floor[ranked.cluster]
        if self.nested:
            best = cluster[ragged.owners(ranked.starts)]
            listed = (listed | (ranked.cluster == best)) & (best != NO_CLUSTER)
        members = ranked.keep(listed)
        first = np.append(ranked.cluster, np.int32(NO_CLUSTER))[ranked.starts[:-1]]
        return Placement(
            cluster=cluster,
            score=score,
            reason=np.where(cluster == NO_CLUSTER, reasons, PLACED).astype(np.int8),
            member_starts=members.starts,
            member_cluster=members.cluster,
            member_score=members.similarity,
            story=cluster,
            story_score=score,
            nearest=np.where((cluster == NO_CLUSTER) & (score > 0), first, NO_CLUSTER),
        )


def reasons_if_unplaced(sentences: Sentences) -> np.ndarray:
    empty = [np.diff(sentences.article_starts) == 0, np.diff(sentences.article_term_starts) == 0]
    return np.select(empty, [NO_TEXT, NO_TERMS], ONE_OFF).astype(np.int8)


def rank(
    scores: Scores, shortlist: int, calendar: Calendar | None, days: np.ndarray, given: np.ndarray
) -> Scores:
    """Each article's clusters: a given one, then by similarity times the calendar's affinity."""
    listed = scores
    if calendar is not None and (calendar.last_day != NO_DAY).any():
        listed = listed.keep(calendar.admits(listed.cluster, days.repeat(np.diff(listed.starts))))
    if shortlist != UNLIMITED:
        best = selection.largest(listed.starts, listed.similarity, listed.cluster, shortlist)
        listed = listed.keep(best)
    article, merit = ragged.owners(listed.starts), listed.similarity
    if calendar is not None:
        merit = merit * calendar.affinity(listed.cluster, days[article])
    order = np.lexsort((listed.cluster, -merit, article))
    ranked = Scores(listed.starts, listed.cluster[order], listed.similarity[order])
    return with_first(ranked, scores, given)


def with_first(ranked: Scores, scores: Scores, given: np.ndarray) -> Scores:
    """`ranked`, with each article's given cluster at the front, as similar as `scores` has it."""
    has_one = given >= 0
    if not has_one.any():
        return ranked
    own = np.flatnonzero(scores.cluster == given.repeat(np.diff(scores.starts)))
    similarity = np.zeros(len(given))
    similarity[scores.starts.searchsorted(own, "right") - 1] = scores.similarity[own]
    others = ranked.keep(ranked.cluster != given.repeat(np.diff(ranked.starts)))
    fronts = others.starts[:-1][has_one]
    return Scores(
        others.starts + ragged.starts_of(has_one),
        np.insert(others.cluster, fronts, given[has_one]),
        np.insert(others.similarity, fronts, similarity[has_one]),
    )


def best_clusters(
    ranked: Scores, floor: np.ndarray, given: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each article's given cluster, else its first if above its floor; and the similarity."""
    scored = np.diff(ranked.starts) > 0
    best = ranked.starts[:-1][scored]
    cluster, score = np.full(len(scored), NO_CLUSTER, np.int32), np.zeros(len(scored))
    joins = ranked.similarity[best] > floor[ranked.cluster[best]]
    cluster[scored] = np.where(joins, ranked.cluster[best], NO_CLUSTER)
    score[scored] = ranked.similarity[best]
    return np.where(given == UNDECIDED, cluster, given), score
