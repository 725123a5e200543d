"""The candidate groups of a level, and the statistics that the node score reads.

All but the conductance are of a node's members alone, and not of the merges that made it: a few
more articles can change the order of the merges, which should not change the same group's score.
"""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.auto.fitted import Statistics
from commonality_spark.clustering.auto.graph import Graph
from commonality_spark.clustering.auto.items import Items
from commonality_spark.clustering.auto.key_index import KeyIndex
from commonality_spark.clustering.auto.levels import Level
from commonality_spark.clustering.auto.link_scores import LEAST_CHANCE, Neighbourhoods
from commonality_spark.clustering.auto.node_terms import (
    Forest,
    gather_trees,
    places_nearby,
    term_statistics,
)
from commonality_spark.clustering.auto.tree import NO_NODE, Tree, build_tree
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.blocks import Shared
from commonality_spark.engine.engine import Engine

MOST_ITEMS = 20_000  # a tree, which one task must hold
SPLIT_PRIOR = 0.005  # of a node's links count as cut by any split, so a crumb is no part


@dataclass(frozen=True)
class Nodes:
    items: Items  # with each tree's vectors in one block
    tree: Tree
    linkage: np.ndarray  # the mean chance between its two children
    statistics: Statistics


def build_nodes(
    engine: Engine,
    around: Neighbourhoods,
    chances: np.ndarray,
    index: Shared[KeyIndex],
    level: Level,
) -> Nodes:
    items = around.items
    kept = chances > LEAST_CHANCE
    likely = around.strength.weighted(chances).where(kept)
    tree = build_tree(likely, items.weight)
    tree = tree.without(tree.size > MOST_ITEMS)
    vectors, partition = gather_trees(engine, items, tree)
    items = replace(items, vectors=vectors)
    first_day, last_day = _spans(tree, items)
    nearby = places_nearby(items.day, first_day, last_day, level.margins)
    forest = Forest(tree.left, tree.right, tree.size, partition, items.weight, nearby)
    terms = term_statistics(engine, items, index, forest)

    weight = tree.totals(items.weight)
    statistics = _link_statistics(tree, items, likely, around.similarity[kept])
    linkage = statistics.pop("linkage")
    statistics |= _cohesions(tree, items, weight, terms) | _time_statistics(tree, items)
    size, lost = np.log(weight), np.log(1.005 - statistics["kept_links"])
    statistics |= {
        "size": size,
        "is_item": tree.left == NO_NODE,
        "articles_an_item": np.log(tree.totals(items.articles) / tree.size),
        "best_neighbour": tree.totals(items.weight * around.strongest[:, 0]) / weight,
        "look_alikes": tree.totals(items.weight * around.look_alikes) / weight,
        # A subject keeps nine in ten of its links, and a long story nearly all.
        "log_lost_links": lost,
        "size_by_lost_links": np.minimum(size, 6) * lost,
    }
    for name in ("kappa_near", "kappa_wide", "kappa_archive", "kept_links", "inner_chance"):
        statistics[f"log_{name}"] = np.log(statistics[name] + 0.03)
    statistics = {name: values.astype(np.float32) for name, values in statistics.items()}
    return Nodes(items, tree, linkage, statistics)


def _spans(tree: Tree, items: Items) -> tuple[np.ndarray, np.ndarray]:
    """Each node's first and last day; the last is NO_DAY for an undated one."""
    merges = np.full(len(tree) - tree.leaves, NO_DAY)
    negated = np.where(items.first_day == NO_DAY, NO_DAY, -items.first_day)
    first, last = (tree.maxima(np.append(days, merges)) for days in (negated, items.last_day))
    return -first.astype(np.int64), last.astype(np.int64)


def _link_statistics(
    tree: Tree, items: Items, chances: Graph, similarity: np.ndarray
) -> Statistics:
    item_weight, is_merge = items.weight, tree.left != NO_NODE
    pairs = item_weight[chances.source] * item_weight[chances.target]
    expected = chances.weighted(chances.weight * pairs)
    joining = tree.joining(chances.source, chances.target)

    def at_join(values: np.ndarray) -> np.ndarray:
        return np.bincount(joining, values, len(tree) + 1)[:-1]

    join, join_pairs = at_join(expected.weight), at_join(pairs)
    weight, own = tree.totals(item_weight), tree.totals(item_weight**2)
    inside, degree = tree.totals(join), tree.totals(expected.degrees())
    leaving = np.maximum(degree - 2 * inside, 0)
    return {
        "inner_chance": np.where(is_merge, inside / (tree.totals(join_pairs) + 1e-9), 1),
        "inner_similarity": tree.totals(at_join(expected.weight * similarity)) / (inside + 1e-6),
        "kept_links": (2 * inside + own) / (degree + own),
        "leaving_links": np.log(leaving / weight + 0.02),
        "log_conductance": np.log(_least_conductance(tree.left, tree.right, degree + own, leaving)),
        "linkage": join / (weight[tree.left] * weight[tree.right]),
    }


@kernel
def _least_conductance(
    left: np.ndarray, right: np.ndarray, volume: np.ndarray, leaving: np.ndarray
) -> np.ndarray:
    """How cleanly each node falls in two: the links that leave a part, over the lesser volume.

    The parts tried are its children and their own best parts.
    """
    conductance, best = np.ones(len(left)), np.arange(len(left), dtype=np.int32)
    for node in np.flatnonzero(left != NO_NODE):
        for part in (left[node], right[node], best[left[node]], best[right[node]]):
            lesser = min(volume[part], volume[node] - volume[part])
            value = (leaving[part] + SPLIT_PRIOR * volume[node]) / lesser
            if value < conductance[node]:
                conductance[node], best[node] = value, part
        if best[node] == node:
            best[node] = left[node] if volume[left[node]] > volume[right[node]] else right[node]
    return conductance


def _cohesions(tree: Tree, items: Items, weight: np.ndarray, terms: Statistics) -> Statistics:
    """`terms`, with its squares turned into the mean cosines of a node's items."""
    terms = dict(terms)
    for vector, prefix in (("whole", ""), ("lead", "lead_"), ("name", "name_")):
        terms[f"{prefix}cohesion"] = terms.pop(f"{vector}_square") / weight**2
    # Reports on one template agree in their words, and far less in their names.
    in_names = tree.totals(items.weight * terms["name_cohesion"][: tree.leaves]) / weight
    expected = terms["cohesion"] * in_names
    return terms | {"names_agree": np.log((terms["name_cohesion"] + 0.01) / (expected + 0.01))}


def _time_statistics(tree: Tree, items: Items) -> Statistics:
    dated = items.day != NO_DAY
    days = (items.day - (np.median(items.day[dated]) if dated.any() else 0.0)) * dated
    weight = items.weight * dated
    total = tree.totals(weight)
    mean, mean_square = (
        tree.totals(weight * days**power) / np.maximum(total, 1) for power in (1, 2)
    )
    spread = np.log1p(np.sqrt(np.maximum(mean_square - mean**2, 0).round(2)))
    return {
        "dated": total > 0,
        "spread": spread,
        "long_run": np.maximum(spread - 1, 0) * np.log(np.maximum(total / 2, 1)),
    }
