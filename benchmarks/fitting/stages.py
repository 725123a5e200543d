"""Fitting a level's three scores in turn, each on what the one before makes of the samples."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.fitting.regression import fit_network
from benchmarks.fitting.samples import Sample
from benchmarks.fitting.targets import Labelling, link_targets, node_targets
from benchmarks.inline import InlineEngine, InlineShared
from commonality_spark.clustering.auto.fitted import Network
from commonality_spark.clustering.auto.hierarchy import choose_nodes
from commonality_spark.clustering.auto.key_index import build_key_index
from commonality_spark.clustering.auto.levels import EVENTS, STORIES
from commonality_spark.clustering.auto.link_scores import FirstEstimate, Neighbourhoods
from commonality_spark.clustering.auto.links import find_links
from commonality_spark.clustering.auto.nodes import build_nodes

# Networks averaged in the node score. A few large nodes decide the stories, so one fit is erratic.
NODE_MEMBERS = {EVENTS.name: 1, STORIES.name: 3}


@dataclass(frozen=True)
class Linked:
    """A sample at one level, up to where the scores come in."""

    sample: Sample
    item: np.ndarray  # by article
    index: InlineShared
    around: Neighbourhoods

    @staticmethod
    def of(sample, items, item, level):
        index = InlineShared(build_key_index(items))
        around = Neighbourhoods.of(items, find_links(items, index, level), level)
        return Linked(sample, item, index, around)


def linked_articles(samples):
    return [Linked.of(each, each.originals.items, each.originals.item, EVENTS) for each in samples]


def fit_scores(articles, left_out=()):
    """The document of both levels' scores. It sees no label of the sources that are left out."""
    articles = [each for each in articles if set(each.sample.source) - {"", *left_out}]
    event_scores, nodes = fit_level(articles, EVENTS, left_out)
    events = linked_events(articles, nodes, Network.from_document(event_scores["node"]))
    return {EVENTS.name: event_scores, STORIES.name: fit_level(events, STORIES, left_out)[0]}


def linked_events(articles, all_nodes, score):
    linked = []
    for each, nodes in zip(articles, all_nodes, strict=True):
        events, event = nodes.items.grouped(InlineEngine(), choose_nodes(nodes, score))
        linked.append(Linked.of(each.sample, events, event[each.item], STORIES))
    return linked


def fit_level(inputs, level, left_out):
    """The level's document, and the nodes of each input."""
    labellings = [_labelling(each, level, left_out) for each in inputs]

    def fitted(examples_of, parts, members=1):
        examples = [
            (each.sample.weight, *examples_of(part, labelling))
            for each, part, labelling in zip(inputs, parts, labellings, strict=True)
        ]
        document = fit_network([each for each in examples if len(each[1].rows)], members)
        return document, Network.from_document(document)

    arounds, document = [each.around for each in inputs], {}
    document["first_link"], network = fitted(_first_link_examples, arounds)
    estimates = [FirstEstimate.of(around, network) for around in arounds]
    document["link"], network = fitted(_link_examples, estimates)
    nodes = [
        build_nodes(InlineEngine(), each.around, estimate.revised(network), each.index, level)
        for each, estimate in zip(inputs, estimates, strict=True)
    ]
    document["node"], _ = fitted(_node_examples, nodes, NODE_MEMBERS[level.name])
    return document, nodes


def _labelling(linked, level, left_out):
    sample, hidden = linked.sample, np.isin(linked.sample.source, list(left_out))
    are_events = level is EVENTS and bool((sample.event >= 0).any())
    label = np.where(hidden, -1, sample.event if are_events else sample.chain)
    return Labelling(linked.item, label, are_events, only_apart=level is EVENTS and not are_events)


def _first_link_examples(around, labelling):
    return link_targets(around.items, around.strength, labelling), around.statistics


def _link_examples(estimate, labelling):
    items = estimate.neighbourhoods.items
    return link_targets(items, estimate.graph, labelling), estimate.statistics


def _node_examples(nodes, labelling):
    return node_targets(nodes.tree, labelling), partial(_rows_of, nodes.statistics)


def _rows_of(statistics, rows):
    return {name: values[rows] for name, values in statistics.items()}
