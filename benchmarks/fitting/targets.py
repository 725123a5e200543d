"""What the scores should say of a link and of a node, given the labels of some articles."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from commonality_spark.clustering.auto.items import days_apart
from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel

EVENT_DAYS = 10  # an unlabelled article further than this from a labelled one is another event
LABELLED_SHARE = 0.6  # an event node with more of it outside a fortnight is not judged


@dataclass(frozen=True)
class Targets:
    rows: np.ndarray  # the links or nodes that the labels say something of
    value: np.ndarray  # from 0 to 1
    weight: np.ndarray


def link_targets(items, source, target, item, label, are_events):
    """The share of the pairs of labelled articles across each link that have one label.

    `item` and `label` are by article.
    """
    known = label >= 0
    shape = len(items), label.max() + 1
    counts = sparse.csr_matrix((np.ones(known.sum()), (item[known], label[known])), shape)
    total = np.bincount(item[known], minlength=len(items))
    judged = (total[source] > 0) & (total[target] > 0)
    if are_events:
        remote = days_apart(items.day[source], items.day[target]) > EVENT_DAYS
        judged |= remote & (total[source] + total[target] > 0)
    rows = np.flatnonzero(judged)
    same = np.asarray(counts[source[rows]].multiply(counts[target[rows]]).sum(axis=1)).ravel()
    pairs = np.maximum(total[source[rows]] * total[target[rows]], 1)
    return Targets(rows, same / pairs, np.ones(len(rows)))


def node_targets(tree, item, label, are_events):
    """The mean of B-cubed precision and recall that its labelled articles would have."""
    position = tree.start[item[label >= 0]]
    starts = ragged.starts_of(np.bincount(position, minlength=tree.leaves))
    low, high = starts[tree.start], starts[tree.start + tree.size]
    least = LABELLED_SHARE * tree.totals(np.bincount(item)) if are_events else 0
    rows = np.flatnonzero(high - low > least)
    in_order = label[label >= 0][np.argsort(position, kind="stable")]
    value = _bcubed(low[rows], high[rows], in_order, np.bincount(in_order))
    return Targets(rows, value, (high - low)[rows] ** 0.75)


@kernel
def _bcubed(low, high, labels, totals):
    means, inside = np.zeros(len(low)), np.zeros(len(totals))
    for node in range(len(low)):
        own = labels[low[node] : high[node]]
        for label in own:
            inside[label] += 1
        for label in own:
            means[node] += (inside[label] / len(own) + inside[label] / totals[label]) / 2 / len(own)
        for label in own:
            inside[label] = 0
    return means
