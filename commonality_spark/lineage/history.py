"""What a store's latest run knows: where its articles were, and every group ever seen.

A group is an event or a story. Both levels are matched and recorded by the same code.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY, NO_TERMS, NO_TEXT, REASONS
from commonality_spark.lineage.articles import article_hashes
from commonality_spark.lineage.schemas import ARTICLE_HASHES, GROUPS, NO_GROUP
from commonality_spark.store.layout import HASHES, STORY_HISTORY
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import has_stories


@dataclass(frozen=True)
class LevelHistory:
    run: int  # 0 before the first
    groups: pa.Table  # GROUPS, by rising id
    group: np.ndarray  # int64 an article of that run: its group's id, or NO_GROUP
    least_kept: float = 0.0  # the share of a group's articles that must go with its id

    @property
    def ids(self) -> np.ndarray:
        return self.groups["cluster"].to_numpy()

    @property
    def live(self) -> np.ndarray:
        """The ids of the latest run's groups."""
        return self.ids[self.groups["last_run"].to_numpy() == self.run]

    def rows(self, ids: np.ndarray) -> pa.Table:
        """All null for an id that was never seen."""
        known = self.groups["cluster"].combine_chunks()
        return self.groups.take(pc.index_in(pa.array(ids, pa.int64()), value_set=known))

    def as_broader(self) -> "LevelHistory":
        """For groups finer than these: one takes an id only with half of its articles."""
        field = GROUPS.field("traits")
        no_traits = pa.array([[]] * len(self.groups), field.type)
        groups = self.groups.set_column(GROUPS.get_field_index(field.name), field, no_traits)
        return replace(self, groups=groups, least_kept=0.5)


@dataclass(frozen=True)
class History:
    run: int  # 0 before the first
    highest_id: int  # of either level
    events: LevelHistory
    stories: LevelHistory
    articles: pa.Table  # ARTICLE_HASHES, by rising id
    usable_days: np.ndarray  # int32: the day of each article that had words

    @staticmethod
    def of(run: Run | None, highest_id: int = 0) -> "History":
        """`highest_id` is the store's, which a run since removed may have raised."""
        if run is None:
            none = np.empty(0, np.int64)
            level = LevelHistory(0, GROUPS.empty_table(), none)
            return History(0, highest_id, level, level, ARTICLE_HASHES.empty_table(), none)
        more = ["story"] if has_stories(run) else ["title", "url"]
        placed = run.table("assignments", ["id", "cluster", "reason", "date", *more]).sort_by("id")

        def level_of(table: str, column: str) -> LevelHistory:
            groups = run.table(table).rename_columns(GROUPS.names).cast(GROUPS)
            group = placed[column].fill_null(NO_GROUP).to_numpy()
            return LevelHistory(run.manifest["run"], groups, group)

        events = level_of("events", "cluster")
        wordless = pa.array([REASONS[NO_TEXT], REASONS[NO_TERMS]])
        usable = placed["date"].filter(pc.invert(pc.is_in(placed["reason"], wordless)))
        return History(
            run=run.manifest["run"],
            highest_id=max(highest_id, run.manifest["highest_id"]),
            events=events,
            stories=level_of(STORY_HISTORY, "story") if has_stories(run) else events,
            articles=run.table(HASHES) if has_stories(run) else article_hashes(placed),
            usable_days=usable.cast(pa.int32()).fill_null(NO_DAY).to_numpy(),
        )
