"""Deciding where articles belong. A run's last step and `assign` share it, so they agree."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core.profiles import Profiles

NO_CLUSTER = -1
NO_DAY = np.iinfo(np.int32).min  # days are counted from 1970-01-01
REASONS = ("", "no_text", "no_terms", "one_off")  # why an article has no cluster, by code
PLACED, NO_TEXT, NO_TERMS, ONE_OFF = range(len(REASONS))


@dataclass(frozen=True)
class Placement:
    """Where each of some articles belongs."""

    cluster: np.ndarray  # int32, NO_CLUSTER for none
    score: np.ndarray  # float64: the similarity to that cluster, or else to the nearest
    reason: np.ndarray  # int8, an index into REASONS
    # The overlapping view: article a's clusters, best first, are `starts[a] : starts[a + 1]`.
    member_starts: np.ndarray  # int64
    member_cluster: np.ndarray  # int32
    member_score: np.ndarray  # float64


@dataclass(frozen=True)
class Placer:
    """Everything needed to place an article, as numbers and flat arrays."""

    profiles: Profiles
