"""Which earlier group each new one is: by shared articles first, then by traits."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.lineage.articles import Succession
from commonality_spark.lineage.history import LevelHistory
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.lineage.traits import Traits, resemblances

SAME_GROUP = 0.45  # the cosine of traits from which no shared article is needed
# The most days between two groups that traits alone may join. Next week's report of the same
# figures has the same terms, and is another event.
EVENT_PAUSE_DAYS, STORY_PAUSE_DAYS = 3, 13


@dataclass(frozen=True)
class Current:
    """The new groups of one level, numbered from 0."""

    articles: Succession
    days: np.ndarray  # an article, or NO_DAY
    group: np.ndarray  # an article, or NO_CLUSTER
    traits: Traits
    order: np.ndarray  # the groups, largest first

    def __len__(self) -> int:
        return len(self.order)

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's first and last day; NaN if it has no dated article."""
        dated = (self.group != NO_CLUSTER) & (self.days != NO_DAY)
        first, last = np.full((2, len(self)), np.nan)
        np.fmin.at(first, self.group[dated], self.days[dated])
        np.fmax.at(last, self.group[dated], self.days[dated])
        return first, last


@dataclass(frozen=True)
class Overlaps:
    """One item for each earlier and new group that share articles, most shared first."""

    previous: np.ndarray  # the earlier group's id
    group: np.ndarray  # the new group's number
    shared: np.ndarray
    of_previous: np.ndarray  # the share they are of the earlier one's articles that are still here
    of_group: np.ndarray  # and of the new one's articles that were here before

    @staticmethod
    def between(history: LevelHistory, current: Current) -> "Overlaps":
        was_in = np.append(history.group, NO_GROUP)[current.articles.earlier]
        placed = current.group != NO_CLUSTER
        both = placed & (was_in != NO_GROUP)
        cells, shared = np.unique(was_in[both] << 32 | current.group[both], return_counts=True)
        previous, group = cells >> 32, cells & 0xFFFFFFFF
        order = np.lexsort((np.argsort(current.order)[group], previous, -shared))
        previous, group, shared = previous[order], group[order], shared[order]
        remaining = np.bincount(was_in)[previous]
        known = np.bincount(current.group[placed & current.articles.was_here])[group]
        return Overlaps(previous, group, shared, shared / remaining, shared / known)


def carry_ids(
    history: LevelHistory, current: Current, overlaps: Overlaps, pause_days: int
) -> np.ndarray:
    """Each group's earlier id, or NO_GROUP."""
    ids = np.full(len(current), NO_GROUP, np.int64)
    firm = np.maximum(overlaps.of_previous, overlaps.of_group) >= 0.5
    firm &= overlaps.of_previous >= history.least_kept
    _match(ids, overlaps.previous[firm], overlaps.group[firm])

    merged = overlaps.previous[overlaps.of_previous > 0.5]
    free = np.setdiff1d(history.ids, np.append(ids, merged))
    groups = current.order[ids[current.order] == NO_GROUP]
    if len(free) and len(groups):
        earlier = history.rows(free)
        weights = Traits.from_column(earlier["traits"]).over(current.traits.terms)
        rows, columns, cosine = resemblances(current.traits.weights[groups], weights, SAME_GROUP)
        first, last = (days[groups[rows]] for days in current.spans())
        began, ended = (_days(earlier[name])[columns] for name in ("first_date", "last_date"))
        too_far = np.maximum(first - ended, began - last) > pause_days  # never, without dates
        order = np.lexsort((rows, columns, -cosine))
        order = order[~too_far[order]]
        _match(ids, free[columns[order]], groups[rows[order]])
    return ids


def _days(dates: pa.ChunkedArray) -> np.ndarray:
    return dates.cast(pa.int32()).cast(pa.float64()).fill_null(np.nan).to_numpy()


def _match(ids: np.ndarray, earlier: np.ndarray, groups: np.ndarray) -> None:
    """Take the offered pairs in order, each id and each group once."""
    taken = set(ids.tolist())
    for id, group in zip(earlier.tolist(), groups.tolist(), strict=True):
        if id not in taken and ids[group] == NO_GROUP:
            ids[group] = id
            taken.add(id)
