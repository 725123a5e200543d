"""The articles that a run has placed, so that the same article is never placed differently."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.placement import UNDECIDED
from commonality_spark.core.sentences import Sentences


@dataclass(frozen=True)
class KnownArticles:
    fingerprint: np.ndarray  # uint64, sorted
    cluster: np.ndarray  # int32, or NO_CLUSTER
    story: np.ndarray

    @staticmethod
    def of(fingerprints: np.ndarray, cluster: np.ndarray, story: np.ndarray) -> "KnownArticles":
        distinct, first = np.unique(fingerprints, return_index=True)
        return KnownArticles(distinct, cluster[first], story[first])

    def find(self, fingerprints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cluster and the story of each, or UNDECIDED."""
        if len(self.fingerprint) == 0:
            undecided = np.full(len(fingerprints), UNDECIDED, np.int32)
            return undecided, undecided
        row = np.minimum(self.fingerprint.searchsorted(fingerprints), len(self.fingerprint) - 1)
        found = self.fingerprint[row] == fingerprints
        cluster, story = np.where(found, [self.cluster[row], self.story[row]], UNDECIDED)
        return cluster, story


def fingerprints_of(sentences: Sentences, hashes: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Of each article's sentences and its day. `hashes` is from `sentence_hashes`."""
    return (ragged.sums(sentences.article_starts, hashes.view(np.int64)) + days).view(np.uint64)
