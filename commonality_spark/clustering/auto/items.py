"""What a level clusters: the distinct articles, and then their events."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.item_vectors import ItemVectors
from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.blocks import Blocks, Shared
from commonality_spark.engine.engine import Engine


@dataclass(frozen=True)
class TermFacts:
    """Arrays over the vocabulary."""

    rarity: np.ndarray  # float32: the inverse document frequency
    name_share: np.ndarray  # float32
    language_share: np.ndarray  # float32: how much of the archive is in the term's language


@dataclass(frozen=True)
class Items:
    """Numbered in the order of their days, the undated first."""

    vectors: Blocks[ItemVectors]
    terms: Shared[TermFacts]
    term_count: int
    articles: np.ndarray  # how many distinct articles each item stands for
    day: np.ndarray  # int32: their median, or NO_DAY
    first_day: np.ndarray
    last_day: np.ndarray

    def __len__(self) -> int:
        return len(self.day)

    @property
    def weight(self) -> np.ndarray:
        """An item's say in a mean. A large event has more than a lone article, but not all."""
        return np.sqrt(self.articles)

    def grouped(self, engine: Engine, groups: np.ndarray) -> tuple["Items", np.ndarray]:
        """An item for each group of single articles, and the item that each article went into.

        No group may be spread over several blocks of `vectors`.
        """
        _, first_member, groups = np.unique(groups, return_index=True, return_inverse=True)
        order = np.lexsort((self.day, groups))
        sizes, days = np.bincount(groups), self.day[order]
        last = ragged.starts_of(sizes)[1:] - 1
        first = last - np.maximum(np.bincount(groups, self.day != NO_DAY).astype(int) - 1, 0)
        median = days[(first + last) // 2]
        by_day = np.lexsort((first_member, median))
        item = np.argsort(by_day).astype(np.int32)[groups]
        items = Items(
            vectors=self.vectors.map(_centroids, engine.share(item)).keep(),
            terms=self.terms,
            term_count=self.term_count,
            articles=sizes[by_day],
            day=median[by_day],
            first_day=days[first[by_day]],
            last_day=days[last[by_day]],
        )
        return items, item


def days_apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """0 unless both are dated."""
    return np.abs((one - other) * ((one != NO_DAY) & (other != NO_DAY))).astype(np.float32)


def _centroids(vectors: ItemVectors, item: np.ndarray) -> ItemVectors:
    vectors = vectors.take(np.argsort(vectors.numbers))
    return vectors.centroids(item[vectors.numbers])
