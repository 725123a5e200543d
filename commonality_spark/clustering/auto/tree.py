"""The forest of candidate events: group-average merging over the neighbour graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from commonality_spark.clustering.auto.neighbours import Edges
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY

NO_NODE = -1
DAYS_APART = 30.0  # the part of a link that time can take away fades over this long
TIMELESS = 0.5
POWER = 1.0
MUTUAL = 1.0


@dataclass(frozen=True)
class Tree:
    """Nodes below `leaves` are the articles; a later node merges two earlier ones.

    In leaf order, a node's articles are the positions from `start` to `start + size`.
    """

    leaves: int
    left: np.ndarray  # int32 a node, NO_NODE for an article
    right: np.ndarray
    parent: np.ndarray  # NO_NODE for a root
    size: np.ndarray
    start: np.ndarray
    link: np.ndarray  # the sum of the edges between the two children

    def __len__(self) -> int:
        return len(self.size)

    @property
    def order(self) -> np.ndarray:
        """The article at each position."""
        order = np.empty(self.leaves, np.int32)
        order[self.start[: self.leaves]] = np.arange(self.leaves)
        return order

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each node's sum of a value a node over itself and all below it."""
        return _totals(self.parent, values.astype(np.float64))


def build_tree(edges: Edges, days: np.ndarray) -> Tree:
    first, second = days[edges.source], days[edges.target]
    apart = np.where((first == NO_DAY) | (second == NO_DAY), 0, np.abs(first - second))
    weight = edges.cosine**POWER * (TIMELESS + (1 - TIMELESS) * np.exp(-apart / DAYS_APART))
    graph = sparse.csr_matrix((weight, (edges.source, edges.target)), (len(days), len(days)))
    graph = (graph + graph.T) if MUTUAL else graph.maximum(graph.T)
    graph.sort_indices()
    left, right, parent, size, link = _merge(graph.indptr, graph.indices, graph.data)
    return Tree(len(days), left, right, parent, size, _starts(left, right, parent, size), link)


@kernel
def _merge(
    starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The nearest-neighbour chain; a missing edge counts as 0.

    A group's edges are a linked list of its articles' slices of `neighbours`. Looking for its
    nearest sums them by group and packs the sums at the front of the list.
    """
    count = len(starts) - 1
    left = np.full(2 * count, NO_NODE, np.int32)
    right, parent = left.copy(), left.copy()
    size = np.ones(2 * count, np.int32)
    link = np.zeros(2 * count)
    # A live group goes by the number of one of its articles.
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

            nearest, most, total = -1, 0.0, 0.0
            piece, slot = current, starts[current]
            for other in touched[:found]:
                mean = sums[other] / size[node[other]]
                if depth > 1 and other == chain[depth - 2]:
                    mean *= 1 + 1e-9  # rounding must not make the chain a circle
                if mean > most:
                    nearest, most, total = other, mean, sums[other]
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
            left[nodes], right[nodes], link[nodes] = node[nearest], node[current], total
            parent[left[nodes]] = parent[right[nodes]] = nodes
            size[nodes] = size[left[nodes]] + size[right[nodes]]
            group[current], node[nearest] = nearest, nodes
            following[last[nearest]], last[nearest] = current, last[current]
            nodes += 1
    return left[:nodes], right[:nodes], parent[:nodes], size[:nodes], link[:nodes]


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
