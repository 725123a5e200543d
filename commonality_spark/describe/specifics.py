"""The terms and pairs that weigh most in each profile."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.traits import TermTraits

TERMS, PAIRS = 10, 8
PAIRS_A_TERM = 3  # or one name would be half of every pair shown
COMMON, FEW = 0.15, 20  # a word tells nothing past this share, and number, of other articles


@dataclass(frozen=True)
class Specifics:
    """A row a cluster, heaviest first, padded with -1."""

    terms: np.ndarray  # clusters × TERMS
    pairs: np.ndarray  # clusters × PAIRS × 2


def specifics_of(
    profiles: Profiles, sample: Sentences, cluster_starts: np.ndarray, shown: np.ndarray
) -> Specifics:
    """`profiles` is sorted by cluster, and `shown` has a row an entry: may each of its terms be?

    An entry counts by its weight and the members that hold it, and a term by its entries.
    """
    starts = ragged.starts_of(np.bincount(profiles.cluster, minlength=profiles.count))
    weight = profiles.weight.astype(np.float64) * np.maximum(profiles.members, 1)
    term_count = profiles.second.max(initial=0) + 1
    terms, pairs = _heaviest(starts, profiles.first, profiles.second, weight, shown, term_count)
    _in_reading_order(
        pairs, sample.article_starts[cluster_starts], sample.sentence_starts, sample.terms
    )
    return Specifics(terms, pairs)


def displayable_terms(
    profiles: Profiles, traits: TermTraits, size: np.ndarray, total: int
) -> np.ndarray:
    """For both terms of each entry: it is no number, nor a word like "said" that is everywhere."""
    most = (size + np.maximum(COMMON * (total - size), FEW))[profiles.cluster]
    both = profiles.first, profiles.second
    return np.stack([traits.is_word[term] & (traits.articles[term] <= most) for term in both], 1)


@kernel
def _in_reading_order(
    pairs: np.ndarray, cluster_starts: np.ndarray, starts: np.ndarray, terms: np.ndarray
) -> None:
    """Turn each pair the way of the first sentence that holds it."""
    for cluster in range(len(pairs)):
        for rank in range(PAIRS):
            a, b = pairs[cluster, rank, 0], pairs[cluster, rank, 1]
            for sentence in range(cluster_starts[cluster], cluster_starts[cluster + 1] * (a >= 0)):
                at_a = at_b = -1
                for at in range(starts[sentence + 1] - 1, starts[sentence] - 1, -1):
                    at_a = at if terms[at] == a else at_a
                    at_b = at if terms[at] == b else at_b
                if min(at_a, at_b) >= 0:
                    if at_b < at_a:
                        pairs[cluster, rank, 0], pairs[cluster, rank, 1] = b, a
                    break


@kernel
def _heaviest(
    starts: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray,
    shown: np.ndarray,
    term_count: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Uses up `weight`."""
    terms = np.full((len(starts) - 1, TERMS), -1, np.int32)
    pairs = np.full((len(starts) - 1, PAIRS, 2), -1, np.int32)
    mass = np.zeros(term_count)
    uses = np.zeros(term_count, np.int32)
    held = np.empty(term_count, np.int32)
    for cluster in range(len(terms)):
        low, high = starts[cluster], starts[cluster + 1]
        size = 0
        for entry in range(low, high):
            for side, term in enumerate((first[entry], second[entry])):
                if shown[entry, side] and weight[entry] > 0:
                    if mass[term] == 0:
                        held[size] = term
                        size += 1
                    mass[term] += weight[entry]
            if first[entry] == second[entry] or not shown[entry, 0] & shown[entry, 1]:
                weight[entry] = 0
        for rank in range(min(TERMS, size)):
            best = held[0]
            for term in held[:size]:
                if mass[term] > mass[best]:
                    best = term
            terms[cluster, rank], mass[best] = best, 0
        for rank in range(PAIRS):
            top, most = -1, 0.0
            for entry in range(low, high):
                a, b = first[entry], second[entry]
                if weight[entry] > most and max(uses[a], uses[b]) < PAIRS_A_TERM:
                    top, most = entry, weight[entry]
            if top < 0:
                break
            pairs[cluster, rank, 0], pairs[cluster, rank, 1] = first[top], second[top]
            uses[first[top]] += 1
            uses[second[top]] += 1
            weight[top] = 0
        for term in held[:size]:
            mass[term] = uses[term] = 0
    return terms, pairs
