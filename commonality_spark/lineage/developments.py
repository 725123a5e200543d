"""Keeping a story's developments apart, where a fresh clustering runs them into one event.

A store knows what the clustering does not: which articles were already an event before the others
were written. The arrays are by article, and a divided group's later pieces get new numbers.
"""

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.lineage.schemas import NO_GROUP

FEWEST_ARTICLES = 4  # of a development
LATER_DAYS = 2  # after an event began; the next day's reports are usually of the same happening


def keep_apart(group: np.ndarray, was_in: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Divide a group that holds earlier events of different days. Others go to the nearest."""
    group, dated = group.copy(), (group != NO_CLUSTER) & (days != NO_DAY)
    known = np.flatnonzero(dated & (was_in != NO_GROUP))
    cells, sizes = np.unique(
        group[known].astype(np.int64) << 32 | was_in[known], return_counts=True
    )
    cells = cells[sizes >= FEWEST_ARTICLES]
    count = group.max(initial=NO_CLUSTER) + 1
    for number in np.unique((cells >> 32)[ragged.ranks(cells >> 32) > 0]):
        members = np.flatnonzero(dated & (group == number))
        is_of = was_in[members] == (cells[cells >> 32 == number] & 0xFFFFFFFF)[:, None]
        middle = np.array([np.median(days[members[mask]]) for mask in is_of])
        if np.ptp(middle) >= 1:
            piece = np.where(is_of, -1, np.abs(days[members] - middle[:, None])).argmin(axis=0)
            group[members] = np.where(piece == 0, number, count + piece - 1)
            count += len(middle) - 1
    return group


def set_apart(
    group: np.ndarray, was_in: np.ndarray, days: np.ndarray, news: np.ndarray
) -> np.ndarray:
    """Make a group of the `news` that comes in numbers, days after the event it was put with."""
    count, dated = group.max(initial=NO_CLUSTER) + 1, (group != NO_CLUSTER) & (days != NO_DAY)
    known, news = dated & ~news & (was_in != NO_GROUP), dated & news
    began, resumed = np.full((2, count), np.nan)
    np.fmin.at(began, group[known], days[known])
    np.fmin.at(resumed, group[news], days[news])
    develops = (resumed - began >= LATER_DAYS) & (np.bincount(group[known], minlength=count) > 1)
    develops &= np.bincount(group[news], minlength=count) >= FEWEST_ARTICLES
    number = np.append(np.where(develops, count + np.cumsum(develops) - 1, np.arange(count)), 0)
    return np.where(news, number[group], group).astype(np.int32)
