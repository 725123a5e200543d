"""Fitting a level's link score, and then its node score on the trees that the links give.

The node score must allow for the errors that the links have on a corpus they were not fitted on.
So each corpus gives a second tree, from a link score fitted without it (cross-fitting).
"""

from dataclasses import dataclass
from functools import cache, partial
from itertools import compress

import numpy as np

from benchmarks.fitting.labels import CORPUS_FOLDS
from benchmarks.fitting.regression import Examples, Recipe, fit_network
from benchmarks.fitting.samples import Sample
from benchmarks.fitting.targets import Labelling, link_targets, node_targets
from commonality_spark.clustering.auto.fitted import Network
from commonality_spark.clustering.auto.hierarchy import choose_nodes
from commonality_spark.clustering.auto.key_index import build_key_index
from commonality_spark.clustering.auto.levels import EVENTS, STORIES
from commonality_spark.clustering.auto.link_scores import Neighbourhoods
from commonality_spark.clustering.auto.links import find_links
from commonality_spark.clustering.auto.nodes import build_nodes
from commonality_spark.engine.inline import InlineEngine, InlineShared

LINKS = Recipe(rows=80_000, epochs=3, penalty=0.4)
# A few large nodes decide the stories, so one fit is erratic.
NODES = {
    EVENTS.name: Recipe(rows=200_000, epochs=4, penalty=0.1),
    STORIES.name: Recipe(rows=200_000, epochs=4, penalty=0.1, members=5),
}
# Links are fitted mostly to a real archive, and nodes to every kind of input.
FORTNIGHTS_IN_LINKS = 2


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
        around = Neighbourhoods.of(items, find_links(items, index, level), index.value, level)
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
    weights = np.array([each.sample.weight for each in inputs])
    in_links = weights * [FORTNIGHTS_IN_LINKS if _is_real(each) else 1 for each in inputs]
    examples = [
        Examples.drawn(
            link_targets(each.around.items, each.around.strength, labelling),
            each.around.statistics,
            LINKS.rows * share,
        )
        for each, labelling, share in zip(inputs, labellings, in_links / sum(in_links), strict=True)
    ]

    @cache
    def link_score(hidden):
        seen = (hidden.isdisjoint(each.sample.source) for each in inputs)
        return fit_network(list(compress(examples, seen)), LINKS)

    recipe, nodes, node_examples = NODES[level.name], [], []
    for each, labelling, share in zip(inputs, labellings, weights / sum(weights), strict=True):
        fits = list(dict.fromkeys([frozenset(), _related(each.sample)]))
        for hidden in fits:
            chances = each.around.chances(Network.from_document(link_score(hidden)))
            built = build_nodes(InlineEngine(), each.around, chances, each.index, level)
            targets, count = node_targets(built.tree, labelling), recipe.rows * share / len(fits)
            node_examples.append(
                Examples.drawn(targets, partial(_rows_of, built.statistics), count)
            )
        nodes.append(built)
    return {"link": link_score(frozenset()), "node": fit_network(node_examples, recipe)}, nodes


def _is_real(linked):
    return linked.sample.shape in ("in the archive", "in twelve weeks", "alone")


def _related(sample):
    """The corpora of its fold. The fortnights are so many that none sways the link score."""
    for scored, hidden in CORPUS_FOLDS:
        if not set(scored).isdisjoint(sample.source):
            return frozenset(scored + hidden)
    return frozenset()


def _labelling(linked, level, left_out):
    sample, hidden = linked.sample, np.isin(linked.sample.source, list(left_out))
    are_events = level is EVENTS and bool((sample.event >= 0).any())
    label = np.where(hidden, -1, sample.event if are_events else sample.chain)
    return Labelling(linked.item, label, are_events, only_apart=level is EVENTS and not are_events)


def _rows_of(statistics, rows):
    return {name: values[rows] for name, values in statistics.items()}
