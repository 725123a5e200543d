"""What the placement alone says of each cluster: its members, best first, and their dates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.describe.schema import PERIOD

MOST_PERIODS = 32


@dataclass(frozen=True)
class Members:
    """Some articles of each cluster, by cluster and then by falling score."""

    article: np.ndarray
    cluster: np.ndarray

    @staticmethod
    def distinct(clustering: Clustering) -> "Members":
        """All but the copies."""
        cluster, score = clustering.placement.cluster, clustering.placement.score
        article = np.flatnonzero((cluster != NO_CLUSTER) & (clustering.duplicate_of == NO_ARTICLE))
        article = article[np.lexsort((-score[article], cluster[article]))]
        return Members(article.astype(np.int32), cluster[article])

    def best(self, count: int) -> "Members":
        return self._where(ragged.ranks(self.cluster) < count)

    def spread(self, count: int) -> "Members":
        """The best and others at even steps down the ranking, so typical and not only central."""
        size = np.bincount(self.cluster)[self.cluster]
        return self._where(ragged.ranks(self.cluster) * count % size < count)

    def _where(self, kept: np.ndarray) -> "Members":
        return Members(self.article[kept], self.cluster[kept])


def date_columns(cluster: np.ndarray, days: np.ndarray, count: int) -> dict[str, pa.Array]:
    """The first and last dates and the timeline, given every article's cluster and day."""
    dated = (cluster != NO_CLUSTER) & (days != NO_DAY)
    cluster, days = cluster[dated].astype(np.int64), days[dated]
    undated = np.bincount(cluster, minlength=count) == 0
    first = np.where(undated, 0, days.max(initial=0)).astype(np.int32)
    last = np.where(undated, 0, days.min(initial=0)).astype(np.int32)
    np.minimum.at(first, cluster, days)
    np.maximum.at(last, cluster, days)
    step = (last - first) // MOST_PERIODS + 1
    cells, articles = np.unique(
        cluster * MOST_PERIODS + (days - first[cluster]) // step[cluster], return_counts=True
    )
    owner, period = np.divmod(cells, MOST_PERIODS)
    dates = (first[owner] + period * step[owner]).astype(np.int32)
    periods = pa.StructArray.from_arrays(
        [pa.array(dates, pa.date32()), pa.array(articles, pa.int32())], fields=list(PERIOD)
    )
    return {
        "first_date": pa.array(first, pa.date32(), mask=undated),
        "last_date": pa.array(last, pa.date32(), mask=undated),
        "timeline": lists(owner, periods, count),
        "timeline_days": pa.array(step, pa.int32(), mask=undated),
    }


def lists(owner: np.ndarray, values: pa.Array, count: int) -> pa.ListArray:
    """`values`, which are in the order of their `owner`, as one list an owner."""
    starts = ragged.starts_of(np.bincount(owner, minlength=count))
    return pa.ListArray.from_arrays(starts.astype(np.int32), values)
