"""Cosines of key terms, weighted by how rare each term is in the days around its item.

In a crisis the failing bank's name is rare in the archive and in half of that month's articles.
"""

import numpy as np

from commonality_spark.clustering.auto.fitted import Statistics
from commonality_spark.clustering.auto.key_index import KeyIndex
from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel

_NAMES = ("key_cosine", "local_idf_cosine", "local_share_cosine")
PADDING = 20  # items added to those of the days, so that a term in all of a few still counts


def local_cosines(index: KeyIndex, source: np.ndarray, target: np.ndarray, days: int) -> Statistics:
    """Their square roots, for pairs of items. Pairs with one source stand together."""
    day = index.day.astype(np.int64)
    low, high = day.searchsorted(day - days), day.searchsorted(day + days, "right")
    holders = _holders_between(index.starts, index.places, low, high)
    starts, order = selection.group(index.places, len(day))
    holders, nearby = holders[order] + np.float32(1), (high - low).repeat(np.diff(starts))
    weights = np.empty((len(order), len(_NAMES)), np.float32)
    weights[:, 0] = index.weights[order]
    weights[:, 1] = weights[:, 0] * np.log((nearby + PADDING).astype(np.float32) / holders)
    weights[:, 2] = weights[:, 0] / np.sqrt(holders)
    terms = ragged.owners(index.starts)[order]
    cosines = _cosines(starts, terms, weights, index.place[source], index.place[target])
    return dict(zip(_NAMES, np.sqrt(cosines.T), strict=True))


@kernel
def _holders_between(
    starts: np.ndarray, places: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """For each posting, how many of its term's are from `low` to `high` of its place."""
    holders = np.empty(len(places), np.float32)
    for term in range(len(starts) - 1):
        first = end = starts[term]
        for posting in range(starts[term], starts[term + 1]):
            while places[first] < low[places[posting]]:
                first += 1
            while end < starts[term + 1] and places[end] < high[places[posting]]:
                end += 1
            holders[posting] = end - first
    return holders


@kernel
def _cosines(
    starts: np.ndarray, terms: np.ndarray, weights: np.ndarray, rows: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Between pairs of sparse rows, for each column of `weights`."""
    squares = np.full((len(starts) - 1, weights.shape[1]), 1e-12, np.float32)
    for row in range(len(squares)):
        for i in range(starts[row], starts[row + 1]):
            for column in range(weights.shape[1]):
                squares[row, column] += weights[i, column] ** 2
    cosines = np.zeros((len(rows), weights.shape[1]), np.float32)
    slot = np.full(terms.max() + 1 if len(terms) else 0, -1, np.int32)
    for pair, row in enumerate(rows):
        if pair == 0 or row != rows[pair - 1]:
            for i in range(starts[row], starts[row + 1]):
                slot[terms[i]] = i
        for j in range(starts[others[pair]], starts[others[pair] + 1]):
            i = slot[terms[j]]
            if starts[row] <= i < starts[row + 1]:
                for column in range(weights.shape[1]):
                    cosines[pair, column] += weights[i, column] * weights[j, column]
        for column in range(weights.shape[1]):
            cosines[pair, column] /= np.sqrt(squares[row, column] * squares[others[pair], column])
    return cosines
