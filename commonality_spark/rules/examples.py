"""Training articles as sets of words.

A set of articles is a Python integer, one bit an article. A condition is a word's number, or its
complement (`~word`) for "the word is absent".
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from commonality_spark.rules import kernels

Conditions = tuple[int, ...]


@dataclass(frozen=True)
class Examples:
    rows: sparse.csr_array  # articles by words; words in code-point order, which breaks ties
    columns: np.ndarray  # uint64, words by packed articles
    frequencies: np.ndarray  # how many articles hold each word
    _holders: dict[int, int] = field(default_factory=dict)

    @staticmethod
    def of(rows: sparse.csr_array) -> "Examples":
        columns = kernels.packed_columns(rows.indptr, rows.indices, rows.shape[1])
        return Examples(rows, columns, np.bincount(rows.indices, minlength=rows.shape[1]))

    @property
    def everything(self) -> int:
        return (1 << self.rows.shape[0]) - 1

    def matching(self, conditions: Iterable[int], articles: int) -> int:
        for condition in conditions:
            word = max(condition, ~condition)
            if word not in self._holders:
                self._holders[word] = _as_set(self.columns[word])
            articles &= self._holders[word] if condition >= 0 else ~self._holders[word]
        return articles

    def covered(self, rules: Iterable[Conditions], articles: int) -> int:
        """Those of the articles that any of the rules matches."""
        found = 0
        for rule in rules:
            found |= self.matching(rule, articles)
        return found

    def holders_between(self, condition: int, start: int, stop: int) -> int:
        """Of the articles from `start` to `stop`, numbered from `start`. Later bits may be set."""
        packed = self.columns[max(condition, ~condition), start // 64 : (stop + 63) // 64]
        holders = _as_set(packed) >> start % 64
        return holders if condition >= 0 else ~holders

    def third(self, articles: int, seed: int) -> int:
        """A random third of the articles, rounded down."""
        return _as_set(kernels.third(self._packed(articles), np.uint64(seed)))

    def best_condition(self, positives: int, negatives: int, negation: bool) -> int | None:
        """The condition of highest FOIL gain, if any gains."""
        found, condition = kernels.best_condition(
            self.rows.indptr,
            self.rows.indices,
            self.columns,
            self.frequencies,
            self._packed(positives),
            self._packed(negatives),
            negation,
        )
        return condition if found else None

    def mask(self, articles: int) -> np.ndarray:
        packed = self._packed(articles).view(np.uint8)
        return np.unpackbits(packed, count=self.rows.shape[0], bitorder="little").view(bool)

    def _packed(self, articles: int) -> np.ndarray:
        return np.frombuffer(articles.to_bytes(self.columns.shape[1] * 8, "little"), np.uint64)


def article_set(mask: np.ndarray) -> int:
    return _as_set(np.packbits(mask, bitorder="little"))


def class_counts(rows: sparse.csr_array, labels: np.ndarray, classes: int) -> sparse.csr_array:
    """How many articles of each class hold each word. A negative label is no class."""
    articles = np.flatnonzero(labels >= 0)
    ones = np.ones(len(articles), np.int32)
    return sparse.csr_array((ones, (labels[articles], articles)), (classes, len(labels))) @ rows


def _as_set(packed: np.ndarray) -> int:
    return int.from_bytes(packed.tobytes(), "little")
