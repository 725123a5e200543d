"""How well clusters match known events: the paper's measures and the usual ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class ClusterScores:
    """B-cubed, NMI and ARI take each unassigned article as a cluster of its own."""

    articles: int
    events: int
    clusters: int
    unassigned_share: float
    bcubed_precision: float
    bcubed_recall: float
    bcubed_f1: float
    nmi: float  # normalised by the arithmetic mean of the entropies
    ari: float
    accuracy: float  # the paper's: an event counts in only one of the clusters it leads
    purity: float  # over the assigned articles
    single: int  # clusters that are the main one of one event
    merged: int  # of several
    split: int  # of none


@dataclass(frozen=True)
class _Cells:
    """The non-empty cells of the table of events by clusters."""

    event: np.ndarray
    cluster: np.ndarray
    count: np.ndarray

    @staticmethod
    def of(event: np.ndarray, cluster: np.ndarray) -> "_Cells":
        keys, count = np.unique(event.astype(np.int64) << 32 | cluster, return_counts=True)
        return _Cells(keys >> 32, keys & 0xFFFFFFFF, count)

    def take(self, cells: np.ndarray) -> "_Cells":
        return _Cells(self.event[cells], self.cluster[cells], self.count[cells])

    def largest_by(self, group: np.ndarray) -> "_Cells":
        """Each group's largest cell; on a tie, the first event and then the first cluster."""
        order = np.lexsort((-self.count, group))
        return self.take(order[np.unique(group[order], return_index=True)[1]])


def score_clusters(labels: ArrayLike, clusters: ArrayLike) -> ClusterScores:
    """Each of at least one article has a label, and a cluster id that is negative for none."""
    event = np.unique(np.asarray(labels), return_inverse=True)[1]
    given = np.asarray(clusters, np.int64)
    assigned = given >= 0
    ids, numbers = np.unique(given[assigned], return_inverse=True)
    cluster = len(ids) + np.cumsum(~assigned) - 1
    cluster[assigned] = numbers

    cells = _Cells.of(event, cluster)
    event_sizes, cluster_sizes = np.bincount(event), np.bincount(cluster)
    precision = float(np.sum(cells.count**2 / cluster_sizes[cells.cluster]) / len(event))
    recall = float(np.sum(cells.count**2 / event_sizes[cells.event]) / len(event))

    real = cells.take(cells.cluster < len(ids))
    leading = real.largest_by(real.cluster)
    events_led = np.bincount(real.largest_by(real.event).cluster, minlength=len(ids))
    return ClusterScores(
        articles=len(event),
        events=len(event_sizes),
        clusters=len(ids),
        unassigned_share=float(np.mean(~assigned)),
        bcubed_precision=precision,
        bcubed_recall=recall,
        bcubed_f1=2 * precision * recall / (precision + recall),
        nmi=_nmi(event_sizes, cluster_sizes, cells.count),
        ari=_ari(event_sizes, cluster_sizes, cells.count),
        accuracy=int(leading.largest_by(leading.event).count.sum()) / len(event),
        purity=int(leading.count.sum()) / max(int(assigned.sum()), 1),
        single=int(np.sum(events_led == 1)),
        merged=int(np.sum(events_led > 1)),
        split=int(np.sum(events_led == 0)),
    )


def _nmi(event_sizes: np.ndarray, cluster_sizes: np.ndarray, cell_sizes: np.ndarray) -> float:
    def entropy(sizes: np.ndarray) -> float:
        shares = sizes / sizes.sum()
        return float(-np.sum(shares * np.log(shares)))

    apart = entropy(event_sizes) + entropy(cluster_sizes)
    return max(0.0, 2 * (apart - entropy(cell_sizes)) / apart) if apart else 1.0


def _ari(event_sizes: np.ndarray, cluster_sizes: np.ndarray, cell_sizes: np.ndarray) -> float:
    def pairs(sizes: np.ndarray) -> int:
        return int(np.sum(sizes * (sizes - 1) // 2))

    events, clusters, both = pairs(event_sizes), pairs(cluster_sizes), pairs(cell_sizes)
    if events == clusters == both:
        return 1.0
    expected = events * clusters / pairs(event_sizes.sum(keepdims=True))
    return (both - expected) / ((events + clusters) / 2 - expected)
