"""Lists of lists as one flat array plus `starts`, where list i is [starts[i], starts[i + 1])."""

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners(starts: np.ndarray) -> np.ndarray:
    """The list that each item belongs to."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def take(starts: np.ndarray, lists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts of the chosen lists laid end to end, and the positions of their items."""
    lengths = starts[lists + 1] - starts[lists]
    chosen = starts_of(lengths)
    return chosen, np.repeat(starts[lists] - chosen[:-1], lengths) + np.arange(chosen[-1])


def sums(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each list's sum of integers or booleans."""
    totals = np.zeros(len(starts) - 1, np.int64)
    filled = starts[1:] > starts[:-1]
    totals[filled] = np.add.reduceat(values, starts[:-1][filled], dtype=np.int64)
    return totals


def ranks(sorted_keys: np.ndarray) -> np.ndarray:
    """Each item's position within its run of equal keys."""
    positions = np.arange(len(sorted_keys))
    first = np.ones(len(sorted_keys), bool)
    first[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return positions - np.maximum.accumulate(np.where(first, positions, 0))
