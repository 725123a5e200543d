"""Articles into events, and events into stories: the seeds that profiles then grow from."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.cut import Dendrogram, best_cut
from commonality_spark.clustering.auto.fitted import LevelScores, Network
from commonality_spark.clustering.auto.items import Items
from commonality_spark.clustering.auto.key_index import build_key_index
from commonality_spark.clustering.auto.levels import EVENTS, STORIES, Level
from commonality_spark.clustering.auto.link_scores import Neighbourhoods
from commonality_spark.clustering.auto.links import find_links
from commonality_spark.clustering.auto.nodes import Nodes, build_nodes
from commonality_spark.engine.engine import Engine

LEAST_KAPPA = 0.2  # a node that no terms single out this well loses its score in proportion


@dataclass(frozen=True)
class Hierarchy:
    """For each distinct article, the keys of its groups; it may be alone in them."""

    event: np.ndarray  # which is its item in `of_events`
    story: np.ndarray
    of_articles: Dendrogram
    of_events: Dendrogram


def build_hierarchy(engine: Engine, articles: Items, scores: dict[str, LevelScores]) -> Hierarchy:
    with engine.stage(EVENTS.name):
        nodes = _nodes(engine, articles, EVENTS, scores[EVENTS.name])
        events, event = nodes.items.grouped(engine, choose_nodes(nodes, scores[EVENTS.name].node))
        of_articles = _dendrogram(nodes)
    with engine.stage(STORIES.name):
        nodes = _nodes(engine, events, STORIES, scores[STORIES.name])
        story = choose_nodes(nodes, scores[STORIES.name].node)[event]
    return Hierarchy(event, story, of_articles, _dendrogram(nodes))


def choose_nodes(nodes: Nodes, score: Network) -> np.ndarray:
    """Each item's node, in the cut that has the best expected B-cubed score."""
    articles = nodes.tree.totals(nodes.items.articles)
    # A catch-all keeps all of its links, like a good group, and may be unlike any fitted node.
    singled_out = np.clip(nodes.statistics["kappa_archive"] / LEAST_KAPPA, 0.01, 1)
    singled_out[: nodes.tree.leaves] = 1
    return best_cut(nodes.tree, articles * score(nodes.statistics) * singled_out)


def _nodes(engine: Engine, items: Items, level: Level, scores: LevelScores) -> Nodes:
    index = build_key_index(items)
    with engine.share(index) as shared:
        around = Neighbourhoods.of(items, find_links(items, shared, level), index, level)
        return build_nodes(engine, around, around.chances(scores.link), shared, level)


def _dendrogram(nodes: Nodes) -> Dendrogram:
    return Dendrogram(nodes.tree, nodes.linkage, nodes.statistics["inner_chance"])
