"""The candidate groups of a level, and the statistics that the node score reads."""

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
from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.blocks import Shared
from commonality_spark.engine.engine import Engine

MOST_ITEMS = 20_000  # a tree, which one task must hold
_OF_PARENT = ("linkage", "join_chance", "join_best", "join_share", "join_balance", "join_cosine")
_OF_RELATIVES = ("size", "cohesion", "kappa_near", "kappa_archive", "kept_links", "spread")


@dataclass(frozen=True)
class Nodes:
    items: Items  # with each tree's vectors in one block
    tree: Tree
    statistics: Statistics


def build_nodes(
    engine: Engine, around: Neighbourhoods, chances: Graph, index: Shared[KeyIndex], level: Level
) -> Nodes:
    items = around.items
    # Squared, so that a few sure links count for more than many doubtful ones.
    likely = chances.weighted(chances.weight**2).where(chances.weight > LEAST_CHANCE)
    tree = build_tree(likely, items.weight)
    tree = tree.without(tree.size > MOST_ITEMS)
    vectors, partition = gather_trees(engine, items, tree)
    items = replace(items, vectors=vectors)
    first_day, last_day = _spans(tree, items)
    nearby = places_nearby(items.day, first_day, last_day, level.margins)
    forest = Forest(tree.left, tree.right, tree.size, partition, items.weight, nearby)
    terms = term_statistics(engine, items, index, forest)

    weight = tree.totals(items.weight)
    links = _link_statistics(tree, items, chances, around.similarity)
    statistics = links | _cosines(tree, weight, terms) | _time_statistics(tree, items)
    statistics |= {
        "size": np.log(weight),
        "is_item": tree.left == NO_NODE,
        "articles_an_item": np.log(tree.totals(items.articles) / tree.size),
        "best_neighbour": tree.totals(items.weight * around.strongest[:, 0]) / weight,
        "look_alikes": tree.totals(items.weight * around.look_alikes) / weight,
        "linkage": np.log(links["linkage"] + 1e-3),
    }
    for name in ("kappa_near", "kappa_wide", "kappa_archive", "kept_links", "inner_chance"):
        statistics[f"log_{name}"] = np.log(statistics[name] + 0.03)
    statistics |= _relatives(tree, weight, statistics)
    statistics = {name: values.astype(np.float32) for name, values in statistics.items()}
    return Nodes(items, tree, statistics)


def _spans(tree: Tree, items: Items) -> tuple[np.ndarray, np.ndarray]:
    """Each node's first and last day; the last is NO_DAY for an undated one."""
    merges = np.full(len(tree) - tree.leaves, NO_DAY)
    negated = np.where(items.first_day == NO_DAY, NO_DAY, -items.first_day)
    first, last = (tree.maxima(np.append(days, merges)) for days in (negated, items.last_day))
    return -first.astype(np.int64), last.astype(np.int64)


def _link_statistics(
    tree: Tree, items: Items, chances: Graph, similarity: np.ndarray
) -> Statistics:
    """Those named "join" are of the links between a node's two children, and 0 for an item."""
    item_weight, is_merge = items.weight, tree.left != NO_NODE
    pairs = item_weight[chances.source] * item_weight[chances.target]
    expected = chances.weighted(chances.weight * pairs)
    joining = tree.joining(chances.source, chances.target)

    def at_join(values: np.ndarray) -> np.ndarray:
        return np.bincount(joining, values, len(tree) + 1)[:-1]

    join, join_pairs, best = at_join(expected.weight), at_join(pairs), np.zeros(len(tree) + 1, "f4")
    np.maximum.at(best, joining, chances.weight)
    weight, own = tree.totals(item_weight), tree.totals(item_weight**2)
    inside, degree = tree.totals(join), tree.totals(expected.degrees())
    leaving = np.maximum(degree - 2 * inside, 0)
    left, right = weight[tree.left], weight[tree.right]
    return {
        "inner_chance": np.where(is_merge, inside / (tree.totals(join_pairs) + 1e-9), 1),
        "inner_similarity": tree.totals(at_join(expected.weight * similarity)) / (inside + 1e-6),
        "kept_links": (2 * inside + own) / (degree + own),
        "leaving_links": np.log(leaving / weight + 0.02),
        "linkage": join / (left * right),
        "join_chance": join / (join_pairs + 1e-9),
        "join_best": best[:-1],
        "join_links": np.log(join / np.minimum(left, right) + 0.01),
        "join_share": join / (np.minimum(leaving[tree.left], leaving[tree.right]) + 0.05),
        "join_balance": np.abs(np.log(left / right)),
    }


def _cosines(tree: Tree, weight: np.ndarray, terms: Statistics) -> Statistics:
    """`terms`, with its squares and products turned into mean cosines and centroid cosines."""
    terms = dict(terms)
    for vector, prefix in (("whole", ""), ("lead", "lead_"), ("name", "name_")):
        square, product = terms.pop(f"{vector}_square"), terms.pop(f"{vector}_product")
        lengths = np.sqrt(square[tree.left] * square[tree.right])
        terms[f"{prefix}cohesion"] = square / weight**2
        terms[f"join_{prefix}cosine"] = product / (lengths + 1e-3)
        terms[f"join_{prefix}mean"] = product / (weight[tree.left] * weight[tree.right])
    return terms


def _time_statistics(tree: Tree, items: Items) -> Statistics:
    dated = items.day != NO_DAY
    days = (items.day - (np.median(items.day[dated]) if dated.any() else 0.0)) * dated
    weight = items.weight * dated
    total = tree.totals(weight)
    mean, mean_square = (
        tree.totals(weight * days**power) / np.maximum(total, 1) for power in (1, 2)
    )
    spread = np.log1p(np.sqrt(np.maximum(mean_square - mean**2, 0).round(2)))
    both_dated = (total[tree.left] > 0) & (total[tree.right] > 0)
    return {
        "dated": total > 0,
        "spread": spread,
        "long_run": np.maximum(spread - 1, 0) * np.log(np.maximum(total / 2, 1)),
        "join_days": np.log1p(np.abs(mean[tree.left] - mean[tree.right]) * both_dated),
    }


def _relatives(tree: Tree, weight: np.ndarray, own: Statistics) -> Statistics:
    """How the node's parent was joined, and what changes towards it and the larger child."""
    nodes, has_parent = np.arange(len(tree)), tree.parent != NO_NODE
    parent = np.where(has_parent, tree.parent, nodes)
    child = np.where(weight[tree.left] > weight[tree.right], tree.left, tree.right)
    child = np.where(child == NO_NODE, nodes, child)
    # Position 0 is an item, whose values say that nothing was joined.
    joined = np.where(has_parent, tree.parent, 0)
    return {
        "has_parent": has_parent,
        **{f"parent_{name}": own[name][joined] for name in _OF_PARENT},
        **{f"parent_{name}_change": own[name][parent] - own[name] for name in _OF_RELATIVES},
        **{f"child_{name}_change": own[name][child] - own[name] for name in _OF_RELATIVES[1:5]},
    }
