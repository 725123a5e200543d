"""What the placement alone says of each group: its members, best first, and their dates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_DAY
from commonality_spark.describe.schema import PERIOD

MOST_PERIODS = 32


@dataclass(frozen=True)
class Members:
    """Some articles of each group, by group and then by falling score."""

    article: np.ndarray
    group: np.ndarray
    score: np.ndarray  # float32: the similarity to the group's profile

    @staticmethod
    def ranked(article: np.ndarray, group: np.ndarray, score: np.ndarray) -> "Members":
        order = np.lexsort((-score, group))
        return Members(
            article.astype(np.int32), group.astype(np.int32), score.astype(np.float32)
        ).take(order)

    def sizes(self, count: int) -> np.ndarray:
        return np.bincount(self.group, minlength=count)

    def best(self, count: int) -> "Members":
        return self.take(ragged.ranks(self.group) < count)

    def spread(self, count: int) -> "Members":
        """The best and others at even steps down the ranking, so typical and not only central."""
        size = np.bincount(self.group)[self.group]
        return self.take(ragged.ranks(self.group) * count % size < count)

    def take(self, kept: np.ndarray) -> "Members":
        return Members(self.article[kept], self.group[kept], self.score[kept])

    def distinct_values(self, values: np.ndarray, count: int) -> np.ndarray:
        """How many different `values`, which are int32 by article number, each group has."""
        cells = np.sort(self.group.astype(np.int64) << 32 | values[self.article].view(np.uint32))
        return np.bincount(cells[ragged.ranks(cells) == 0] >> 32, minlength=count)


def date_columns(members: Members, days: np.ndarray, count: int) -> dict[str, pa.Array]:
    """The first and last dates and the timeline. `days` is by article number."""
    dated = members.take(days[members.article] != NO_DAY)
    group, days = dated.group.astype(np.int64), days[dated.article]
    undated = np.bincount(group, minlength=count) == 0
    first = np.where(undated, 0, days.max(initial=0)).astype(np.int32)
    last = np.where(undated, 0, days.min(initial=0)).astype(np.int32)
    np.minimum.at(first, group, days)
    np.maximum.at(last, group, days)
    step = (last - first) // MOST_PERIODS + 1
    cells, articles = np.unique(
        group * MOST_PERIODS + (days - first[group]) // step[group], return_counts=True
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


def rows_of(articles: pa.Table, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of some article numbers a block holds, and in which rows."""
    rows = pc.index_in(numbers, value_set=articles["number"]).fill_null(-1).to_numpy()
    return np.flatnonzero(rows >= 0), rows[rows >= 0]
