"""From a tally to the paper's profile z·Q^A: equation (14) and section 4.3."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.core.profiles import Profiles
from commonality_spark.settings.paper import PaperSettings

# Exact ties with the threshold, such as 5/6 against 1/1.2, are routine.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Yardstick:
    """A group's typical concentration is the mean of the `best` among its most `frequent`."""

    frequent: int
    best: int


TERMS, PAIRS = Yardstick(frequent=30, best=5), Yardstick(frequent=100, best=50)


def shortlist(tally: Profiles, size: int, ranks: np.ndarray, settings: PaperSettings) -> Profiles:
    """Of part of the tally of `size` members, the few entries that `paper_profile` can need.

    `ranks` is each term's place by code point, which settles ties.
    """
    is_term = tally.first == tally.second
    common = _common_terms(tally, size, len(ranks), settings)
    needed = common[tally.first] & (is_term | ((tally.weight > 0) & (not settings.linear)))
    needed[_most_frequent(tally, is_term, TERMS, ranks)] = True
    needed[_most_frequent(tally, ~is_term, PAIRS, ranks)] = True
    return tally.take(np.flatnonzero(needed))


def paper_profile(
    tally: Profiles, size: int, ranks: np.ndarray, settings: PaperSettings
) -> Profiles:
    is_term = tally.first == tally.second
    common = _common_terms(tally, size, len(ranks), settings)
    z = np.where(is_term, 1.0, 0.0 if settings.linear else settings.z_pair)
    if settings.specificity:
        z *= _specific(tally, is_term, TERMS, ranks, settings.alpha) | _specific(
            tally, ~is_term, PAIRS, ranks, settings.alpha
        )
    weight = z * tally.weight * (common[tally.first] & common[tally.second])
    return replace(tally, weight=weight).take(np.flatnonzero(weight))


def _common_terms(
    tally: Profiles, size: int, term_count: int, settings: PaperSettings
) -> np.ndarray:
    """A mask of the terms with U > A."""
    common = np.zeros(term_count, bool)
    above = (tally.first == tally.second) & (tally.members > settings.beta * size)
    common[tally.first[above]] = True
    return common


def _specific(
    tally: Profiles, kind: np.ndarray, yardstick: Yardstick, ranks: np.ndarray, alpha: float
) -> np.ndarray:
    if not kind.any():
        return kind
    concentration = tally.members / tally.everywhere
    frequent = concentration[_most_frequent(tally, kind, yardstick, ranks)]
    typical = np.sort(frequent)[-yardstick.best :].mean()
    return kind & (concentration >= typical / alpha - TOLERANCE)


def _most_frequent(
    tally: Profiles, kind: np.ndarray, yardstick: Yardstick, ranks: np.ndarray
) -> np.ndarray:
    entries = np.flatnonzero(kind)
    if len(entries) <= yardstick.frequent:
        return entries
    members = tally.members[entries]
    entries = entries[members >= np.partition(members, -yardstick.frequent)[-yardstick.frequent]]
    first, second = ranks[tally.first[entries]], ranks[tally.second[entries]]
    order = np.lexsort(
        (np.maximum(first, second), np.minimum(first, second), -tally.members[entries])
    )
    return entries[order[: yardstick.frequent]]
