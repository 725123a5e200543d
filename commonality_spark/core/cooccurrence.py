"""The co-occurrence matrices S of equation (1), turned on their side: articles by feature.

A feature is a pair of terms (first < second) or one term (first == second), the diagonal of S.
The matrices are regenerated from sentences in cache-sized runs, which beats storing them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.prefetch import prefetch
from commonality_spark.core.sentences import Sentences

ENTRIES_PER_RUN = 1 << 17
AHEAD = np.uint64(12)  # places; a term's sentences lie all over memory


@dataclass(frozen=True)
class Postings:
    """Feature f is in `articles[starts[f] : starts[f + 1]]`, in rising order, with S = `counts`.

    Features rise by `first`, and all those of one `first` are in the same run.
    """

    first: np.ndarray  # int32
    second: np.ndarray  # int32
    starts: np.ndarray  # int64
    articles: np.ndarray  # int32
    counts: np.ndarray  # int32


@dataclass(frozen=True)
class Places:
    """Where term t stands: `rows[starts[t] : starts[t + 1]]`, by rising article."""

    starts: np.ndarray  # int64
    rows: np.ndarray  # int32: (article, position, end of the sentence)
    entries: np.ndarray  # by term: how many terms there are from its places to those ends

    @staticmethod
    def of(sets: Sentences, firsts: np.ndarray) -> "Places":
        """Of the terms that a mask marks."""
        return Places(
            *_places_by_term(sets.article_starts, sets.sentence_starts, sets.terms, firsts)
        )

    def runs(self) -> Iterator[tuple[int, int, int]]:
        """The first term, the end term and the entries of each cache-sized run."""
        before = ragged.starts_of(self.entries)
        edges = np.flatnonzero(np.diff(before[:-1] // ENTRIES_PER_RUN, prepend=-1, append=-2))
        for low, high in pairwise(edges.tolist()):
            if size := before[high] - before[low]:
                yield low, high, size


def postings(
    sets: Sentences, firsts: np.ndarray | None = None, min_articles: int = 1
) -> Iterator[Postings]:
    """The features of `sets` (see `Sentences.as_sets`) that `min_articles` or more hold.

    `firsts`, a mask over all terms, keeps only the features whose first term it marks.
    """
    if len(sets.terms) == 0:
        return
    if firsts is None:
        firsts = np.ones(sets.terms.max() + 1, bool)
    places, scratch = Places.of(sets, firsts), np.zeros((len(firsts), 3), np.int32)
    for low, high, size in places.runs():
        yield Postings(
            *_run(places.starts, places.rows, sets.terms, low, high, size, min_articles, scratch)
        )


@kernel
def _places_by_term(
    article_starts: np.ndarray, starts: np.ndarray, terms: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each marked term, its places as rows of (article, position, end of the sentence)."""
    term_starts = np.zeros(len(firsts) + 1, np.int64)
    for term in terms:
        term_starts[term + 1] += firsts[term]
    term_starts = np.cumsum(term_starts)
    free = term_starts[:-1].copy()
    places = np.empty((term_starts[-1], 3), np.int32)
    entries = np.zeros(len(firsts), np.int64)
    for article in range(len(article_starts) - 1):
        for sentence in range(article_starts[article], article_starts[article + 1]):
            end = starts[sentence + 1]
            for position in range(starts[sentence], end):
                term = terms[position]
                if firsts[term]:
                    places[free[term], 0] = article
                    places[free[term], 1] = position
                    places[free[term], 2] = end
                    free[term] += 1
                    entries[term] += end - position
    return term_starts, places, entries


@kernel
def _run(
    term_starts: np.ndarray,
    places: np.ndarray,
    terms: np.ndarray,
    low: int,
    high: int,
    size: int,
    min_articles: int,
    scratch: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Count each term's partners, then fill their postings.

    A `scratch` row is a partner's (article count, last article + 1, next slot); it is left zero.
    Unsigned indexes spare Numba its check for negative ones.
    """
    first, second, articles, counts, partners = np.empty((5, size + 1), np.int32)
    starts = np.empty(size + 1, np.int64)
    features = starts[0] = 0
    for term in range(low, high):
        found = np.uint32(0)
        for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
            prefetch(terms, places[min(place + AHEAD, np.uint64(len(places) - 1)), 1])
            mark = places[place, 0] + 1
            for position in range(np.uint32(places[place, 1]), np.uint32(places[place, 2])):
                partner = np.uint32(terms[position])
                partners[found] = partner
                found += np.uint32(scratch[partner, 0] == 0)
                scratch[partner, 0] += scratch[partner, 1] != mark
                scratch[partner, 1] = mark
        before = features
        for i in range(found):
            partner = np.uint32(partners[i])
            held = scratch[partner, 0]
            kept = held >= min_articles
            first[features], second[features] = term, partner
            starts[features + 1] = starts[features] + held
            # A dropped partner stays on one spare slot, which saves the next loop a branch.
            scratch[partner, 0], scratch[partner, 1] = kept, 0
            scratch[partner, 2] = starts[features] - 1 if kept else size
            features += kept
        counts[starts[before] : starts[features]] = 0
        for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
            mark = places[place, 0] + 1
            for position in range(np.uint32(places[place, 1]), np.uint32(places[place, 2])):
                partner = np.uint32(terms[position])
                slot = scratch[partner, 2] + (scratch[partner, 1] != mark) * scratch[partner, 0]
                scratch[partner, 1], scratch[partner, 2] = mark, slot
                articles[np.uint32(slot)] = mark - 1
                counts[np.uint32(slot)] += 1
        for i in range(found):
            partner = np.uint32(partners[i])
            scratch[partner, 0] = scratch[partner, 1] = 0
    used = starts[features]
    return (
        first[:features],
        second[:features],
        starts[: features + 1],
        articles[:used],
        counts[:used],
    )
