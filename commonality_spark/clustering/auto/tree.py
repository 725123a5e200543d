"""The forest of candidate groups: average-linkage clustering over a sparse graph."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.graph import Graph
from commonality_spark.core.compiled import kernel

NO_NODE = -1


@dataclass(frozen=True)
class Tree:
    """Nodes below `leaves` are the items; a later node merges two earlier ones.

    In leaf order, a node's items are the positions from `start` to `start + size`.
    """

    leaves: int
    left: np.ndarray  # int32 a node, NO_NODE for an item
    right: np.ndarray
    parent: np.ndarray  # NO_NODE for a root
    size: np.ndarray
    start: np.ndarray

    def __len__(self) -> int:
        return len(self.size)

    @property
    def order(self) -> np.ndarray:
        """The item at each position."""
        order = np.empty(self.leaves, np.int32)
        order[self.start[: self.leaves]] = np.arange(self.leaves)
        return order

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each node's sum over itself and all below it; nodes past `values` count 0."""
        padded = np.zeros(len(self))
        padded[: len(values)] = values
        return _totals(self.parent, padded)

    def best_totals(self, values: np.ndarray) -> np.ndarray:
        """For each node, the greatest sum of values over disjoint nodes at or below it."""
        return _best_totals(self.parent, values.astype(np.float64))

    def highest_above(self, marked: np.ndarray) -> np.ndarray:
        """For each item, the highest marked node at or above it, or NO_NODE."""
        return _highest_above(self.parent, marked)[: self.leaves]

    def maxima(self, values: np.ndarray) -> np.ndarray:
        """Each node's greatest value among itself and all below it, given one for each node."""
        return _maxima(self.parent, values.astype(np.float64))

    def joining(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The lowest common ancestor of pairs of different items, or `len(self)` for none.

        It is the latest of the nodes that join neighbouring positions between the two, which a
        sparse table gives: row r has the latest from position p to p + 2^r.
        """
        rows = int(self.size.max(initial=1)).bit_length()
        joins = np.full((rows, self.leaves), len(self), np.int32)
        joins[0, self.start[self.right[self.leaves :]] - 1] = np.arange(self.leaves, len(self))
        for row in range(1, rows):
            half = 1 << row - 1
            joins[row, :-half] = np.maximum(joins[row - 1, :-half], joins[row - 1, half:])
        return _joining(joins, self.start, items, others, len(self))

    def without(self, removed: np.ndarray) -> "Tree":
        """Less the merges that a mask marks, and all above them."""
        kept = self.maxima(removed) == 0
        number = np.append(np.where(kept, np.cumsum(kept) - 1, NO_NODE), NO_NODE).astype(np.int32)
        left, right, parent = (number[each[kept]] for each in (self.left, self.right, self.parent))
        return Tree(self.leaves, left, right, parent, self.size[kept], self.start[kept])


def build_tree(graph: Graph, item_weights: np.ndarray) -> Tree:
    """Each pair of items counts in an average by the product of their weights."""
    pair_weights = item_weights[graph.source] * item_weights[graph.target]
    starts, neighbours, weights = graph.weighted(graph.weight * pair_weights).adjacency()
    left, right, parent, size = _merge(starts, neighbours, weights.astype(np.float64), item_weights)
    return Tree(graph.count, left, right, parent, size, _starts(left, right, parent, size))


@kernel
def _merge(
    starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, item_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The nearest-neighbour chain; a missing edge counts as 0.

    A group's edges are a linked list of its items' slices of `neighbours`. Looking for its
    nearest sums them by group and packs the sums at the front of the list.
    """
    count = len(starts) - 1
    left = np.full(2 * count, NO_NODE, np.int32)
    right, parent = left.copy(), left.copy()
    size = np.ones(2 * count, np.int32)
    mass = item_weights.astype(np.float64)
    # A live group goes by the number of one of its items.
    group, node = np.arange(count), np.arange(count)
    ends, following, last = starts[1:].copy(), np.full(count, -1), np.arange(count)
    sums, touched = np.zeros(count), np.empty(count, np.int64)
    chain = np.empty(count + 1, np.int64)
    nodes = count
    for first in range(count):
        depth = 0
        while group[first] == first:
            if depth == 0:
                chain[0], depth = first, 1
            current = chain[depth - 1]
            found, piece = 0, current
            while piece >= 0:
                for i in range(starts[piece], ends[piece]):
                    other = neighbours[i]
                    while group[other] != other:
                        group[other] = group[group[other]]
                        other = group[other]
                    if other != current and weights[i] > 0:
                        touched[found] = other
                        found += sums[other] == 0
                        sums[other] += weights[i]
                piece = following[piece]
            if found == 0:
                break

            nearest, most = -1, 0.0
            piece, slot = current, starts[current]
            for other in touched[:found]:
                mean = sums[other] / mass[other]
                if depth > 1 and other == chain[depth - 2]:
                    mean *= 1 + 1e-9  # rounding must not make the chain a circle
                if mean > most:
                    nearest, most = other, mean
                while slot == starts[piece + 1]:
                    ends[piece] = slot
                    piece = following[piece]
                    slot = starts[piece]
                neighbours[slot], weights[slot] = other, sums[other]
                sums[other] = 0
                slot += 1
            ends[piece], following[piece], last[current] = slot, -1, piece

            if depth == 1 or nearest != chain[depth - 2]:
                chain[depth] = nearest
                depth += 1
                continue
            depth -= 2
            left[nodes], right[nodes] = node[nearest], node[current]
            parent[left[nodes]] = parent[right[nodes]] = nodes
            size[nodes] = size[left[nodes]] + size[right[nodes]]
            mass[nearest] += mass[current]
            group[current], node[nearest] = nearest, nodes
            following[last[nearest]], last[nearest] = current, last[current]
            nodes += 1
    return left[:nodes], right[:nodes], parent[:nodes], size[:nodes]


@kernel
def _starts(
    left: np.ndarray, right: np.ndarray, parent: np.ndarray, size: np.ndarray
) -> np.ndarray:
    start = np.empty(len(size), np.int32)
    free = 0
    for node in range(len(size) - 1, -1, -1):
        if parent[node] == NO_NODE:
            start[node] = free
            free += size[node]
        if left[node] != NO_NODE:
            start[left[node]], start[right[node]] = start[node], start[node] + size[left[node]]
    return start


@kernel
def _totals(parent: np.ndarray, values: np.ndarray) -> np.ndarray:
    for node in range(len(parent)):
        if parent[node] != NO_NODE:
            values[parent[node]] += values[node]
    return values


@kernel
def _maxima(parent: np.ndarray, values: np.ndarray) -> np.ndarray:
    for node in range(len(parent)):
        if parent[node] != NO_NODE:
            values[parent[node]] = max(values[parent[node]], values[node])
    return values


@kernel
def _joining(
    joins: np.ndarray, start: np.ndarray, items: np.ndarray, others: np.ndarray, none: int
) -> np.ndarray:
    nodes = np.full(len(items), none, np.int32)
    for pair, item in enumerate(items):
        low, high = min(start[item], start[others[pair]]), max(start[item], start[others[pair]])
        row = np.int64(np.log2(np.float64(high - low)))
        if row < len(joins):
            nodes[pair] = max(joins[row, low], joins[row, high - (1 << row)])
    return nodes


@kernel
def _best_totals(parent: np.ndarray, values: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(parent))
    for node in range(len(parent)):
        totals[node] = max(totals[node], values[node])
        if parent[node] != NO_NODE:
            totals[parent[node]] += totals[node]
    return totals


@kernel
def _highest_above(parent: np.ndarray, marked: np.ndarray) -> np.ndarray:
    chosen = np.full(len(parent), NO_NODE, np.int32)
    for node in range(len(parent) - 1, -1, -1):
        if parent[node] != NO_NODE and chosen[parent[node]] != NO_NODE:
            chosen[node] = chosen[parent[node]]
        elif marked[node]:
            chosen[node] = node
    return chosen
