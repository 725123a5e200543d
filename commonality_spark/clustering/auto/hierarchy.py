"""Articles into events, and events into stories: the seeds that profiles then grow from."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.cut import best_cut, dissolved, narrowed
from commonality_spark.clustering.auto.fitted import LevelScores, Network
from commonality_spark.clustering.auto.items import Items
from commonality_spark.clustering.auto.key_index import build_key_index
from commonality_spark.clustering.auto.levels import EVENTS, STORIES, Level
from commonality_spark.clustering.auto.link_scores import FirstEstimate, Neighbourhoods
from commonality_spark.clustering.auto.links import find_links
from commonality_spark.clustering.auto.nodes import Nodes, build_nodes
from commonality_spark.engine.engine import Engine


@dataclass(frozen=True)
class Hierarchy:
    """A key for the group of each distinct article, which may be alone in it."""

    cluster: np.ndarray
    story: np.ndarray


def build_hierarchy(
    engine: Engine, articles: Items, scores: dict[str, LevelScores], granularity: float
) -> Hierarchy:
    with engine.stage(EVENTS.name):
        nodes = _nodes(engine, articles, EVENTS, scores[EVENTS.name])
        event_cut = choose_nodes(nodes, scores[EVENTS.name].node)
        events, event = nodes.items.grouped(engine, event_cut)
        cluster = narrowed(nodes, event_cut, max(granularity, 0))
    with engine.stage(STORIES.name):
        nodes = _nodes(engine, events, STORIES, scores[STORIES.name])
        story_cut = choose_nodes(nodes, scores[STORIES.name].node)
        if granularity < 0:
            cluster = dissolved(nodes, story_cut, 1 + granularity)[event]
    return Hierarchy(cluster, story_cut[event])


def choose_nodes(nodes: Nodes, score: Network) -> np.ndarray:
    """Each item's node, in the cut that has the best expected B-cubed score."""
    articles = nodes.tree.totals(nodes.items.articles)
    return best_cut(nodes.tree, articles * score(nodes.statistics))


def _nodes(engine: Engine, items: Items, level: Level, scores: LevelScores) -> Nodes:
    with engine.share(build_key_index(items)) as index:
        around = Neighbourhoods.of(items, find_links(items, index, level), level)
        chances = FirstEstimate.of(around, scores.first_link).revised(scores.link)
        return build_nodes(engine, around, chances, index, level)
