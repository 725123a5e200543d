"""What the terms of a node's items say of it. Each partition walks whole trees, leaves first."""

from typing import NamedTuple

import numpy as np

from commonality_spark.clustering.auto.fitted import Statistics
from commonality_spark.clustering.auto.item_vectors import (
    ITEM_BYTES,
    KEY,
    LEAD,
    LEAD_SHARE,
    UNIT,
    WHOLE,
    ItemVectors,
)
from commonality_spark.clustering.auto.items import Items, TermFacts
from commonality_spark.clustering.auto.key_index import KeyIndex
from commonality_spark.clustering.auto.tree import NO_NODE, Tree
from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.blocks import Blocks, Shared
from commonality_spark.engine.engine import Engine

SUMMED_TERMS = 192  # a node keeps the heaviest of its summed vector, which bounds a merge's cost
TOP_TERMS = 12
# Against all of a large archive, the same event would have a lower kappa than in a small one. So
# the holders outside a node are scaled down to what this many items would have.
BACKGROUND = 2500
UNSEEN = 8  # items imagined beside a node, or nothing would single out an archive of one event

COLUMNS = (
    *("whole_square", "lead_square", "name_square"),  # of the weighted sum of its vectors
    *("kappa_near", "kappa_wide", "kappa_archive"),  # the mean of its three best terms'
    "best_kappa",
    "coverage",  # the share of its items that have a top term among their keys, on average
    "best_coverage",
    "rarity",  # of its top terms
    "name_share",
)
_WIDTH = len(COLUMNS)


class Forest(NamedTuple):
    """What every partition knows of the tree."""

    left: np.ndarray
    right: np.ndarray
    size: np.ndarray
    partition: np.ndarray  # by node
    weight: np.ndarray  # by item
    nearby: np.ndarray  # int32 [node, margin]: the first and the end place in the key index


def gather_trees(
    engine: Engine, items: Items, tree: Tree
) -> tuple[Blocks[ItemVectors], np.ndarray]:
    """The vectors, with each tree of the forest in one partition, and every node's partition."""
    count = items.vectors.targets_for(ITEM_BYTES * len(items))
    root = tree.highest_above(tree.parent == NO_NODE)
    # By the trees' first items, so that a partition is a stretch of time where it can be.
    roots, first = np.unique(root, return_index=True)
    roots = roots[np.argsort(first)]
    of_root = np.zeros(len(tree), np.int32)
    of_root[roots] = (np.cumsum(tree.size[roots]) - tree.size[roots] / 2) * count // tree.leaves
    partition = of_root[root]
    gathered = items.vectors.exchange(_split, count, engine.share(partition))
    return gathered.map(ItemVectors.concatenate), partition[tree.order[tree.start]]


def places_nearby(
    days: np.ndarray, first_day: np.ndarray, last_day: np.ndarray, margins: tuple[int, int]
) -> np.ndarray:
    """For `Forest.nearby`. An undated node is near to everything."""
    low = np.stack([days.searchsorted(first_day - margin) for margin in margins], axis=1)
    high = np.stack([days.searchsorted(last_day + margin, "right") for margin in margins], axis=1)
    nearby = np.stack([low, high], axis=2).astype(np.int32)
    nearby[last_day == NO_DAY] = 0, len(days)
    return nearby


def term_statistics(
    engine: Engine, items: Items, index: Shared[KeyIndex], forest: Forest
) -> Statistics:
    """`items.vectors` is from `gather_trees`."""
    with engine.share(forest) as shared:
        nodes, rows = selection.joined(
            items.vectors.map(_of_block, shared, index, items.terms).collect()
        )
    return dict(zip(COLUMNS, rows[np.argsort(nodes)].T, strict=True))


def _split(vectors: ItemVectors, count: int, partition: np.ndarray) -> list[ItemVectors | None]:
    starts, order = selection.group(partition[vectors.numbers], count)
    return [vectors.take(rows) if len(rows) else None for rows in np.split(order, starts[1:-1])]


def _of_block(
    vectors: ItemVectors, forest: Forest, index: KeyIndex, terms: TermFacts
) -> tuple[np.ndarray, np.ndarray]:
    vectors = vectors.take(np.argsort(vectors.numbers))
    nodes = np.flatnonzero(np.isin(forest.partition, forest.partition[vectors.numbers[:1]]))
    children = nodes.searchsorted(np.stack([forest.left[nodes], forest.right[nodes]], axis=1))
    facts = np.stack([terms.name_share, terms.rarity, terms.language_share], axis=1)
    leaves = vectors.starts, vectors.terms, vectors.weights
    return nodes, _walk(nodes, children, leaves, forest, index, facts)


