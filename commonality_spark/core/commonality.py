"""The commonality of a set of articles: equations (5) to (9)."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.sentences import Sentences


@dataclass(frozen=True)
class CommonMatrix:
    """The non-zero entries of one triangle of T, the element-wise product of the S matrices (5).

    They are logarithms, because T overflows.
    """

    first: np.ndarray
    second: np.ndarray
    log_value: np.ndarray


def common_matrix(sets: Sentences) -> CommonMatrix:
    first, second, log_value = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0)]
    for run in postings(sets, min_articles=len(sets)):
        first.append(run.first)
        second.append(run.second)
        log_value.append(np.log(run.counts).reshape(-1, len(sets)).sum(axis=1))
    return CommonMatrix(np.concatenate(first), np.concatenate(second), np.concatenate(log_value))


def commonality(sets: Sentences, linear: bool = False) -> float:
    """Of two or more articles: the quadratic model (7), or the linear (6) on the diagonals."""

    def log_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How often the model's sums count each stored entry."""
        return np.where(first == second, 0.0, -np.inf if linear else np.log(2))

    count = len(sets)
    common = common_matrix(sets)
    if len(common.first) == 0:
        return 0.0
    log_shared = np.logaddexp.reduce(common.log_value + log_copies(common.first, common.second))
    log_powers = np.full(count, -np.inf)
    for run in postings(sets):
        copies = np.repeat(log_copies(run.first, run.second), np.diff(run.starts))
        np.logaddexp.at(log_powers, run.articles, count * np.log(run.counts) + copies)
    return min(1.0, float(np.exp((log_shared - log_powers.mean()) / (count - 1))))
