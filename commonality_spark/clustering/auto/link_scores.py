"""The chance that a link's two ends share an event, or a story."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.fitted import Network, Statistics
from commonality_spark.clustering.auto.graph import Graph
from commonality_spark.clustering.auto.item_vectors import LEAD_SHARE
from commonality_spark.clustering.auto.items import Items, days_apart
from commonality_spark.clustering.auto.key_index import TIMELY, KeyIndex, decay
from commonality_spark.clustering.auto.levels import Level
from commonality_spark.clustering.auto.links import OF_BOTH, OVERLAP_UNIT, OVERLAPS, Links
from commonality_spark.clustering.auto.local_cosines import local_cosines
from commonality_spark.core.placement import NO_DAY

LEAST_CHANCE = 0.02  # weaker links are dropped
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
    local_cosines: Statistics  # by link

    @staticmethod
    def of(items: Items, links: Links, index: KeyIndex, level: Level) -> "Neighbourhoods":
        source, target = links.source, links.target
        blend = np.array([1 - LEAD_SHARE, LEAD_SHARE], np.float32) / OVERLAP_UNIT
        similarity = links.overlaps[:, 0] * blend[0] + links.overlaps[:, 1] * blend[1]
        apart = days_apart(items.day[source], items.day[target])
        strength = Graph(len(items), source, target, similarity * decay(apart, level))
        strongest = strength.heaviest(TIMELY)
        remote = strength.weighted(similarity * (apart > level.remote)).heaviest(3)
        days = level.local_days
        return Neighbourhoods(
            items=items,
            links=links,
            similarity=similarity,
            strength=strength,
            strongest=strongest,
            look_alikes=remote.mean(axis=1),
            list_cosine=_list_cosines(strength.weighted(strength.weight**2), strongest[:, 0] ** 2),
            local_cosines=local_cosines(index, source, target, days) if days else {},
        )

    def chances(self, network: Network) -> np.ndarray:
        """By link."""
        chance = np.empty(len(self.similarity), np.float32)
        for start in range(0, len(chance), _BATCH):
            batch = np.arange(start, min(start + _BATCH, len(chance)))
            chance[batch] = network(self.statistics(batch))
        return chance

    def statistics(self, chosen: np.ndarray) -> Statistics:
        items, strength = self.items, self.strength.weight[chosen]
        ends = np.stack([self.links.source[chosen], self.links.target[chosen]])
        overlaps = self.links.overlaps.take(chosen, axis=0).T.astype(np.float32, order="C")
        overlaps /= OVERLAP_UNIT
        np.sqrt(overlaps[: len(OF_BOTH)], out=overlaps[: len(OF_BOTH)])
        days, strongest = items.day[ends], self.strongest.take(ends, axis=0)
        apart, dated = days_apart(*days), (days != NO_DAY).all(axis=0)
        gap = items.first_day[ends].max(axis=0) - items.last_day[ends].min(axis=0)
        named = dict(zip(OVERLAPS, overlaps, strict=True))
        # Two reports on one template are alike in all but their names.
        other_names = named["lead_names_missing_min"] / (named["lead_names_min"] + np.float32(0.05))
        return {
            **named,
            "alike_but_for_names": named["whole_cosine"] ** 4 * other_names**2,
            **{name: values[chosen] for name, values in self.local_cosines.items()},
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


def _list_cosines(graph: Graph, own: np.ndarray) -> np.ndarray:
    """With each item its own neighbour, of weight `own`."""
    length = np.sqrt(graph.weighted(graph.weight**2).degrees() + own**2 + 1e-24).astype(np.float32)
    products = graph.shared_neighbours() + graph.weight * (own[graph.source] + own[graph.target])
    return products / length[graph.source] / length[graph.target]


def _count_above(falling: np.ndarray, values: np.ndarray) -> np.ndarray:
    above = falling > values[:, None]
    return np.einsum("elk->el", above.view(np.uint8)).astype(np.float32)


def _ends(name: str, values: np.ndarray) -> Statistics:
    return {f"{name}_min": np.minimum(*values), f"{name}_max": np.maximum(*values)}
