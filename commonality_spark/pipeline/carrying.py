"""Carrying the ids of events and stories over from a store's latest run, and recording it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.profiles import Profiles
from commonality_spark.engine.engine import Engine
from commonality_spark.lineage.articles import Succession, article_hashes
from commonality_spark.lineage.changes import changes_of
from commonality_spark.lineage.history import History, LevelHistory
from commonality_spark.lineage.matching import (
    EVENT_PAUSE_DAYS,
    STORY_PAUSE_DAYS,
    Current,
    Overlaps,
    carry_ids,
)
from commonality_spark.lineage.records import groups_table, lineage_table, relation_counts
from commonality_spark.lineage.traits import Traits
from commonality_spark.pipeline.cluster import describe
from commonality_spark.pipeline.numbering import Ids, largest_first, with_new_ids
from commonality_spark.pipeline.results import Described, Found
from commonality_spark.settings.load import Settings
from commonality_spark.store.layout import HASHES, STORY_HISTORY, STORY_LINEAGE


@dataclass(frozen=True)
class Carried:
    described: Described
    highest_id: int
    lineage: pa.Table  # of the events
    tables: dict[str, pa.Table]  # the others that a store's run has, by name
    changes: dict[str, Any]


@dataclass(frozen=True)
class _Level:
    history: LevelHistory
    current: Current
    overlaps: Overlaps

    def carried_ids(self, pause_days: int) -> np.ndarray:
        return carry_ids(self.history, self.current, self.overlaps, pause_days)

    def records(self, ids: np.ndarray, described: pa.Table) -> tuple[pa.Table, pa.Table]:
        """Its lineage, and every group ever seen."""
        lineage = lineage_table(self.history, self.current, self.overlaps, ids)
        return lineage, groups_table(self.history, ids, described, self.current.traits, lineage)


def carry_over(engine: Engine, found: Found, history: History, settings: Settings) -> Carried:
    placer, placement = found.clustering.placer, found.clustering.placement
    with engine.stage("match"):
        hashes = pa.concat_tables(found.archive.articles.map(article_hashes).collect())
        hashes = hashes.sort_by("id")  # the order of the articles' numbers
        articles = Succession.between(history.articles, hashes)

        def level(earlier: LevelHistory, group: np.ndarray, profiles: Profiles) -> _Level:
            traits = Traits.of(profiles, found.index.vocabulary)
            order = largest_first(group, profiles.count)
            current = Current(articles, found.index.days, group, traits, order)
            return _Level(earlier, current, Overlaps.between(earlier, current))

        clusters_are_stories = placer.stories is None or settings.auto.granularity == -1
        earlier_events = history.events
        if history.events is history.stories and not clusters_are_stories:
            # A store with one level had clusters that were mostly stories.
            earlier_events = earlier_events.as_broader()
        events = level(earlier_events, placement.cluster, placer.profiles)
        stories = level(history.stories, placement.story, (placer.stories or placer).profiles)
        carried = Ids(
            events.carried_ids(STORY_PAUSE_DAYS if clusters_are_stories else EVENT_PAUSE_DAYS),
            stories.carried_ids(STORY_PAUSE_DAYS),
        )
        ids = with_new_ids(found.clustering, carried, history.highest_id)
    described = describe(engine, found, ids)
    lineage, all_events = events.records(ids.clusters, described.clusters)
    story_lineage, all_stories = stories.records(ids.stories, described.stories)
    changes = changes_of(history.events, articles, lineage, described.clusters)
    return Carried(
        described=described,
        highest_id=max(ids.highest, history.highest_id),
        lineage=lineage,
        tables={
            "events": all_events,
            STORY_LINEAGE: _of_stories(story_lineage),
            STORY_HISTORY: _of_stories(all_stories),
            HASHES: hashes,
        },
        changes=changes | {"stories": relation_counts(story_lineage)},
    )


def _of_stories(table: pa.Table) -> pa.Table:
    return table.rename_columns(["story" if n == "cluster" else n for n in table.column_names])
