"""An inverted index of the items' key terms, in time order, and the neighbour search over it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commonality_spark.clustering.auto.item_vectors import ItemVectors
from commonality_spark.clustering.auto.items import Items
from commonality_spark.clustering.auto.levels import Level
from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY

POSTINGS = 400  # of a term are read for an item: the nearest in time, which bounds the cost
TIMELY, TIMELESS = 16, 8  # candidates an item, with the decay and without
MATCH_BONUS = 260  # for each shared key term: in a large archive, one alone is often chance
LASTING = 0.2  # the share of a similarity that no time apart takes away
_DECAY_DAYS = 512  # it has levelled off by then


class KeyIndex(NamedTuple):
    """Items stand here by day, and within a day by their heaviest term, so like is near like."""

    starts: np.ndarray  # by term
    places: np.ndarray  # int32, rising within a term
    weights: np.ndarray  # uint8
    day: np.ndarray  # by place, and equally by item
    item: np.ndarray  # by place
    place: np.ndarray  # by item


@dataclass(frozen=True)
class _Keys:
    numbers: np.ndarray
    lengths: np.ndarray
    heaviest: np.ndarray
    terms: np.ndarray
    weights: np.ndarray


def build_key_index(items: Items) -> KeyIndex:
    blocks = items.vectors.map(_keys).collect()
    numbers, lengths, heaviest, terms, weights = selection.joined(
        [tuple(vars(block).values()) for block in blocks]
    )
    row = np.lexsort((numbers, heaviest, items.day[numbers]))
    row_starts, entries = ragged.take(ragged.starts_of(lengths), row)
    starts, order = selection.group(terms[entries], items.term_count)
    return KeyIndex(
        starts=starts,
        places=ragged.owners(row_starts)[order],
        weights=weights[entries][order],
        day=items.day,
        item=numbers[row],
        place=np.argsort(numbers[row]).astype(np.int32),
    )


def decay(days: np.ndarray, level: Level) -> np.ndarray:
    return (LASTING + (1 - LASTING) * np.exp(-days / level.fading)).astype(np.float32)


def candidates(
    vectors: ItemVectors, index: KeyIndex, level: Level
) -> tuple[np.ndarray, np.ndarray]:
    """The (row, item) of each row's best matches by key terms, in the order of the rows.

    Time acts here already, or a long archive's look-alikes would fill the list.
    """
    starts, terms, weights = vectors.keys()
    decays = decay(np.arange(_DECAY_DAYS), level)
    places = index.place[vectors.numbers]
    return _candidates(places, starts, terms, weights, index, decays, level.horizon)


def _keys(vectors: ItemVectors) -> _Keys:
    starts, terms, weights = vectors.keys()
    heaviest = np.zeros(len(vectors.numbers), np.int32)
    heaviest[np.diff(starts) > 0] = terms[selection.largest(starts, weights, terms, 1)]
    return _Keys(vectors.numbers, np.diff(starts), heaviest, terms, weights)


@kernel
def _candidates(
    places: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    index: KeyIndex,
    decays: np.ndarray,
    horizon: int,
) -> tuple[np.ndarray, np.ndarray]:
    """A score and its place share one integer, so that ties go by place."""
    rows = np.empty(len(places) * (TIMELY + TIMELESS), np.int32)
    targets = np.empty(len(rows), np.int32)
    day, posting_places, posting_weights = index.day, index.places, index.weights
    totals = np.zeros(len(day), np.int32)
    touched = np.empty(len(day) + 1, np.uint32)
    timely, timeless = np.empty(TIMELY, np.int64), np.empty(TIMELESS, np.int64)
    undated = np.searchsorted(day, NO_DAY + 1)
    size = 0
    for row, place in enumerate(places):
        earliest, latest = undated, len(day)
        if place >= undated:
            earliest = np.searchsorted(day, day[place] - horizon)
            latest = np.searchsorted(day, day[place] + horizon + 1)
        found = np.uint64(0)
        for i in range(starts[row], starts[row + 1]):
            base, weight = index.starts[terms[i]], np.int32(weights[i])
            held = posting_places[base : index.starts[terms[i] + 1]]
            own = np.searchsorted(held, place)
            for begin, end in ((0, undated), (earliest, latest)):
                if begin == end:
                    continue
                low, high = np.searchsorted(held, begin), np.searchsorted(held, end)
                low = max(low, min(own - POSTINGS // 2, high - POSTINGS))
                high = min(high, low + POSTINGS)
                for posting in range(np.uint64(base + low), np.uint64(base + high)):
                    other = np.uint32(posting_places[posting])
                    touched[found] = other
                    found += np.uint64(totals[other] == 0)
                    totals[other] += weight * posting_weights[posting] + MATCH_BONUS
        totals[place] = 0
        timely[:] = timeless[:] = 1 << 32
        for other in touched[:found]:
            total, totals[other] = np.int64(totals[other]), 0
            key = total << 32 | np.int64(other)
            if key > timeless[-1]:
                _insert(timeless, key)
            if key > timely[-1]:
                dated = place >= undated and other >= undated
                apart = min(abs(day[place] - day[other]), len(decays) - 1) if dated else 0
                key = np.int64(total * decays[apart]) << 32 | np.int64(other)
                if key > timely[-1]:
                    _insert(timely, key)
        first = size
        for best in (timely, timeless):
            for key in best:
                if key > 1 << 32:
                    rows[size], targets[size] = row, index.item[key & 0xFFFFFFFF]
                    is_new = True
                    for earlier in range(first, size):
                        is_new &= targets[earlier] != targets[size]
                    size += is_new
    return rows[:size], targets[:size]


@kernel
def _insert(falling: np.ndarray, key: np.int64) -> None:
    slot = len(falling) - 1
    while slot > 0 and falling[slot - 1] < key:
        falling[slot] = falling[slot - 1]
        slot -= 1
    falling[slot] = key
