"""The default method's steps, in order."""

import numpy as np

from commonality_spark.clustering.auto.fitted import shipped_scores
from commonality_spark.clustering.auto.hierarchy import Hierarchy, build_hierarchy
from commonality_spark.clustering.auto.membership import clustering_of, grown
from commonality_spark.clustering.auto.originals import Background, Originals, prepare_originals
from commonality_spark.clustering.auto.scoring import score_seeds
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.clustering.result import Clustering
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.settings.auto import AutoSettings

# How long before its first article and after its last a group may take another.
EVENT_MARGIN_DAYS, STORY_MARGIN_DAYS = 3, 60


def cluster_auto(
    engine: Engine, index: Index, settings: AutoSettings, background: Background | None = None
) -> Clustering:
    originals = prepare_originals(engine, index, background)
    hierarchy = build_hierarchy(engine, originals.items, shipped_scores())
    clustering = grow(engine, index, originals, hierarchy)
    if settings.granularity == 0:
        return clustering
    return at_granularity(engine, index, originals, hierarchy, clustering, settings.granularity)


def grow(engine: Engine, index: Index, originals: Originals, hierarchy: Hierarchy) -> Clustering:
    seeds = Seeds.of(originals, hierarchy.event, hierarchy.story)
    margins = EVENT_MARGIN_DAYS, STORY_MARGIN_DAYS
    events, stories = score_seeds(engine, index, originals.preparation, seeds, margins)
    return clustering_of(originals, events, stories, grown(events, stories))


def at_granularity(
    engine: Engine,
    index: Index,
    originals: Originals,
    hierarchy: Hierarchy,
    usual: Clustering,
    granularity: float,
) -> Clustering:
    """The usual stories, with their events divided (above 0) or joined up (below)."""
    story = _keys(originals.item, usual.placement.story)
    if granularity > 0:
        event = _keys(originals.item, usual.placement.cluster)
        cluster = hierarchy.of_articles.narrowed(event, granularity)
    else:
        story_of_event = _keys(hierarchy.event, story)
        cluster = hierarchy.of_events.dissolved(story_of_event, 1 + granularity)[hierarchy.event]
    seeds = Seeds.of(originals, cluster, story)
    margins = cluster_margin(granularity), STORY_MARGIN_DAYS
    clusters, stories = score_seeds(engine, index, originals.preparation, seeds, margins)
    return clustering_of(originals, clusters, stories, (seeds.cluster, seeds.story))


def cluster_margin(granularity: float) -> int:
    """In days: an event's, widening to a story's at -1."""
    return round(np.interp(granularity, [-1, 0], [STORY_MARGIN_DAYS, EVENT_MARGIN_DAYS]))


def _keys(item: np.ndarray, group: np.ndarray) -> np.ndarray:
    """By item, the group that all its rows have; one without a group gets a key of its own."""
    keys = np.empty(item.max(initial=-1) + 1, np.int64)
    keys[item] = np.where(group == NO_CLUSTER, group.max(initial=0) + 1 + item, group)
    return keys
