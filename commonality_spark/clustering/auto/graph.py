"""A weighted, undirected graph over the items."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import selection
from commonality_spark.core.compiled import kernel


@dataclass(frozen=True)
class Graph:
    """Each edge stands once, sorted by source."""

    count: int  # of items
    source: np.ndarray  # int32
    target: np.ndarray  # int32
    weight: np.ndarray  # float32

    def where(self, edges: np.ndarray) -> "Graph":
        return Graph(self.count, self.source[edges], self.target[edges], self.weight[edges])

    def weighted(self, weight: np.ndarray) -> "Graph":
        return Graph(self.count, self.source, self.target, weight.astype(np.float32))

    def degrees(self) -> np.ndarray:
        """Each item's sum of weights."""
        of_sources = np.bincount(self.source, self.weight, self.count)
        return of_sources + np.bincount(self.target, self.weight, self.count)

    def adjacency(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starts, the neighbours and the weights of a symmetric CSR matrix."""
        starts, order = selection.group(np.concatenate([self.target, self.source]), self.count)
        neighbours = np.concatenate([self.source, self.target])[order]
        return starts, neighbours, np.tile(self.weight, 2)[order]

    def heaviest(self, count: int) -> np.ndarray:
        """A row an item: its greatest weights, falling, padded with 0."""
        return _heaviest(self.source, self.target, self.weight, self.count, count)

    def shared_neighbours(self) -> np.ndarray:
        """For each edge, the dot product of its ends' rows of the adjacency matrix."""
        return _shared_neighbours(*self.adjacency(), self.source, self.target)


@kernel
def _heaviest(
    source: np.ndarray, target: np.ndarray, weights: np.ndarray, item_count: int, count: int
) -> np.ndarray:
    best = np.zeros((item_count, count), np.float32)
    for edge, weight in enumerate(weights):
        for item in (source[edge], target[edge]):
            if weight > best[item, count - 1]:
                slot = count - 1
                while slot > 0 and best[item, slot - 1] < weight:
                    best[item, slot] = best[item, slot - 1]
                    slot -= 1
                best[item, slot] = weight
    return best


@kernel
def _shared_neighbours(
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    """Each edge reads the shorter of its two rows, so that a hub does not cost its square."""
    lengths = np.diff(starts)
    flipped = lengths[source] < lengths[target]
    longer, shorter = np.where(flipped, target, source), np.where(flipped, source, target)
    edge_starts = np.zeros(len(starts), np.int64)
    for item in longer:
        edge_starts[item + 1] += 1
    edge_starts = np.cumsum(edge_starts)
    free, edges = edge_starts.copy(), np.empty(len(source), np.int64)
    for edge, item in enumerate(longer):
        edges[free[item]] = edge
        free[item] += 1
    products = np.zeros(len(source), np.float32)
    dense = np.zeros(len(lengths), np.float32)
    for item in range(len(lengths)):
        for i in range(starts[item], starts[item + 1]):
            dense[neighbours[i]] = weights[i]
        for edge in edges[edge_starts[item] : edge_starts[item + 1]]:
            total = np.float32(0)
            for i in range(np.uint64(starts[shorter[edge]]), np.uint64(starts[shorter[edge] + 1])):
                total += dense[np.uint32(neighbours[i])] * weights[i]
            products[edge] = total
        for i in range(starts[item], starts[item + 1]):
            dense[neighbours[i]] = 0
    return products
