"""Recurring reports, such as a market's daily close, whose every day is an event of its own."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.evidence import Evidence
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY

SAMENESS = 0.055
FEW = 8  # so few articles are a follow-up, not a series


@dataclass(frozen=True)
class Seeds:
    groups: np.ndarray  # by article, NO_CLUSTER for a lone one
    source: np.ndarray  # by group: the group of the cut that it is, or is a day of
    only_day: np.ndarray  # by group: NO_DAY unless it is a day of a series


def split_series(tree: Tree, evidence: Evidence, groups: np.ndarray, days: np.ndarray) -> Seeds:
    """Split by day each group that mostly says the same, in the same ordinary words, weeks apart.

    A story that runs as long is either far more varied or held together by names.
    """
    e = evidence
    # Text without capitals hides its names; they are then taken to be half of what is shared.
    names = np.where(e.name_weight > 0, e.name_cohesion, e.cohesion / 2)
    sameness = e.cohesion * (e.cohesion - names) * e.spread * (1 - FEW / e.size)
    in_series = tree.highest_above(sameness > SAMENESS) != NO_NODE
    grouped = np.flatnonzero(groups != NO_CLUSTER)
    group = groups[grouped].astype(np.int64)
    is_series = 2 * np.bincount(group, in_series[grouped]) > np.bincount(group)
    day = np.where(is_series[group], days[grouped], NO_DAY).astype(np.int64)
    cells, cell, sizes = np.unique(
        group << 32 | day - NO_DAY, return_inverse=True, return_counts=True
    )
    kept = sizes > 1
    split = np.full(len(groups), NO_CLUSTER, np.int32)
    split[grouped] = np.where(kept, np.cumsum(kept) - 1, NO_CLUSTER)[cell]
    return Seeds(split, cells[kept] >> 32, ((cells[kept] & 0xFFFFFFFF) + NO_DAY).astype(np.int32))
