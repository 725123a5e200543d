"""The similarity of articles to a batch of profiles: equation (16), and (15) on the diagonal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.cooccurrence import postings, squared_norms
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences


@dataclass(frozen=True)
class ProfileIndex:
    """Profiles as scoring needs them: by first term, weights doubled for pairs and normalised."""

    count: int
    term_starts: np.ndarray  # int64, into the entries
    second: np.ndarray
    cluster: np.ndarray
    weight: np.ndarray

    @staticmethod
    def of(profiles: Profiles) -> "ProfileIndex":
        copies = np.where(profiles.first == profiles.second, 1.0, 2.0)
        weight = copies * profiles.weight / profiles.norms()[profiles.cluster]
        return ProfileIndex(
            profiles.count,
            ragged.starts_of(np.bincount(profiles.first)),
            profiles.second,
            profiles.cluster,
            weight.astype(profiles.weight.dtype),
        )


@dataclass(frozen=True)
class Scores:
    """Article a's non-zero similarities are items `starts[a] : starts[a + 1]`, in no order."""

    starts: np.ndarray  # int64
    cluster: np.ndarray  # int32
    similarity: np.ndarray  # float64

    def keep(self, items: np.ndarray) -> "Scores":
        """Only the items that a mask marks."""
        kept = np.flatnonzero(items)
        return Scores(kept.searchsorted(self.starts), self.cluster[kept], self.similarity[kept])


def similarities(sets: Sentences, index: ProfileIndex, norms: np.ndarray | None = None) -> Scores:
    return similarities_to_each(sets, [index], norms)[0]


def similarities_to_each(
    sets: Sentences, indexes: Sequence[ProfileIndex], norms: np.ndarray | None = None
) -> list[Scores]:
    """In one pass, score every article of `sets` (see `Sentences.as_sets`).

    `norms` is each article's ‖S‖, or the norm of its diagonal for the linear model. Giving it
    saves visiting the terms that start no entry of any profile.
    """
    term_count = 1 + sets.terms.max(initial=0)
    for index in indexes:
        term_count = max(term_count, index.second.max(initial=0) + 1, len(index.term_starts) - 1)
    firsts = None
    if norms is not None:
        firsts = np.zeros(term_count, bool)
        for index in indexes:
            firsts[: len(index.term_starts) - 1] |= np.diff(index.term_starts) > 0
    squares = np.zeros(len(sets), np.int64)
    entries_of = np.full((len(indexes), term_count), -1, np.int32)
    hits = [[np.empty((0, 4), np.int32)] for _ in indexes]
    for run in postings(sets, firsts):
        if norms is None:
            squares += squared_norms(run, len(sets))
        features = run.first, run.second, run.starts, run.articles, run.counts
        for index, entry_of, found in zip(indexes, entries_of, hits, strict=True):
            found.append(_hits(*features, index.term_starts, index.second, entry_of))
    norms = np.sqrt(squares) if norms is None else norms
    return [
        Scores(*_totals(np.concatenate(found), index.cluster, index.weight, index.count, norms))
        for index, found in zip(indexes, hits, strict=True)
    ]


@kernel
def _hits(
    first: np.ndarray,
    second: np.ndarray,
    starts: np.ndarray,
    articles: np.ndarray,
    counts: np.ndarray,
    term_starts: np.ndarray,
    entry_second: np.ndarray,
    entry_of: np.ndarray,
) -> np.ndarray:
    """Rows of (article, S, first entry, end entry) for the features that some profile holds."""
    hits = np.empty((len(articles), 4), np.int32)
    size = low = high = 0
    for feature in range(len(first)):
        term = first[feature]
        if term >= len(term_starts) - 1:
            break
        if feature == 0 or term != first[feature - 1]:
            low, high = term_starts[term], term_starts[term + 1]
            for entry in range(high - 1, low - 1, -1):
                entry_of[entry_second[entry]] = entry
        entry = end = entry_of[second[feature]]
        if entry < low:  # left by an earlier term, or never set
            continue
        while end < high and entry_second[end] == second[feature]:
            end += 1
        for i in range(starts[feature], starts[feature + 1]):
            hits[size, 0], hits[size, 1] = articles[i], counts[i]
            hits[size, 2], hits[size, 3] = entry, end
            size += 1
    return hits[:size].copy()


@kernel
def _totals(
    hits: np.ndarray, cluster: np.ndarray, weight: np.ndarray, count: int, norms: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sum each article's hits by cluster, in fixed point so that their order cannot matter."""
    scale = 2.0**40
    hit_starts = np.zeros(len(norms) + 1, np.int64)
    reach = np.zeros(len(norms), np.int64)
    for hit in range(len(hits)):
        hit_starts[hits[hit, 0] + 1] += 1
        reach[hits[hit, 0]] += hits[hit, 3] - hits[hit, 2]
    hit_starts = np.cumsum(hit_starts)
    free = hit_starts[:-1].copy()
    by_article = np.empty((len(hits), 3), np.int32)
    for hit in range(len(hits)):
        for column in range(3):
            by_article[free[hits[hit, 0]], column] = hits[hit, column + 1]
        free[hits[hit, 0]] += 1

    starts = np.zeros(len(norms) + 1, np.int64)
    clusters = np.empty(np.minimum(reach, count).sum() + 1, np.int32)
    values = np.empty(len(clusters), np.float64)
    totals = np.zeros(count, np.int64)
    size = 0
    for article in range(len(norms)):
        for hit in range(hit_starts[article], hit_starts[article + 1]):
            factor = by_article[hit, 0] * scale / norms[article]
            for entry in range(by_article[hit, 1], by_article[hit, 2]):
                clusters[size] = cluster[entry]
                size += totals[cluster[entry]] == 0
                totals[cluster[entry]] += np.int64(factor * weight[entry]) + 1
        for i in range(starts[article], size):
            values[i] = totals[clusters[i]] / scale
            totals[clusters[i]] = 0
        starts[article + 1] = size
    return starts, clusters[:size], values[:size]
