"""The candidate links between items, and what their two ends have in common."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from commonality_spark.clustering.auto.item_vectors import HEADLINE, LEAD, UNIT, WHOLE, ItemVectors
from commonality_spark.clustering.auto.items import Items, TermFacts
from commonality_spark.clustering.auto.key_index import KeyIndex, candidates
from commonality_spark.clustering.auto.levels import Level
from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel
from commonality_spark.engine.blocks import Shared

# Each is from 0 to 1. Those of one end are stored twice, the lesser first.
OF_BOTH = (
    "whole_cosine",
    "lead_cosine",
    "headline_cosine",
    "name_cosine",
    "heaviest_match",
    "other_matches",
    "lead_rarity",
)

OF_ONE = (
    "whole_found",  # the share of its squared length that is in terms which the other has
    "lead_found",
    "headline_in_lead",
    "lead_names",  # the share of its lead's squared length that is names
    "lead_names_missing",  # and that is names which the other lacks
    "names_missing",
)
OVERLAPS = (*OF_BOTH, *(f"{name}_{end}" for name in OF_ONE for end in ("min", "max")))
OVERLAP_UNIT = UNIT * UNIT
RARITY_UNIT = 150  # "lead_rarity" is the summed rarity of the terms in both leads, over this
# A vector travels to every partition that holds one of its candidates. So partitions are runs of
# items in time order, and their number goes by the items alone: comparing is cheap.
ITEMS_A_PARTITION = 25_000
_BOTH, _ONE = len(OF_BOTH), len(OF_ONE)


@dataclass(frozen=True)
class Links:
    """Sorted by (source, target), with source < target."""

    source: np.ndarray  # int32 item numbers
    target: np.ndarray
    overlaps: np.ndarray  # uint16, a row a link and a column for each of OVERLAPS


@dataclass(frozen=True)
class _Request:
    """Vectors on their way to a partition: its own, and those to compare with its own."""

    vectors: ItemVectors
    source: np.ndarray
    target: np.ndarray


def find_links(items: Items, index: Shared[KeyIndex], level: Level) -> Links:
    count = 2 * ceil(len(items) / ITEMS_A_PARTITION / 2)  # even, as most machines' cores are
    requests = items.vectors.exchange(_split_requests, count, index, level)
    keys, overlaps = selection.joined(requests.map(_compare, items.terms, len(items)).collect())
    requests.release()
    order = np.argsort(keys, kind="stable")  # which merges the partitions' sorted runs
    first = order[np.diff(keys[order], prepend=-1) > 0]
    keys = keys[first]
    return Links((keys >> 32).astype(np.int32), keys.astype(np.int32), overlaps.take(first, axis=0))


def _split_requests(
    vectors: ItemVectors, count: int, index: KeyIndex, level: Level
) -> list[_Request | None]:
    rows, targets = candidates(vectors, index, level)
    own, wanted = (
        index.place[items].astype(np.int64) * count // len(index.place)
        for items in (vectors.numbers, targets)
    )
    starts, order = selection.group(wanted, count)
    requests = []
    for partition, asked in enumerate(np.split(order, starts[1:-1])):
        needed = own == partition
        needed[rows[asked]] = True
        sent = vectors.take(np.flatnonzero(needed))
        request = _Request(sent, vectors.numbers[rows[asked]], targets[asked])
        requests.append(request if needed.any() else None)
    return requests


def _compare(
    requests: list[_Request], terms: TermFacts, item_count: int
) -> tuple[np.ndarray, np.ndarray]:
    vectors = ItemVectors.concatenate([request.vectors for request in requests])
    source, target = selection.joined([(each.source, each.target) for each in requests])
    low, high = np.minimum(source, target), np.maximum(source, target)
    keys = np.sort(low.astype(np.int64) << 32 | high)
    keys = keys[np.diff(keys, prepend=-1) > 0]  # much faster than NumPy 2's `unique`
    row = np.zeros(item_count, np.int32)
    row[vectors.numbers] = np.arange(len(vectors.numbers))
    name_share = np.round(terms.name_share * UNIT).astype(np.uint8)
    return keys, _overlaps(
        vectors.starts,
        vectors.terms,
        vectors.weights,
        name_share,
        np.round(terms.rarity * (OVERLAP_UNIT / RARITY_UNIT)).astype(np.int32),
        row[keys >> 32],
        row[keys & 0xFFFFFFFF],
    )


@kernel
def _overlaps(
    starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    name_share: np.ndarray,
    rarity: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    """Of pairs of rows; equal sources stand together, so each is spread out once."""
    names = np.zeros((len(starts) - 1, 2), np.int64)  # the squared length in names: whole, lead
    for row in range(len(names)):
        for i in range(starts[row], starts[row + 1]):
            for vector in (WHOLE, LEAD):
                names[row, vector] += np.int64(weights[i, vector]) ** 2 * name_share[terms[i]]
    overlaps = np.empty((len(source), _BOTH + 2 * _ONE), np.uint16)
    slot = np.full(len(name_share), -1, np.int32)
    shared = np.empty((np.diff(starts).max() + 1 if len(source) else 0, 2), np.int64)
    both, one = np.empty(_BOTH, np.int64), np.empty((2, _ONE), np.int64)
    for link, row in enumerate(source):
        if link == 0 or row != source[link - 1]:
            for i in range(starts[row], starts[row + 1]):
                slot[terms[i]] = i
        count = 0
        for j in range(starts[target[link]], starts[target[link] + 1]):
            shared[count, 0], shared[count, 1] = slot[terms[j]], j
            count += (slot[terms[j]] >= starts[row]) & (slot[terms[j]] < starts[row + 1])
        both[:], one[:] = 0, 0
        for match in range(count):
            i, j = shared[match, 0], shared[match, 1]
            name = np.int64(name_share[terms[i]])
            whole = np.int64(weights[i, WHOLE]) * weights[j, WHOLE]
            lead = np.int64(weights[i, LEAD]) * weights[j, LEAD]
            both[0] += whole
            both[1] += lead
            both[2] += np.int64(weights[i, HEADLINE]) * weights[j, HEADLINE]
            both[3] += whole * name
            both[4] = max(both[4], (whole + lead) // 2)
            both[5] += (whole + lead) // 2
            both[6] += rarity[terms[i]] * (lead > 0)
            for end in range(2):
                own, other = shared[match, end], shared[match, 1 - end]
                whole, lead = np.int64(weights[own, WHOLE]) ** 2, np.int64(weights[own, LEAD]) ** 2
                one[end, 0] += whole
                one[end, 1] += lead
                one[end, 2] += np.int64(weights[own, HEADLINE]) ** 2 * (weights[other, LEAD] > 0)
                one[end, 4] += lead * name
                one[end, 5] += whole * name
        for end, own in enumerate((row, target[link])):
            one[end, 3] = names[own, LEAD] // UNIT
            one[end, 4] = (names[own, LEAD] - one[end, 4]) // UNIT
            one[end, 5] = (names[own, WHOLE] - one[end, 5]) // UNIT
        both[5] -= both[4]
        lengths = np.sqrt(np.float64(names[row, WHOLE] * names[target[link], WHOLE]))
        both[3] = OVERLAP_UNIT * both[3] / (lengths + 0.02 * UNIT * OVERLAP_UNIT)
        for column in range(_BOTH):
            overlaps[link, column] = min(both[column], OVERLAP_UNIT)
        for column in range(_ONE):
            low, high = min(one[0, column], one[1, column]), max(one[0, column], one[1, column])
            overlaps[link, _BOTH + 2 * column] = min(low, OVERLAP_UNIT)
            overlaps[link, _BOTH + 2 * column + 1] = min(high, OVERLAP_UNIT)
    return overlaps
