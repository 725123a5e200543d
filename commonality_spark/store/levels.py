"""The names under which each level is stored. The same code serves events and stories."""

from dataclasses import dataclass

from commonality_spark.store.layout import STORY_HISTORY, STORY_LINEAGE


@dataclass(frozen=True)
class Level:
    key: str  # the column of its ids
    table: str
    lineage: str
    history: str


EVENTS = Level("cluster", "clusters", "lineage", "events")
STORIES = Level("story", "stories", STORY_LINEAGE, STORY_HISTORY)
LEVELS = (EVENTS, STORIES)
