"""When each cluster was in the news, to tell look-alike events apart."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY

SPREAD_DAYS = 5.0
OUT_OF_SEASON = 0.1  # an event's articles can still turn up long after it
STRENGTH = 0.3


@dataclass(frozen=True)
class Calendar:
    """Cluster c has `shares` of its dated articles on `days[starts[c] : starts[c + 1]]`.

    One more list, after the clusters', is the whole archive's.
    """

    starts: np.ndarray  # int64
    days: np.ndarray  # int32, rising
    shares: np.ndarray  # float32
    # int32 a cluster: it takes no article dated outside these days. NO_DAY if it takes any.
    first_day: np.ndarray
    last_day: np.ndarray

    @staticmethod
    def of(clusters: np.ndarray, days: np.ndarray, count: int, margin: int) -> "Calendar":
        """A cluster takes articles up to `margin` days before its first and after its last."""
        dated = days != NO_DAY
        placed = dated & (clusters != NO_CLUSTER)
        owner = np.concatenate([clusters[placed], np.full(dated.sum(), count)]).astype(np.int64)
        day = np.concatenate([days[placed], days[dated]]).astype(np.int64) - NO_DAY
        cells, articles = np.unique(owner << 32 | day, return_counts=True)
        starts = ragged.starts_of(np.bincount(cells >> 32, minlength=count + 1))
        cell_days = ((cells & 0xFFFFFFFF) + NO_DAY).astype(np.int32)
        first_day, last_day = np.full((2, count), NO_DAY, np.int32)
        bounded = np.flatnonzero(np.diff(starts)[:count])
        first_day[bounded] = cell_days[starts[bounded]] - margin
        last_day[bounded] = cell_days[starts[bounded + 1] - 1] + margin
        shares = (articles / np.bincount(owner)[cells >> 32]).astype(np.float32)
        return Calendar(starts, cell_days, shares, first_day, last_day)

    def take(self, clusters: np.ndarray) -> "Calendar":
        starts, items = ragged.take(self.starts, np.append(clusters, len(self.starts) - 2))
        first_day, last_day = self.first_day[clusters], self.last_day[clusters]
        return Calendar(starts, self.days[items], self.shares[items], first_day, last_day)

    def admits(self, clusters: np.ndarray, days: np.ndarray) -> np.ndarray:
        first, last = self.first_day[clusters], self.last_day[clusters]
        return (last == NO_DAY) | (days == NO_DAY) | ((first <= days) & (days <= last))

    def affinity(self, clusters: np.ndarray, days: np.ndarray) -> np.ndarray:
        """For each (cluster, day): its density then against the archive's, or 1 if undated."""
        bell = np.exp(-0.5 * (np.arange(int(4 * SPREAD_DAYS)) / SPREAD_DAYS) ** 2)
        arrays = self.starts, self.days, self.shares, bell
        distinct, day = np.unique(days.astype(np.int32), return_inverse=True)
        whole = np.full(len(distinct), len(self.starts) - 2, np.int32)
        archive = _densities(*arrays, whole, distinct)[day]
        known = (archive > 0) & (np.diff(self.starts)[clusters] > 0)
        ratio = _densities(*arrays, clusters, distinct[day]) / np.where(known, archive, 1)
        return np.where(known, (ratio + OUT_OF_SEASON) ** STRENGTH, 1.0)


@kernel
def _densities(
    starts: np.ndarray,
    days: np.ndarray,
    shares: np.ndarray,
    bell: np.ndarray,
    lists: np.ndarray,
    when: np.ndarray,
) -> np.ndarray:
    densities = np.zeros(len(lists))
    for query, chosen in enumerate(lists):
        low, high = starts[chosen], starts[chosen + 1]
        i = low + np.searchsorted(days[low:high], when[query] - len(bell) + 1)
        while i < high and days[i] < when[query] + len(bell):
            densities[query] += shares[i] * bell[abs(days[i] - when[query])]
            i += 1
    return densities
