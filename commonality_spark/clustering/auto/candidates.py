"""Each group's likeliest profile entries, from its own articles and the terms' frequencies."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from commonality_spark.clustering.auto.story_partitions import MOST_MEMBERS, Layout, StoryBlock
from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.tally import joined

# A feature can then be in a bounded number of profiles, which keeps scoring linear.
LEAST_CONCENTRATION = 0.01
PAIR_WEIGHT = 0.5  # a pair stands twice in the symmetric matrix, and a term only once
AFFINITY = 0.1  # the articles with two terms in a sentence, over those that chance gives both
_MEMBERS_AT_ONCE = 1000  # so that their sentences stay in the processor's cache
_UNIT = 1 << 20  # Q is summed in fixed point


@dataclass(frozen=True)
class Quota:
    lengths: np.ndarray  # by group: how many candidates it may have
    term_articles: np.ndarray  # by term: how many hold it
    article_count: int


def candidates(block: StoryBlock, layout: Layout, quota: Quota) -> Profiles:
    """By group. The weight is Q, and U⁰ is only an estimate."""
    group, rows = block.members(layout)
    starts = np.append(np.flatnonzero(np.diff(group, prepend=-1)), len(group))
    batches = np.flatnonzero(np.diff(starts[:-1] // _MEMBERS_AT_ONCE, prepend=-1, append=-2))
    found = [
        _of_groups(block.sets, rows, starts[low : high + 1], group[starts[low:high]], layout, quota)
        for low, high in pairwise(batches)
    ]
    return joined(found, len(layout.sizes))


def specific_weights(entries: Profiles) -> np.ndarray:
    """Given Q, the weight Q·(U/(U⁰ - 1))², a soft form of the paper's specificity; or 0."""
    concentration = np.divide(entries.members, entries.everywhere - 1, dtype=np.float32)
    weights = entries.weight * concentration * concentration
    weights *= np.where(entries.first == entries.second, np.float32(1), np.float32(PAIR_WEIGHT))
    return weights * (entries.members >= 1 + LEAST_CONCENTRATION * entries.everywhere)


def heaviest(entries: Profiles, weights: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A mask of each group's `lengths` heaviest. A group's entries must stand together."""
    firsts = np.flatnonzero(np.diff(entries.cluster, prepend=-1))
    # Ties are common; a scrambled order spreads a profile over all of the tied terms.
    ties = entries.first.view(np.uint32) * np.uint32(0x9E3779B1) + entries.second.view(np.uint32)
    ties *= np.uint32(0x85EBCA6B)
    starts, counts = np.append(firsts, len(weights)), lengths[entries.cluster[firsts]]
    return selection.largest(starts, weights, ties, counts) & (weights > 0)


def _of_groups(
    sets: Sentences,
    rows: np.ndarray,
    starts: np.ndarray,
    groups: np.ndarray,
    layout: Layout,
    quota: Quota,
) -> Profiles:
    """Each group numbers its terms apart, so one pass over all finds each one's own features."""
    members = sets.take(rows[starts[0] : starts[-1]])
    starts = members.article_term_starts[starts - starts[0]]
    term, owner, holders, numbered = _own_terms(
        starts, members.article_term_starts, members.terms, len(quota.term_articles)
    )
    shared = Sentences(members.article_starts, members.sentence_starts, numbered)
    shared = shared.renumber(np.where(holders > 1, np.cumsum(holders > 1) - 1, -1))
    term, group, holders = term[holders > 1], groups[owner[holders > 1]], holders[holders > 1]
    scale = np.maximum(layout.sizes[group] / MOST_MEMBERS, 1).astype(np.float32)
    outside = np.maximum(quota.term_articles[term] - scale * holders, 0).astype(np.float32)
    logarithms = np.round(np.log1p(np.arange(1 << 12)) * _UNIT).astype(np.int64)
    parts = []
    for run in postings(shared, min_articles=2):
        first, second, q, inside, everywhere = _estimates(
            run.first,
            run.second,
            run.starts,
            run.counts,
            logarithms,
            scale,
            outside,
            AFFINITY / quota.article_count,
        )
        parts.append(Profiles(0, term[first], term[second], group[first], q, inside, everywhere))
    entries = joined(parts, len(layout.sizes))
    return entries.take(np.flatnonzero(heaviest(entries, specific_weights(entries), quota.lengths)))


@kernel
def _own_terms(
    group_starts: np.ndarray, article_starts: np.ndarray, terms: np.ndarray, term_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The term, the group and the holders of each distinct (group, term); and `terms` as those."""
    term_of, owner, holders, last, numbered = np.empty((5, len(terms)), np.int32)
    number = np.full(term_count, -1, np.int32)
    size = first = 0
    group = -1
    for article in range(len(article_starts) - 1):
        for i in range(article_starts[article], article_starts[article + 1]):
            while i >= group_starts[group + 1]:
                group, first = group + 1, size
            term = terms[i]
            if number[term] < first:
                number[term] = size
                term_of[size], owner[size], holders[size], last[size] = term, group, 0, -1
                size += 1
            numbered[i] = own = number[term]
            holders[own] += last[own] != article
            last[own] = article
    return term_of[:size], owner[:size], holders[:size], numbered


@kernel
def _estimates(
    first: np.ndarray,
    second: np.ndarray,
    starts: np.ndarray,
    counts: np.ndarray,
    logarithms: np.ndarray,
    scale: np.ndarray,
    outside: np.ndarray,
    affinity: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(first, second, Q, U, the likely U⁰) of the features that seem concentrated enough.

    By term, `scale` undoes the sampling, and `outside` is how many hold it outside its group.
    """
    kept_first, kept_second, inside, everywhere = np.empty((4, len(first)), np.int32)
    q = np.empty(len(first), np.float32)
    size = 0
    for feature in range(len(first)):
        one, other = first[feature], second[feature]
        total = 0
        for i in range(starts[feature], starts[feature + 1]):
            total += logarithms[min(counts[i], len(logarithms) - 1)]
        others = outside[one] * (1 if one == other else min(affinity * outside[other], 1))
        kept_first[size], kept_second[size], q[size] = one, other, scale[one] * total / _UNIT
        inside[size] = scale[one] * (starts[feature + 1] - starts[feature])
        everywhere[size] = inside[size] + np.int32(others)
        size += inside[size] >= 1 + LEAST_CONCENTRATION * everywhere[size]
    return kept_first[:size], kept_second[:size], q[:size], inside[:size], everywhere[:size]
