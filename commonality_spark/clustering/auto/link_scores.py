"""The chance that a link's two ends share an event, or a story.

It is estimated twice. The second time also sees the first estimates around the link, so that a
link within a group is believed more than a bridge between two.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.fitted import Network, Statistics
from commonality_spark.clustering.auto.graph import Graph
from commonality_spark.clustering.auto.item_vectors import LEAD_SHARE
from commonality_spark.clustering.auto.items import Items, days_apart
from commonality_spark.clustering.auto.key_index import TIMELY, decay
from commonality_spark.clustering.auto.levels import Level
from commonality_spark.clustering.auto.links import OF_BOTH, OVERLAP_UNIT, OVERLAPS, Links
from commonality_spark.core.placement import NO_DAY

LEAST_CHANCE = 0.02  # weaker links are not estimated again, and take no part in the tree
_BATCH = 1 << 14  # links; their statistics then stay in the processor's cache


@dataclass(frozen=True)
class Neighbourhoods:
    """Each link's similarity, and how that compares with the other links of its ends."""

    items: Items
    links: Links
    similarity: np.ndarray  # by link
    strength: Graph  # the similarity, faded by time
    strongest: np.ndarray  # by item: its greatest strengths, falling
    look_alikes: np.ndarray  # by item: its similarity to the best items that are remote in time
    list_cosine: np.ndarray  # by link: between the neighbour lists of its ends

    @staticmethod
    def of(items: Items, links: Links, level: Level) -> "Neighbourhoods":
        source, target = links.source, links.target
        blend = np.array([1 - LEAD_SHARE, LEAD_SHARE], np.float32) / OVERLAP_UNIT
        similarity = links.overlaps[:, 0] * blend[0] + links.overlaps[:, 1] * blend[1]
        apart = days_apart(items.day[source], items.day[target])
        strength = Graph(len(items), source, target, similarity * decay(apart, level))
        strongest = strength.heaviest(TIMELY)
        remote = strength.weighted(similarity * (apart > level.remote)).heaviest(3)
        cosine = _list_cosines(strength.weighted(strength.weight**2), strongest[:, 0] ** 2)[0]
        return Neighbourhoods(
            items, links, similarity, strength, strongest, remote.mean(axis=1), cosine
        )

    def statistics(self, chosen: np.ndarray) -> Statistics:
        items, strength = self.items, self.strength.weight[chosen]
        ends = np.stack([self.links.source[chosen], self.links.target[chosen]])
        overlaps = self.links.overlaps.take(chosen, axis=0).T.astype(np.float32, order="C")
        overlaps /= OVERLAP_UNIT
        np.sqrt(overlaps[: len(OF_BOTH)], out=overlaps[: len(OF_BOTH)])
        days, strongest = items.day[ends], self.strongest.take(ends, axis=0)
        apart, dated = days_apart(*days), (days != NO_DAY).all(axis=0)
        gap = items.first_day[ends].max(axis=0) - items.last_day[ends].min(axis=0)
        return {
            **dict(zip(OVERLAPS, overlaps, strict=True)),
            "dated": dated,
            "same_day": dated & (apart == 0),
            "days_apart": np.log1p(np.minimum(apart, 400)),
            "days_between": np.log1p(np.clip(gap * dated, 0, 400).astype(np.float32)),
            "recency": np.exp(apart / -3),
            "strength": np.sqrt(strength),
            "list_cosine": np.sqrt(self.list_cosine[chosen]),
            **_ends("articles", np.log(items.articles[ends], dtype=np.float32)),
            **_ends("rank", np.log1p(_count_above(strongest, strength))),
            **_ends("best", np.sqrt(strongest[:, :, 0])),
            **_ends("third_best", np.sqrt(strongest[:, :, 2])),
            **_ends("share_of_best", strength / (strongest[:, :, 0] + np.float32(1e-3))),
            **_ends("look_alikes", np.sqrt(self.look_alikes[ends])),
        }


@dataclass(frozen=True)
class FirstEstimate:
    """The links that the first estimate leaves, and the graph that they form."""

    neighbourhoods: Neighbourhoods
    chance: np.ndarray  # by link
    kept: np.ndarray  # the links of `graph`
    graph: Graph
    list_cosine: np.ndarray  # by edge of the graph
    shared: np.ndarray  # likewise: the expected number of neighbours in common
    degree: np.ndarray  # by item
    best: np.ndarray  # by item

    @staticmethod
    def of(neighbourhoods: Neighbourhoods, network: Network) -> "FirstEstimate":
        chance = _estimate(network, neighbourhoods.statistics, len(neighbourhoods.similarity))
        kept = np.flatnonzero(chance > LEAST_CHANCE)
        graph = neighbourhoods.strength.weighted(chance).where(kept)
        cosine, shared = _list_cosines(graph, np.ones(graph.count, np.float32))
        degree, best = graph.degrees().astype(np.float32), graph.heaviest(1)[:, 0]
        return FirstEstimate(neighbourhoods, chance, kept, graph, cosine, shared, degree, best)

    def statistics(self, edges: np.ndarray) -> Statistics:
        chance, shared = self.graph.weight[edges], self.shared[edges]
        ends = np.stack([self.graph.source[edges], self.graph.target[edges]])
        others = np.maximum(self.degree[ends] - chance, 0)
        return {
            **self.neighbourhoods.statistics(self.kept[edges]),
            "first_log_odds": np.log(chance / (1.001 - chance)),
            "chance_list_cosine": self.list_cosine[edges],
            "shared_neighbours": np.log1p(shared),
            **_ends("other_neighbours", np.log1p(others)),
            **_ends("neighbours_shared", shared / (others + 0.3)),
            **_ends("best_chance", self.best[ends]),
        }

    def revised(self, network: Network) -> Graph:
        """Every link, weighted by its chance."""
        chance = self.chance.copy()
        chance[self.kept] = _estimate(network, self.statistics, len(self.kept))
        return self.neighbourhoods.strength.weighted(chance)


def _estimate(
    network: Network, statistics: Callable[[np.ndarray], Statistics], count: int
) -> np.ndarray:
    chance = np.empty(count, np.float32)
    for start in range(0, count, _BATCH):
        batch = np.arange(start, min(start + _BATCH, count))
        chance[batch] = network(statistics(batch))
    return chance


def _list_cosines(graph: Graph, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With each item its own neighbour, of weight `own`; and the dot products without that."""
    shared = graph.shared_neighbours()
    length = np.sqrt(graph.weighted(graph.weight**2).degrees() + own**2 + 1e-24).astype(np.float32)
    products = shared + graph.weight * (own[graph.source] + own[graph.target])
    return products / length[graph.source] / length[graph.target], shared


def _count_above(falling: np.ndarray, values: np.ndarray) -> np.ndarray:
    above = falling > values[:, None]
    return np.einsum("elk->el", above.view(np.uint8)).astype(np.float32)


def _ends(name: str, values: np.ndarray) -> Statistics:
    return {f"{name}_min": np.minimum(*values), f"{name}_max": np.maximum(*values)}