@kernel
def _walk(
    nodes: np.ndarray,
    children: np.ndarray,
    leaves: tuple[np.ndarray, np.ndarray, np.ndarray],
    forest: Forest,
    index: KeyIndex,
    facts: np.ndarray,
) -> np.ndarray:
    """A node's sum has a row a term: its whole and lead weights, and how many hold it as a key.

    `children` are positions in `nodes`; `facts` has rows of (name share, rarity, language share).
    """
    starts, leaf_terms, leaf_weights = leaves
    rows = np.zeros((len(nodes), _WIDTH), np.float32)
    nothing = np.empty(0, np.int32), np.empty((0, 3), np.float32)
    summed = [nothing] * len(nodes)
    slot = np.full(len(facts), -1, np.int32)
    for at, node in enumerate(nodes):
        row = rows[at]
        if at < len(starts) - 1:
            terms = leaf_terms[starts[at] : starts[at + 1]].copy()
            sums = np.empty((len(terms), 3), np.float32)
            for i, term in enumerate(terms):
                own = leaf_weights[starts[at] + i]
                sums[i, 0] = own[WHOLE] * forest.weight[node] / UNIT
                sums[i, 1] = own[LEAD] * forest.weight[node] / UNIT
                sums[i, 2] = own[KEY]
                row[0] += sums[i, 0] ** 2
                row[1] += sums[i, 1] ** 2
                row[2] += sums[i, 0] ** 2 * facts[term, 0]
        else:
            left, right = children[at]
            terms, sums = _added(summed[left], summed[right], slot, facts, row[:3])
            for column in range(3):
                row[column] = rows[left, column] + rows[right, column] + 2 * row[column]
            summed[left] = summed[right] = nothing
        weight = (1 - LEAD_SHARE) * sums[:, 0] + LEAD_SHARE * sums[:, 1]
        if len(terms) > 2 * SUMMED_TERMS:
            kept = np.argsort(-weight)[:SUMMED_TERMS]
            terms, sums, weight = terms[kept], sums[kept], weight[kept]
        summed[at] = terms, sums
        _describe(
            terms, sums[:, 2], weight, forest.size[node], forest.nearby[node], index, facts, row[3:]
        )
    return rows


@kernel
def _added(
    one: tuple[np.ndarray, np.ndarray],
    other: tuple[np.ndarray, np.ndarray],
    slot: np.ndarray,
    facts: np.ndarray,
    products: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The sum of two sums, with their dot products added to `products`. `slot` is left at -1."""
    terms, sums = np.concatenate((one[0], other[0])), np.concatenate((one[1], other[1]))
    size = len(one[0])
    for i in range(size):
        slot[terms[i]] = i
    for j in range(size, len(terms)):
        i = slot[terms[j]]
        if i < 0:
            terms[size] = terms[j]
            for column in range(3):
                sums[size, column] = sums[j, column]
            size += 1
        else:
            products[0] += sums[i, 0] * sums[j, 0]
            products[1] += sums[i, 1] * sums[j, 1]
            products[2] += sums[i, 0] * sums[j, 0] * facts[terms[i], 0]
            for column in range(3):
                sums[i, column] += sums[j, column]
    for term in one[0]:
        slot[term] = -1
    return terms[:size], sums[:size]


@kernel
def _describe(
    terms: np.ndarray,
    holders: np.ndarray,
    weight: np.ndarray,
    size: int,
    nearby: np.ndarray,
    index: KeyIndex,
    facts: np.ndarray,
    row: np.ndarray,
) -> None:
    """Fill the columns from "kappa_near" on.

    A term's kappa is Cohen's, between being in the node and having the term as a key:
    2(U - E) / (n + U⁰ - 2E + 1), where E = n·U⁰/N is what chance gives among the N items in view.
    """
    top = np.zeros(min(TOP_TERMS, len(terms)), np.int64)
    for i in range(len(terms)):
        at = min(i, len(top))
        while at > 0 and weight[top[at - 1]] < weight[i]:
            if at < len(top):
                top[at] = top[at - 1]
            at -= 1
        if at < len(top):
            top[at] = i
    best = np.zeros((3, 3))
    total = 1e-9
    for entry in top:
        term, inside = terms[entry], np.float64(holders[entry])
        held = index.places[index.starts[term] : index.starts[term + 1]]
        for view in range(3):
            everywhere, in_view = np.float64(len(held)), len(index.day) * facts[term, 2]
            if view < 2:
                low, high = nearby[view]
                everywhere = np.float64(np.searchsorted(held, high) - np.searchsorted(held, low))
                in_view = (high - low) * facts[term, 2]
            everywhere, in_view = max(everywhere, inside), max(in_view, size)
            if in_view > size + BACKGROUND:
                everywhere = inside + (everywhere - inside) * BACKGROUND / (in_view - size)
                in_view = size + BACKGROUND
            chance = size * min(everywhere / (in_view + UNSEEN), 1)
            kappa = 2 * (inside - chance) / max(size + everywhere - 2 * chance + 1, 1)
            for rank in range(3):
                if kappa > best[view, rank]:
                    best[view, rank], kappa = kappa, best[view, rank]
        total += weight[entry]
        row[4] += weight[entry] * inside / size
        row[5] = max(row[5], inside / size)
        row[6] += weight[entry] * facts[term, 1]
        row[7] += weight[entry] * facts[term, 0]
    for view in range(3):
        row[view] = best[view].mean()
    row[3] = best[1, 0]
    for column in (4, 6, 7):
        row[column] /= total
