"""Which earlier group each new one is: by shared articles first, then by traits."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.lineage.traits import Traits, resemblances

SAME_GROUP = 0.45  # the cosine of traits from which no shared article is needed
# The most days between two groups that traits alone may join. The next report of the same
# figures has the same terms, and is another event.
EVENT_PAUSE_DAYS, STORY_PAUSE_DAYS = 0, 13


@dataclass(frozen=True)
class Overlaps:
    """One item for each earlier and new group that share articles, most shared first."""

    previous: np.ndarray  # the earlier group's id
    group: np.ndarray  # the new group's number
    shared: np.ndarray
    of_previous: np.ndarray  # the share they are of the earlier one's articles that are still here
    of_group: np.ndarray  # and of the new one's articles that were here before

    @staticmethod
    def between(was_in: np.ndarray, group: np.ndarray, was_here: np.ndarray) -> "Overlaps":
        """The arguments are by article."""
        placed = group != NO_CLUSTER
        both = np.flatnonzero(placed & (was_in != NO_GROUP))
        cells, first, shared = np.unique(
            was_in[both] << 32 | group[both], return_index=True, return_counts=True
        )
        previous, number = cells >> 32, cells & 0xFFFFFFFF
        order = np.lexsort((first, -np.bincount(group[placed])[number], previous, -shared))
        previous, number, shared = previous[order], number[order], shared[order]
        remaining = np.bincount(was_in)[previous]
        known = np.bincount(group[placed & (was_here | (was_in != NO_GROUP))])[number]
        return Overlaps(previous, number, shared, shared / remaining, shared / known)


@dataclass(frozen=True)
class Lapsed:
    """Earlier groups whose ids may return, and the traits of the new groups that may take them."""

    tables: Iterable[pa.Table]  # with `cluster`, `first_date`, `last_date` and `traits`
    traits: Traits
    pause_days: int


def match_by_traits(
    ids: np.ndarray, group: np.ndarray, days: np.ndarray, lapsed: Lapsed, taken: np.ndarray
) -> None:
    """Fill in `ids`, which is by group, with none of `taken`. `group` and `days` are by article."""
    groups = np.flatnonzero(ids[: lapsed.traits.weights.shape[0]] == NO_GROUP)
    dated = (group != NO_CLUSTER) & (days != NO_DAY)
    first, last = np.full((2, len(ids)), np.nan)
    np.fmin.at(first, group[dated], days[dated])
    np.fmax.at(last, group[dated], days[dated])
    offers = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for table in lapsed.tables if len(groups) else ():
        earlier = table.filter(~np.isin(table["cluster"].to_numpy(), np.append(taken, ids)))
        if len(earlier) == 0:
            continue
        weights = Traits.from_column(earlier["traits"]).over(lapsed.traits.terms)
        rows, columns, cosine = resemblances(lapsed.traits.weights[groups], weights, SAME_GROUP)
        began, ended = (_days(earlier[name])[columns] for name in ("first_date", "last_date"))
        apart = np.maximum(first[groups[rows]] - ended, began - last[groups[rows]])
        near = ~(apart > lapsed.pause_days)  # always, without dates
        offers.append(
            (earlier["cluster"].to_numpy()[columns[near]], groups[rows[near]], cosine[near])
        )
    previous, offered, cosine = map(np.concatenate, zip(*offers, strict=True))
    order = np.lexsort((offered, previous, -cosine))
    match_in_order(ids, previous[order], offered[order])


def match_in_order(ids: np.ndarray, earlier: np.ndarray, groups: np.ndarray) -> None:
    """Take the offered pairs in order, each id and each group once."""
    taken = set(ids.tolist())
    for id, group in zip(earlier.tolist(), groups.tolist(), strict=True):
        if id not in taken and ids[group] == NO_GROUP:
            ids[group] = id
            taken.add(id)


def _days(dates: pa.ChunkedArray) -> np.ndarray:
    return dates.cast(pa.int32()).cast(pa.float64()).fill_null(np.nan).to_numpy()
