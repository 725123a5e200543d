"""Choosing from lists of lists (see `ragged`) where NumPy would be slow."""

from collections.abc import Sequence

import numpy as np

from commonality_spark.core.compiled import kernel


@kernel
def gather(
    starts: np.ndarray, items: np.ndarray, lists: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The starts and the items of the chosen lists, laid end to end."""
    new_starts = np.zeros(len(lists) + 1, np.int64)
    for i, chosen in enumerate(lists):
        new_starts[i + 1] = new_starts[i] + starts[chosen + 1] - starts[chosen]
    new_items = np.empty(new_starts[-1], items.dtype)
    for i, chosen in enumerate(lists):
        source, target = np.uint64(starts[chosen]), np.uint64(new_starts[i])
        for offset in range(np.uint64(new_starts[i + 1] - new_starts[i])):  # unsigned: no checks
            new_items[target + offset] = items[source + offset]
    return new_starts, new_items


@kernel
def group(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: the starts of keys 0 to `count`, and the stable order of the items."""
    starts = np.zeros(count + 1, np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(count):
        starts[key + 1] += starts[key]
    free = starts.copy()
    order = np.empty(len(keys), np.int64)
    for i, key in enumerate(keys):
        order[free[key]] = i
        free[key] += 1
    return starts, order


def shards(
    columns: tuple[np.ndarray, ...], shard: np.ndarray, count: int
) -> list[tuple[np.ndarray, ...]]:
    """The rows of some columns, dealt out by each row's shard."""
    starts, order = group(shard, count)
    return [tuple(column[rows] for column in columns) for rows in np.split(order, starts[1:-1])]


def joined(parts: Sequence[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """Each column of the parts, end to end."""
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def largest(
    starts: np.ndarray, values: np.ndarray, ties: np.ndarray, count: int | np.ndarray
) -> np.ndarray:
    """A mask of each list's `count` largest positive values; of equal ones, those of lowest `ties`.

    Values are compared as float32, and ties by their low 32 bits. `count` may be by list.
    """
    bits = np.ascontiguousarray(values, np.float32).view(np.uint32)
    counts = np.full(len(starts) - 1, count, np.int32)
    return _largest(starts, bits, np.ascontiguousarray(ties).astype(np.uint32), counts)


@kernel
def _largest(
    starts: np.ndarray, bits: np.ndarray, ties: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Positive floats order like their bits, so one integer holds a value and its tie-breaker."""
    kept = np.ones(len(bits), np.bool_)
    heap = np.empty(counts.max() + 1 if len(counts) else 0, np.int64)
    for row, count in enumerate(counts):
        low, high = starts[row], starts[row + 1]
        if high - low <= count:
            continue
        heap[:count] = -1
        heap[count] = np.iinfo(np.int64).max
        for i in range(low, high):
            key = (np.int64(bits[i]) + 1 << 32) - 1 - ties[i]
            if key > heap[0]:
                slot, child = 0, 1
                while child < count:
                    child += heap[child + 1] < heap[child]
                    if heap[child] >= key:
                        break
                    heap[slot] = heap[child]
                    slot, child = child, 2 * child + 1
                heap[slot] = key
        for i in range(low, high):
            kept[i] = (np.int64(bits[i]) + 1 << 32) - 1 - ties[i] >= heap[0]
    return kept
