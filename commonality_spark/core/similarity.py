"""The similarity of articles to a batch of profiles: equation (16), and (15) on the diagonal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.matching import Features, matches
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
    wanted = [Features(index.term_starts, index.second) for index in indexes]
    found, own_norms = matches(sets, wanted, with_norms=norms is None)
    norms, scores = own_norms if norms is None else norms, []
    starts, order = selection.group(found.article, len(sets))
    for index in indexes:
        entries = _entries(found.first, found.second, index.term_starts, index.second)
        hits = entries.take(order, axis=0), found.count[order]
        scores.append(
            Scores(*_totals(starts, *hits, index.cluster, index.weight, index.count, norms))
        )
    return scores


@kernel
def _entries(
    first: np.ndarray, second: np.ndarray, term_starts: np.ndarray, entry_second: np.ndarray
) -> np.ndarray:
    """The first and the end entry of each match's feature, which are equal if it has none."""
    entries = np.zeros((len(first), 2), np.int32)
    of_second = np.zeros((second.max() + 1 if len(second) else 0, 2), np.int32)
    low = 0
    for match, term in enumerate(first):
        if term >= len(term_starts) - 1:
            break
        if match == 0 or term != first[match - 1]:
            low = term_starts[term]
            for entry in range(low, term_starts[term + 1]):
                partner = entry_second[entry]
                if partner < len(of_second):
                    if of_second[partner, 1] <= low:  # left by an earlier term, or never set
                        of_second[partner, 0] = entry
                    of_second[partner, 1] = entry + 1
        is_held = of_second[second[match], 1] > low
        entries[match, 0] = of_second[second[match], 0] * is_held
        entries[match, 1] = of_second[second[match], 1] * is_held
    return entries


@kernel
def _totals(
    hit_starts: np.ndarray,
    entries: np.ndarray,
    counts: np.ndarray,
    cluster: np.ndarray,
    weight: np.ndarray,
    count: int,
    norms: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sum each article's hits by cluster, in fixed point so that their order cannot matter."""
    scale = 2.0**40
    most = 1
    for article in range(len(norms)):
        reach = 0
        for hit in range(hit_starts[article], hit_starts[article + 1]):
            reach += entries[hit, 1] - entries[hit, 0]
        most += min(reach, count)
    starts = np.zeros(len(norms) + 1, np.int64)
    clusters = np.empty(most, np.int32)
    values = np.empty(len(clusters), np.float64)
    totals = np.zeros(count, np.int64)
    size = 0
    for article in range(len(norms)):
        for hit in range(hit_starts[article], hit_starts[article + 1]):
            factor = counts[hit] * scale / norms[article]
            for entry in range(entries[hit, 0], entries[hit, 1]):
                clusters[size] = cluster[entry]
                size += totals[cluster[entry]] == 0
                totals[cluster[entry]] += np.int64(factor * weight[entry]) + 1
        for i in range(starts[article], size):
            values[i] = totals[clusters[i]] / scale
            totals[clusters[i]] = 0
        starts[article + 1] = size
    return starts, clusters[:size], values[:size]
