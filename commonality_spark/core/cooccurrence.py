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
_AHEAD = np.uint64(12)  # places; a term's sentences lie all over memory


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
class Features:
    """Term t is the first of features `starts[t] : starts[t + 1]`, for every term. May repeat."""

    starts: np.ndarray  # int64
    second: np.ndarray  # int32


def holders(sets: Sentences, features: Features) -> np.ndarray:
    """How many articles of `sets` hold each feature."""
    term_starts, places, _ = _places_by_term(
        sets.article_starts, sets.sentence_starts, sets.terms, np.diff(features.starts) > 0
    )
    return _holders(term_starts, places, sets.terms, features.starts, features.second)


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
    term_starts, places, entries = _places_by_term(
        sets.article_starts, sets.sentence_starts, sets.terms, firsts
    )
    before = ragged.starts_of(entries)
    runs = np.flatnonzero(np.diff(before[:-1] // ENTRIES_PER_RUN, prepend=-1, append=-2))
    scratch = np.zeros((len(firsts), 3), np.int32)
    for low, high in pairwise(runs.tolist()):
        if size := before[high] - before[low]:
            yield Postings(
                *_run(term_starts, places, sets.terms, low, high, size, min_articles, scratch)
            )


def squared_norms(run: Postings, article_count: int) -> np.ndarray:
    """This run's share of each ‖S‖², over the full symmetric matrix, so a pair counts twice."""
    return _squared_norms(
        run.first, run.second, run.starts, run.articles, run.counts, article_count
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
            prefetch(terms, places[min(place + _AHEAD, np.uint64(len(places) - 1)), 1])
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


@kernel
def _holders(
    term_starts: np.ndarray,
    places: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """A `scratch` row is a partner's (article count, last article). Only wanted ones are reset."""
    counts = np.zeros(len(second), np.int32)
    scratch = np.zeros((len(starts), 2), np.int32)
    for term in range(len(starts) - 1):
        if term_starts[term] == term_starts[term + 1]:
            continue
        for partner in second[starts[term] : starts[term + 1]]:
            scratch[partner, 0], scratch[partner, 1] = 0, -1
        for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
            prefetch(terms, places[min(place + _AHEAD, np.uint64(len(places) - 1)), 1])
            article = places[place, 0]
            for position in range(np.uint32(places[place, 1]), np.uint32(places[place, 2])):
                other = np.uint32(terms[position])
                scratch[other, 0] += scratch[other, 1] != article
                scratch[other, 1] = article
        for feature in range(starts[term], starts[term + 1]):
            counts[feature] = scratch[second[feature], 0]
    return counts


@kernel
def _squared_norms(
    first: np.ndarray,
    second: np.ndarray,
    starts: np.ndarray,
    articles: np.ndarray,
    counts: np.ndarray,
    article_count: int,
) -> np.ndarray:
    squares = np.zeros(article_count, np.int64)
    for feature in range(len(first)):
        copies = 1 if first[feature] == second[feature] else 2
        for i in range(starts[feature], starts[feature + 1]):
            squares[articles[i]] += copies * np.int64(counts[i]) * counts[i]
    return squares
