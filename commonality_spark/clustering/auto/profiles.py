"""Building every group's profile of specific terms and pairs, in one pass."""

import numpy as np

from commonality_spark.clustering.auto.term_partitions import Piece, shared_postings
from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.profiles import Profiles
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

ENTRIES_AN_ARTICLE, MOST_ENTRIES = 25, 400  # of a profile
# A feature can then be in a bounded number of profiles, which keeps scoring linear.
LEAST_CONCENTRATION = 0.01
PAIR_WEIGHT = 0.5  # a pair stands twice in the symmetric matrix, and a term only once
_UNIT = 1 << 20  # Q is summed in fixed point


def build_profiles(
    engine: Engine, partitions: Blocks[list[Piece]], levels: list[np.ndarray], term_count: int
) -> list[Profiles]:
    """For each level, which is each article's group or NO_CLUSTER."""
    counts = np.array([level.max(initial=NO_CLUSTER) + 1 for level in levels])
    groups = np.stack(levels)
    groups += np.where(groups == NO_CLUSTER, 0, ragged.starts_of(counts)[:-1, None])
    lengths = np.minimum(ENTRIES_AN_ARTICLE * np.bincount(groups[groups >= 0]), MOST_ENTRIES)
    with engine.share(groups) as shared, engine.share(lengths) as shared_lengths:
        entries = partitions.exchange(_split_entries, len(partitions), shared, shared_lengths)
        by_cluster = entries.map(_heaviest, shared_lengths)
        # The executors sort too, each a range of terms, which spares the driver.
        ranges = by_cluster.exchange(_split_by_term, engine.cores, term_count).map(_sorted)
        profiles = Profiles.concatenate(ranges.collect())
    level = np.arange(len(levels)).repeat(counts)
    return [profiles.of_clusters(level == each) for each in range(len(levels))]


def _split_by_term(entries: Profiles, count: int, term_count: int) -> list[Profiles]:
    # Rare terms come first and start few entries, so the ranges narrow towards the end.
    return _shards(entries, ((entries.first / term_count) ** 8 * count).astype(np.int32), count)


def _shards(entries: Profiles, shard: np.ndarray, count: int) -> list[Profiles]:
    return [
        Profiles(entries.count, *columns)
        for columns in selection.shards(entries.columns(), shard, count)
    ]


def _sorted(parts: list[Profiles]) -> Profiles:
    return Profiles.concatenate(parts).sorted()


def _split_entries(
    pieces: list[Piece], count: int, groups: np.ndarray, lengths: np.ndarray
) -> list[Profiles]:
    group_count = len(lengths)
    logarithms = np.round(np.log1p(np.arange(1 << 12)) * _UNIT).astype(np.int64)
    parts = [Profiles.empty(group_count)]
    numbers, runs = shared_postings(pieces)
    groups = groups.T.take(numbers, axis=0)
    slot_of = np.full(group_count, -1, np.int32)
    least, pending = np.zeros(group_count, np.float32), 0
    for run in runs:
        feature, group, members, weight = _entries(
            run.starts,
            run.articles,
            run.counts,
            run.first == run.second,
            groups,
            slot_of,
            logarithms,
            least,
            PAIR_WEIGHT,
        )
        first, second = run.first[feature], run.second[feature]
        everywhere = np.diff(run.starts)[feature].astype(np.int32)
        parts.append(Profiles(group_count, first, second, group, weight, members, everywhere))
        pending += len(group)
        if pending > lengths.sum():  # few of the entries can still get into a full profile
            parts, pending = [_heaviest(parts, lengths)], 0
            least = _lightest(parts[0], lengths)
    entries = _heaviest(parts, lengths)
    return _shards(entries, entries.cluster % count, count)


def _lightest(entries: Profiles, lengths: np.ndarray) -> np.ndarray:
    """Each full profile's least weight, and 0 for the others."""
    least = np.full(entries.count, np.inf, np.float32)
    np.minimum.at(least, entries.cluster, entries.weight)
    return np.where(np.bincount(entries.cluster, minlength=entries.count) < lengths, 0, least)


def _heaviest(parts: list[Profiles], lengths: np.ndarray) -> Profiles:
    entries = Profiles.concatenate(parts)
    starts, order = selection.group(entries.cluster, entries.count)
    # Ties are common; a scrambled order spreads a profile over all of the tied terms.
    ties = entries.first.astype(np.uint32) * np.uint32(0x9E3779B1) + entries.second.astype(
        np.uint32
    )
    ties *= np.uint32(0x85EBCA6B)
    return entries.take(
        order[selection.largest(starts, entries.weight[order], ties[order], lengths)]
    )


@kernel
def _entries(
    starts: np.ndarray,
    articles: np.ndarray,
    counts: np.ndarray,
    is_term: np.ndarray,
    groups: np.ndarray,
    slot_of: np.ndarray,
    logarithms: np.ndarray,
    least: np.ndarray,
    pair_weight: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(feature, group, U, weight) wherever two or more of a group hold a concentrated feature.

    The weight is Q·(U/(U⁰ - 1))², a soft form of the paper's specificity, and must reach the
    group's `least`. `slot_of` is scratch space by group, and is left at -1.
    """
    features = np.empty(len(articles) * groups.shape[1], np.int32)
    found, members = np.empty_like(features), np.empty_like(features)
    q, weights = np.empty(len(features), np.int64), np.empty(len(features), np.float32)
    size = 0
    for feature in range(len(starts) - 1):
        low = end = size
        for i in range(starts[feature], starts[feature + 1]):
            for level in range(groups.shape[1]):
                group = groups[articles[i], level]
                if group == NO_CLUSTER:
                    continue
                if slot_of[group] < 0:
                    slot_of[group], found[end], members[end], q[end] = end, group, 0, 0
                    end += 1
                members[slot_of[group]] += 1
                q[slot_of[group]] += logarithms[min(counts[i], len(logarithms) - 1)]
        everywhere = starts[feature + 1] - starts[feature]
        scale = (1 if is_term[feature] else pair_weight) / _UNIT / (everywhere - 1) ** 2
        for slot in range(low, end):
            group, inside = found[slot], np.int64(members[slot])
            slot_of[group] = -1
            if inside >= 1 + LEAST_CONCENTRATION * everywhere:
                weights[size] = scale * q[slot] * inside * inside
                features[size], found[size], members[size] = feature, group, inside
                size += weights[size] > 0 and weights[size] >= least[group]
    return features[:size].copy(), found[:size].copy(), members[:size].copy(), weights[:size].copy()
