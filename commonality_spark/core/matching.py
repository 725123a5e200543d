"""Looking for given features in articles, and their ‖S‖, in one pass that stores no matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.cooccurrence import AHEAD, Places
from commonality_spark.core.prefetch import prefetch
from commonality_spark.core.sentences import Sentences


@dataclass(frozen=True)
class Features:
    """Term t is the first of features `starts[t] : starts[t + 1]`; later terms start none."""

    starts: np.ndarray  # int64
    second: np.ndarray  # int32; it may repeat


@dataclass(frozen=True)
class Matches:
    """One row an (article, feature), by rising first term."""

    first: np.ndarray  # int32, like the others
    second: np.ndarray
    article: np.ndarray
    count: np.ndarray  # S


def holders(sets: Sentences, features: Features) -> np.ndarray:
    """How many articles of `sets` (see `Sentences.as_sets`) hold each feature."""
    places = Places.of(sets, _firsts(sets, [features]))
    return _holders(places.starts, places.rows, sets.terms, features.starts, features.second)


def matches(
    sets: Sentences, wanted: Sequence[Features], with_norms: bool
) -> tuple[Matches, np.ndarray]:
    """The features that any of `wanted` has, and each article's ‖S‖ over the symmetric matrix.

    Without norms, the terms that start no wanted feature are skipped.
    """
    firsts = _firsts(sets, wanted) | with_norms
    places = Places.of(sets, firsts)
    scratch, squares = np.full((len(firsts), 4), -1, np.int32), np.zeros(len(sets), np.int64)
    lists = tuple((_frozen(each.starts), _frozen(each.second)) for each in wanted)
    found = [
        _matches(places.starts, places.rows, sets.terms, low, high, size, lists, scratch, squares)
        for low, high, size in places.runs()
    ]
    none = np.empty(0, np.int32)
    return Matches(*selection.joined([(none,) * 4, *found])), np.sqrt(squares)


def norms(sets: Sentences) -> np.ndarray:
    nothing = Features(np.zeros(1, np.int64), np.empty(0, np.int32))
    return matches(sets, [nothing], with_norms=True)[1]


def _firsts(sets: Sentences, wanted: Sequence[Features]) -> np.ndarray:
    """A mask, over the terms of `sets`, of those that start a feature."""
    firsts = np.zeros(sets.terms.max(initial=0) + 1, bool)
    for features in wanted:
        starts = features.starts[: len(firsts) + 1]
        firsts[: len(starts) - 1] |= np.diff(starts) > 0
    return firsts


def _frozen(array: np.ndarray) -> np.ndarray:
    """Numba loops over a tuple only if its arrays are alike, and a loaded model's are read-only."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel
def _holders(
    term_starts: np.ndarray,
    places: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    """A `scratch` row is a partner's (article count, last article); the last row is no term's."""
    counts = np.zeros(len(second), np.int32)
    unseen = len(term_starts) - 1
    scratch = np.zeros((unseen + 1, 2), np.int32)
    for term in range(unseen):
        if term_starts[term] == term_starts[term + 1]:
            continue
        for feature in range(starts[term], starts[term + 1]):
            partner = min(second[feature], unseen)
            scratch[partner, 0], scratch[partner, 1] = 0, -1
        for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
            prefetch(terms, places[min(place + AHEAD, np.uint64(len(places) - 1)), 1])
            article = places[place, 0]
            for position in range(np.uint32(places[place, 1]), np.uint32(places[place, 2])):
                other = np.uint32(terms[position])
                scratch[other, 0] += scratch[other, 1] != article
                scratch[other, 1] = article
        for feature in range(starts[term], starts[term + 1]):
            counts[feature] = scratch[min(second[feature], unseen), 0]
    return counts


@kernel
def _matches(
    term_starts: np.ndarray,
    places: np.ndarray,
    terms: np.ndarray,
    low: int,
    high: int,
    size: int,
    wanted: tuple[tuple[np.ndarray, np.ndarray], ...],
    scratch: np.ndarray,
    squares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Of the first terms from `low` to `high`, whose squares of S it adds to `squares`.

    A `scratch` row is a partner's (last term to want it, last visit, S there, row of the match).
    A visit is a term's places in one article. Row 0 takes what is not wanted, which saves a branch.
    """
    first, second, articles, counts = np.empty((4, size + 1), np.int32)
    end = np.uint32(1)
    for term in range(low, high):
        if term_starts[term] == term_starts[term + 1]:
            continue
        for starts, partners in wanted:
            if term < len(starts) - 1:
                for feature in range(starts[term], starts[term + 1]):
                    if partners[feature] < len(scratch):
                        scratch[partners[feature], 0] = term
        before, article, visit = end, np.int32(-1), np.int32(0)
        for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + 1])):
            prefetch(terms, places[min(place + AHEAD, np.uint64(len(places) - 1)), 1])
            visit = visit if places[place, 0] == article else np.int32(place)
            article, square = places[place, 0], 0
            for position in range(np.uint32(places[place, 1]), np.uint32(places[place, 2])):
                partner = np.uint32(terms[position])
                is_wanted, is_new = scratch[partner, 0] == term, scratch[partner, 1] != visit
                count = scratch[partner, 2] * (1 - is_new) + 1
                row = np.uint32(end * (is_wanted & is_new) + scratch[partner, 3] * (1 - is_new))
                end = np.uint32(end + (is_wanted & is_new))
                scratch[partner, 1], scratch[partner, 2], scratch[partner, 3] = visit, count, row
                second[row], articles[row], counts[row] = partner, article, count
                square += 2 * count - 1
            # A pair stands twice in the matrix, and the term itself once.
            squares[np.uint32(article)] += 2 * square - (2 * scratch[term, 2] - 1)
        first[before:end] = term
    return first[1:end].copy(), second[1:end].copy(), articles[1:end].copy(), counts[1:end].copy()
