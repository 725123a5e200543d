"""Description lengths in bits, after Cohen (1995) and Quinlan (1995)."""

from functools import cache
from math import log2


@cache
def rule_bits(conditions: int, possible: int) -> float:
    """Halved, as Cohen does, because conditions are redundant."""
    length = log2(conditions) + 2 * log2(log2(conditions)) if conditions > 1 else 0.0
    return 0.5 * (length + _subset_bits(possible, conditions, conditions))


def exception_bits(
    covered: int, uncovered: int, false_positives: int, false_negatives: int, share: float
) -> float:
    """`share` is the part of the errors that are expected to be false positives."""
    errors = false_positives + false_negatives
    if covered > uncovered:
        expected_positives, expected_negatives = share * errors, float(false_negatives)
    else:
        expected_positives, expected_negatives = float(false_positives), (1 - share) * errors
    return (
        log2(covered + uncovered + 1)
        + _subset_bits(covered, false_positives, expected_positives)
        + _subset_bits(uncovered, false_negatives, expected_negatives)
    )


def _subset_bits(size: int, chosen: int, expected: float) -> float:
    if size == 0:
        return 0.0
    chance = min(max(expected / size, 1e-12), 1 - 1e-12)
    return -chosen * log2(chance) - (size - chosen) * log2(1 - chance)
