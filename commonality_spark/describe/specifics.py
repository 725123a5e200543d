"""The terms and pairs that weigh most in each profile."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.profiles import Profiles

TERMS, PAIRS = 10, 8
PAIRS_A_TERM = 3  # or one name would be half of every pair shown


@dataclass(frozen=True)
class Specifics:
    """A row a cluster, heaviest first, padded with -1. Numbers are left out."""

    terms: np.ndarray  # clusters × TERMS
    pairs: np.ndarray  # clusters × PAIRS × 2


def specifics_of(profiles: Profiles, is_word: np.ndarray) -> Specifics:
    """`profiles` is sorted by cluster. A term weighs what the entries that hold it do."""
    starts = ragged.starts_of(np.bincount(profiles.cluster, minlength=profiles.count))
    weight = profiles.weight.astype(np.float64)
    return Specifics(*_heaviest(starts, profiles.first, profiles.second, weight, is_word))


@kernel
def _heaviest(
    starts: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray,
    is_word: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Uses up `weight`."""
    terms = np.full((len(starts) - 1, TERMS), -1, np.int32)
    pairs = np.full((len(starts) - 1, PAIRS, 2), -1, np.int32)
    mass = np.zeros(len(is_word))
    uses = np.zeros(len(is_word), np.int32)
    held = np.empty(len(is_word), np.int32)
    for cluster in range(len(terms)):
        low, high = starts[cluster], starts[cluster + 1]
        size = 0
        for entry in range(low, high):
            for term in (first[entry], second[entry]):
                if is_word[term] and weight[entry] > 0:
                    if mass[term] == 0:
                        held[size] = term
                        size += 1
                    mass[term] += weight[entry]
            if first[entry] == second[entry] or not is_word[first[entry]] & is_word[second[entry]]:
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
