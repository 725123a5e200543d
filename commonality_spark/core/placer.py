"""Deciding where articles belong. A run's last step and `assign` share it, so they agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.placement import (
    NO_CLUSTER,
    NO_TERMS,
    NO_TEXT,
    ONE_OFF,
    PLACED,
    Placement,
)
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities


@dataclass(frozen=True)
class Placer:
    """Everything needed to place an article, as numbers, flat arrays and dataclasses of them."""

    preparation: Preparation
    profiles: Profiles
    floor: np.ndarray  # a cluster: an article joins its best cluster above this similarity
    member_floor: np.ndarray  # a cluster: the overlapping view lists it from this similarity
    linear: bool = False

    @cached_property
    def index(self) -> ProfileIndex:
        return ProfileIndex.of(self.profiles)

    def scores(self, sets: Sentences) -> Scores:
        return similarities(sets, self.index, sets.diagonal_norms() if self.linear else None)

    def place(self, sentences: Sentences, hashes: np.ndarray, days: np.ndarray) -> Placement:
        sets = self.preparation.sets(sentences, hashes)
        scores = self.scores(sets)
        article = ragged.owners(scores.starts)
        order = np.lexsort((scores.cluster, -scores.similarity, article))
        candidate, similarity = scores.cluster[order], scores.similarity[order]
        scored = np.diff(scores.starts) > 0
        best = scores.starts[:-1][scored]
        cluster, score = np.full(len(sets), NO_CLUSTER, np.int32), np.zeros(len(sets))
        joins = similarity[best] > self.floor[candidate[best]]
        cluster[scored], score[scored] = (
            np.where(joins, candidate[best], NO_CLUSTER),
            similarity[best],
        )
        reason = np.select(
            [
                cluster != NO_CLUSTER,
                np.diff(sentences.article_starts) == 0,
                np.diff(sets.article_starts) == 0,
            ],
            [PLACED, NO_TEXT, NO_TERMS],
            ONE_OFF,
        )
        listed = similarity >= self.member_floor[candidate]
        starts = ragged.starts_of(ragged.sums(scores.starts, listed))
        return Placement(
            cluster, score, reason.astype(np.int8), starts, candidate[listed], similarity[listed]
        )
