"""Where articles belong, and why some belong nowhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged

NO_CLUSTER = -1
UNDECIDED = -2  # in place of a cluster: the similarities are to decide
NO_DAY = np.iinfo(np.int32).min  # days are counted from 1970-01-01
REASONS = ("", "no_text", "no_terms", "one_off")  # why an article has no cluster, by code
PLACED, NO_TEXT, NO_TERMS, ONE_OFF = range(len(REASONS))


@dataclass(frozen=True)
class Placement:
    """Where each of some articles belongs."""

    cluster: np.ndarray  # int32, NO_CLUSTER for none
    score: np.ndarray  # float64: the similarity to that cluster, or else to the nearest
    reason: np.ndarray  # int8, an index into REASONS
    # The overlapping view: article a's clusters, best first, are `starts[a] : starts[a + 1]`.
    member_starts: np.ndarray  # int64
    member_cluster: np.ndarray  # int32
    member_score: np.ndarray  # float64
    story: np.ndarray  # int32, NO_CLUSTER for none; its cluster's parent if it has a cluster
    story_score: np.ndarray  # float64: the similarity to that story, or else to the nearest
    nearest: np.ndarray  # int32: the cluster that the score of an unplaced article refers to

    def take(self, articles: np.ndarray) -> "Placement":
        starts, items = ragged.take(self.member_starts, articles)
        return Placement(
            cluster=self.cluster[articles],
            score=self.score[articles],
            reason=self.reason[articles],
            member_starts=starts,
            member_cluster=self.member_cluster[items],
            member_score=self.member_score[items],
            story=self.story[articles],
            story_score=self.story_score[articles],
            nearest=self.nearest[articles],
        )

    @staticmethod
    def concatenate(parts: Sequence["Placement"]) -> "Placement":
        return Placement(
            np.concatenate([part.cluster for part in parts]),
            np.concatenate([part.score for part in parts]),
            np.concatenate([part.reason for part in parts]),
            ragged.starts_of(np.concatenate([np.diff(part.member_starts) for part in parts])),
            np.concatenate([part.member_cluster for part in parts]),
            np.concatenate([part.member_score for part in parts]),
            np.concatenate([part.story for part in parts]),
            np.concatenate([part.story_score for part in parts]),
            np.concatenate([part.nearest for part in parts]),
        )
