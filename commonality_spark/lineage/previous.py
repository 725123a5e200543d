"""What a store's latest run knows. It is read a file at a time, as it may hold a whole archive.

A group is an event or a story. In the tables here, `cluster` is the id of either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import ALL_DAYS, UNDATED, PartsByDay, Span, days_of
from commonality_spark.lineage.articles import article_hashes
from commonality_spark.lineage.days import DayDigests
from commonality_spark.lineage.schemas import ARTICLE_HASHES, DAYS, GROUPS, NO_GROUP
from commonality_spark.model import saved
from commonality_spark.model.schemas import MODEL
from commonality_spark.store.layout import DAY_DIGESTS, HASHES, part_prefix
from commonality_spark.store.levels import EVENTS, LEVELS, Level
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import has_stories, story_column

_PLACED = pa.schema([("cluster", pa.int64()), ("story", pa.int64()), ("headline", pa.string())])
_REGISTER = GROUPS.remove(GROUPS.get_field_index("traits"))


@dataclass(frozen=True)
class Register:
    """Every group of one level that was ever seen, without its traits."""

    run: int  # the one that it is from; 0 before the first
    groups: pa.Table  # by rising id

    @staticmethod
    def empty() -> "Register":
        return Register(0, _REGISTER.empty_table())

    @cached_property
    def ids(self) -> np.ndarray:
        return self.groups["cluster"].to_numpy()

    @cached_property
    def live(self) -> np.ndarray:
        return self.ids[self.groups["last_run"].to_numpy() == self.run]

    def rows(self, ids: np.ndarray) -> pa.Table:
        """All null for an id that was never seen."""
        rows = self.ids.searchsorted(ids)
        return self.groups.take(pa.array(rows, mask=np.append(self.ids, -1)[rows] != ids))

    def sizes(self, ids: np.ndarray) -> np.ndarray:
        """In the latest run."""
        return self.rows(ids)["size"].fill_null(0).to_numpy() * np.isin(ids, self.live)


@dataclass(frozen=True)
class Previous:
    run: Run | None  # None before the first
    highest_id: int = 0  # of either level; a run since removed may have raised it

    @property
    def number(self) -> int:
        return self.run.manifest["run"] if self.run else 0

    @property
    def has_one_level(self) -> bool:
        return self.run is not None and not has_stories(self.run)

    @cached_property
    def days(self) -> DayDigests:
        stored = self.run is not None and self.run.has(DAY_DIGESTS)
        return DayDigests(
            self.run.table(DAY_DIGESTS) if self.run and stored else DAYS.empty_table()
        )

    @cached_property
    def by_day(self) -> PartsByDay:
        if (run := self.run) is None:
            return PartsByDay()
        with saved.damage_reported(run.uri):
            document = saved.read_document(lambda name: run.read_bytes(f"{MODEL}/{name}"))
            return saved.parts_by_day(document)

    @cached_property
    def registers(self) -> dict[Level, Register]:
        def of(level: Level) -> Register:
            tables = [_REGISTER.empty_table(), *self.history(level, _REGISTER.names)]
            return Register(self.number, pa.concat_tables(tables).sort_by("cluster"))

        return {level: of(level) for level in LEVELS}

    def history(self, level: Level, columns: Sequence[str]) -> Iterator[pa.Table]:
        """Some columns of GROUPS."""
        if self.run is None:
            return
        level = EVENTS if self.has_one_level else level
        schema = pa.schema(map(GROUPS.field, columns))
        stored = [level.key if name == "cluster" else name for name in columns]
        for table in self.run.tables(level.history, stored):
            yield table.rename_columns(columns).cast(schema)

    def parents(self) -> pa.Table:
        """Each live event's `cluster` and `parent`, by rising id."""
        if self.run is None or self.has_one_level:
            ids = self.registers[EVENTS].live
            return pa.table({"cluster": ids, "parent": ids})
        return self.run.table("clusters", ["cluster", "parent"]).sort_by("cluster")

    def days_beside_undated(self) -> np.ndarray:
        """Those of the articles that share a story, and so maybe an event, with an undated one."""
        if self.run is None or NO_DAY not in self.days.days:
            return np.empty(0, np.int32)
        undated = self._rows(self.run, "assignments", ["id", "date", "story"], Span(UNDATED))
        stories = undated["story"].drop_null().combine_chunks()
        tables = self.run.tables("assignments", ["date", "story"])
        beside = (table["date"].filter(pc.is_in(table["story"], stories)) for table in tables)
        return np.unique(np.concatenate([*map(days_of, beside)]))

    def paths(self, table: str, span: Span = ALL_DAYS) -> list[str]:
        """Those of a table's files that may hold articles of these days."""
        if self.run is None:
            return []
        prefixes = [f"{table}/{part_prefix(part)}" for part in self.by_day.meeting(span)]
        if self.run.manifest["format_version"] < 3:
            prefixes = [f"{table}/"]
        return [path for path in self.run.manifest["files"] if path.startswith(tuple(prefixes))]

    def articles(self, span: Span) -> pa.Table:
        """ARTICLE_HASHES of these days, with `cluster`, `story` and the title as `headline`."""
        if self.run is None:
            return pa.schema([*ARTICLE_HASHES, *_PLACED]).empty_table()
        story = story_column(self.run)
        columns = list(dict.fromkeys(["id", "date", "title", "url", "cluster", story]))
        placed = self._rows(self.run, "assignments", columns, span)
        if self.has_one_level:
            hashes = article_hashes(placed)
        else:
            hashes = self._rows(self.run, HASHES, ARTICLE_HASHES.names, span)
        groups = [placed[name].fill_null(NO_GROUP) for name in ("cluster", story)]
        columns = [*hashes.columns, *groups, placed["title"]]
        return pa.table(columns, [*ARTICLE_HASHES.names, *_PLACED.names])

    def _rows(self, run: Run, name: str, columns: Sequence[str], span: Span) -> pa.Table:
        tables = (run.table(path, columns) for path in self.paths(name, span))
        inside = [table.filter(span.holds(days_of(table["date"]))) for table in tables]
        return pa.concat_tables(inside).sort_by("id")
