"""Deciding where articles belong. A run's last step and `assign` share it, so they agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import (
    NO_CLUSTER,
    NO_DAY,
    NO_TERMS,
    NO_TEXT,
    ONE_OFF,
    PLACED,
    Placement,
)
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import UNLIMITED, Sentences
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities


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
    nested: bool = (
        False  # the overlapping view lists exactly the placed articles, best cluster first
    )

    @cached_property
    def index(self) -> ProfileIndex:
        return ProfileIndex.of(self.profiles)

    def scores(self, sets: Sentences, index: ProfileIndex | None = None) -> Scores:
        norms = sets.diagonal_norms() if self.linear else None
        return similarities(sets, index or self.index, norms)

    def place(self, sentences: Sentences, hashes: np.ndarray, days: np.ndarray) -> Placement:
        sets = self.preparation.sets(sentences, hashes)
        ranked = rank(self.scores(sets), self.shortlist, self.calendar, days)
        return self.decide(ranked, reasons_if_unplaced(sentences))

    def decide(self, ranked: Scores, reasons: np.ndarray) -> Placement:
        cluster, score = best_clusters(ranked, self.floor)
        listed = ranked.similarity >= self.member_floor[ranked.cluster]
        if self.nested:
            best = cluster[ragged.owners(ranked.starts)]
            listed = (listed | (ranked.cluster == best)) & (best != NO_CLUSTER)
        members = ranked.keep(listed)
        reasons = np.where(cluster == NO_CLUSTER, reasons, PLACED).astype(np.int8)
        return Placement(
            cluster, score, reasons, members.starts, members.cluster, members.similarity
        )


def reasons_if_unplaced(sentences: Sentences) -> np.ndarray:
    empty = [np.diff(sentences.article_starts) == 0, np.diff(sentences.article_term_starts) == 0]
    return np.select(empty, [NO_TEXT, NO_TERMS], ONE_OFF).astype(np.int8)


def rank(scores: Scores, shortlist: int, calendar: Calendar | None, days: np.ndarray) -> Scores:
    """Each article's clusters, best first: by similarity, times the calendar's affinity."""
    if calendar is not None and (calendar.only_day != NO_DAY).any():
        scores = scores.keep(
            calendar.admits(scores.cluster, np.repeat(days, np.diff(scores.starts)))
        )
    if shortlist != UNLIMITED:
        scores = scores.keep(
            selection.largest(scores.starts, scores.similarity, scores.cluster, shortlist)
        )
    article = ragged.owners(scores.starts)
    merit = scores.similarity
    if calendar is not None:
        merit = merit * calendar.affinity(scores.cluster, days[article])
    order = np.lexsort((scores.cluster, -merit, article))
    return Scores(scores.starts, scores.cluster[order], scores.similarity[order])


def best_clusters(ranked: Scores, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each article's first cluster if it is above that one's floor, and its similarity to it."""
    scored = np.diff(ranked.starts) > 0
    best = ranked.starts[:-1][scored]
    cluster, score = np.full(len(scored), NO_CLUSTER, np.int32), np.zeros(len(scored))
    joins = ranked.similarity[best] > floor[ranked.cluster[best]]
    cluster[scored] = np.where(joins, ranked.cluster[best], NO_CLUSTER)
    score[scored] = ranked.similarity[best]
    return cluster, score
