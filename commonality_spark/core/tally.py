"""Counting a group's features: U, U⁰ and Q, before the cut at A and the weights z.

A tally is a `Profiles` of one cluster whose weight is Q. It may cover only some first terms, so
tallies are made apart and laid end to end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences


@dataclass(frozen=True)
class Frequencies:
    """U⁰ of the features that two articles or more hold; any other feature's is 1."""

    keys: np.ndarray  # int64, rising
    articles: np.ndarray  # int32

    @staticmethod
    def count(sets: Sentences, firsts: np.ndarray | None = None) -> "Frequencies":
        # The last key is above all others, so that a search always ends on one.
        keys, articles = [np.array([np.iinfo(np.int64).max])], [np.ones(1, np.int32)]
        for run in postings(sets, firsts, min_articles=2):
            keys.append(_keys(run.first, run.second))
            articles.append(np.diff(run.starts).astype(np.int32))
        order = np.argsort(np.concatenate(keys))
        return Frequencies(np.concatenate(keys)[order], np.concatenate(articles)[order])

    def of(self, features: Profiles) -> np.ndarray:
        keys = _keys(features.first, features.second)
        places = self.keys.searchsorted(keys)
        return np.where(self.keys[places] == keys, self.articles[places], np.int32(1))


def tallies(members: Sentences, firsts: np.ndarray | None = None) -> Iterator[Profiles]:
    """Q = Σ ln S (13) and U, a run of first terms at a time. U⁰ is left 0."""
    for run in postings(members, firsts):
        zeros = np.zeros(len(run.first), np.int32)
        weight = _log_sums(run.starts, run.counts)
        yield Profiles(
            1, run.first, run.second, zeros, weight, np.diff(run.starts).astype(np.int32), zeros
        )


def joined(parts: Sequence[Profiles], count: int = 1) -> Profiles:
    """The parts' entries laid end to end, unsorted."""
    return Profiles.concatenate([Profiles.empty(count), *parts])


def batch(profiles: Sequence[Profiles]) -> Profiles:
    """Single profiles as one sorted batch, numbered in their order."""
    entries = joined(profiles, len(profiles))
    sizes = np.array([len(profile.first) for profile in profiles], np.int64)
    entries.cluster[:] = ragged.owners(ragged.starts_of(sizes))
    return entries.take(np.argsort(_keys(entries.first, entries.second), kind="stable"))


def _keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


@kernel
def _log_sums(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(starts) - 1)
    for feature in range(len(sums)):
        for i in range(starts[feature], starts[feature + 1]):
            if counts[i] > 1:
                sums[feature] += np.log(counts[i])
    return sums
