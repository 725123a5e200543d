"""What the scores should say of a link and of a node, given the labels of some articles."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from commonality_spark.clustering.auto.items import days_apart
from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel

EVENT_DAYS = 10  # an unlabelled article further than this from a labelled one is another event
LABELLED_SHARE = 0.6  # an event node with more of it outside a fortnight is not judged
# By the plain mean, a lone article of a large event still scores a half, and crumbs are a safe bet.
RECALL = 0.57  # its share in the plain mean, since a group left in pieces is the commoner fault
SIZE_POWER = 0.85  # a node's weight; a whole power would let the few largest decide the fit
HARMONIC = 0.3  # the share of the harmonic mean in a node's target


@dataclass(frozen=True)
class Labelling:
    """Arrays by article."""

    item: np.ndarray
    label: np.ndarray  # -1 for none
    are_events: bool
    only_apart: bool  # the labels are stories, which say only what is not one event


@dataclass(frozen=True)
class Targets:
    rows: np.ndarray  # the links or nodes that the labels say something of
    value: np.ndarray  # from 0 to 1
    weight: np.ndarray
    share: float = 1.0  # of the sample's weight in the fit


def link_targets(items, graph, labelling):
    """The share of the pairs of labelled articles across each link that have one label."""
    source, target, known = graph.source, graph.target, labelling.label >= 0
    item, label = labelling.item[known], labelling.label[known]
    counts = sparse.csr_matrix((np.ones(len(item)), (item, label)), (len(items), label.max() + 1))
    total = np.bincount(item, minlength=len(items))
    judged = (total[source] > 0) & (total[target] > 0)
    if labelling.are_events:
        remote = days_apart(items.day[source], items.day[target]) > EVENT_DAYS
        judged |= remote & (total[source] + total[target] > 0)
    rows = np.flatnonzero(judged)
    same = np.asarray(counts[source[rows]].multiply(counts[target[rows]]).sum(axis=1)).ravel()
    same /= np.maximum(total[source[rows]] * total[target[rows]], 1)
    kept = same == 0 if labelling.only_apart else np.ones(len(rows), bool)
    return Targets(rows[kept], same[kept], np.ones(kept.sum()), kept.sum() / max(len(rows), 1))


def node_targets(tree, labelling):
    """The mean of B-cubed precision and recall that its labelled articles would have."""
    known = (labelling.label >= 0) & (not labelling.only_apart)
    position = tree.start[labelling.item[known]]
    starts = ragged.starts_of(np.bincount(position, minlength=tree.leaves))
    low, high = starts[tree.start], starts[tree.start + tree.size]
    least = LABELLED_SHARE * tree.totals(np.bincount(labelling.item)) * labelling.are_events
    rows = np.flatnonzero(high - low > least)
    in_order = labelling.label[known][np.argsort(position, kind="stable")]
    precision, recall = _bcubed(low[rows], high[rows], in_order, np.bincount(in_order))
    plain, harmonic = (1 - RECALL) * precision + RECALL * recall, 2 / (1 / precision + 1 / recall)
    value = (1 - HARMONIC) * plain + HARMONIC * harmonic
    return Targets(rows, value, (high - low)[rows] ** SIZE_POWER)


@kernel
def _bcubed(low, high, labels, totals):
    precision, recall, inside = np.zeros(len(low)), np.zeros(len(low)), np.zeros(len(totals))
    for node in range(len(low)):
        own = labels[low[node] : high[node]]
        for label in own:
            inside[label] += 1
        for label in own:
            precision[node] += inside[label] / len(own) ** 2
            recall[node] += inside[label] / totals[label] / len(own)
        for label in own:
            inside[label] = 0
    return precision, recall
