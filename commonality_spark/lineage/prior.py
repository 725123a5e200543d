"""Where a stretch's articles stood: in the store's latest run, and after the stretches before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.spans import ALL_DAYS, UNDATED, Span, days_of, in_any, in_order
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.ingest.stretches import Stretch
from commonality_spark.lineage.articles import Succession
from commonality_spark.lineage.continuity import Prior
from commonality_spark.lineage.matching import STORY_PAUSE_DAYS
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.store.levels import EVENTS, STORIES, Level

_DECIDED = pa.schema(
    [("id", pa.string()), ("date", pa.date32()), ("cluster", pa.int64()), ("story", pa.int64())]
)


@dataclass(frozen=True)
class Stored:
    """The latest run's articles in a stretch's days, and which of them each present one is."""

    stretch: Stretch
    before: pa.Table  # from `Previous.articles`
    now: pa.Table  # ARTICLE_HASHES, by article number
    succession: Succession

    @staticmethod
    def of(previous: Previous, stretch: Stretch, hashes: pa.Table) -> "Stored":
        before = previous.articles(stretch.loaded)
        return Stored(stretch, before, hashes, Succession.between(before, hashes))

    @property
    def was_own(self) -> np.ndarray:
        """By earlier article."""
        return self.stretch.own.holds(days_of(self.before["date"]))

    def was_in(self, level: Level) -> np.ndarray:
        return np.append(self.before[level.key].to_numpy(), NO_GROUP)[self.succession.earlier]

    def differs(self, column: str) -> np.ndarray:
        """By present article: it was here, with another value."""
        then, now = (table[column] for table in (self.before, self.now))
        then = then.take(pa.array(self.succession.earlier, mask=~self.succession.was_here))
        same = pc.equal(then, now).fill_null(False).to_numpy()
        return ~same & then.is_valid().to_numpy()

    def wholly_own(self, previous: Previous, level: Level) -> np.ndarray:
        """The ids of the groups that had articles only in the stretch's own days."""
        ids, sizes = np.unique(self.before[level.key].to_numpy()[self.was_own], return_counts=True)
        return ids[previous.registers[level].sizes(ids) == sizes]


@dataclass(frozen=True)
class Decided:
    """What this run's earlier stretches have settled, for the articles that a later one sees."""

    table: pa.Table

    @staticmethod
    def nothing() -> "Decided":
        return Decided(_DECIDED.empty_table())

    def after(
        self, loaded: Numbered, own: Span, event: np.ndarray, story: np.ndarray, following: Span
    ) -> "Decided":
        """With a stretch's own articles, and the rest of its events: it owns those whole."""
        is_own = own.holds(loaded.days)
        chosen = is_own | ((event != NO_GROUP) & np.isin(event, event[is_own]))
        columns = [loaded.ids, pa.array(loaded.days, pa.date32()), event, story]
        table = pa.concat_tables([self.table, pa.table(columns, schema=_DECIDED).filter(chosen)])
        return Decided(table.filter(Span(following.first).holds(days_of(table["date"]))))


def prior_of(
    loaded: Numbered,
    undecided: Sequence[Span],
    decided: Decided,
    previous: Previous,
    stored: Stored | None,
    rebuild: bool,
    given: np.ndarray,
) -> Prior:
    """`undecided` are the own days of this stretch and the later ones.

    `given` has the ids of the events that this run's earlier stretches described.
    """
    event, story = np.full((2, len(loaded.ids)), NO_GROUP, np.int64)
    arrived = np.ones(len(event), bool)
    anchored = anchored_stories = np.empty(0, np.int64)
    if stored:
        event, story = stored.was_in(EVENTS), stored.was_in(STORIES)
        arrived = ~stored.succession.was_here | stored.differs("text") | stored.differs("date")
        if rebuild:  # an event's id that an earlier stretch gave away is not given again
            event[np.isin(event, given)] = NO_GROUP
        else:
            anchored = np.setdiff1d(event, stored.wholly_own(previous, EVENTS))
            anchored_stories = np.setdiff1d(story, stored.wholly_own(previous, STORIES))
    row = pc.index_in(loaded.ids, value_set=decided.table["id"].combine_chunks())
    settled = row.is_valid().to_numpy(zero_copy_only=False)
    rows = decided.table.take(row.drop_null())
    event[settled], story[settled] = rows["cluster"].to_numpy(), rows["story"].to_numpy()
    fixed = settled | ~in_any(undecided, loaded.days)
    arrived &= ~fixed
    return Prior(
        event,
        story,
        loaded.days,
        arrived,
        fixed,
        anchored,
        rebuild,
        anchored_stories=anchored_stories,
    )


def lapsed_groups(
    previous: Previous, level: Level, stored: Stored, in_use: np.ndarray
) -> Iterator[pa.Table]:
    """Those near the stretch that have no article outside it, and are not `in_use` in this run."""
    register = previous.registers[level]
    recent = Span(
        int(in_order(days_of(stored.now["date"])).min(initial=UNDATED)) - STORY_PAUSE_DAYS
    )
    if stored.now["date"].null_count:
        recent = ALL_DAYS
    elsewhere = np.setdiff1d(register.live, stored.wholly_own(previous, level))
    for table in previous.history(level, ["cluster", "first_date", "last_date", "traits"]):
        free = ~np.isin(table["cluster"].to_numpy(), np.append(elsewhere, in_use))
        yield table.filter(free & recent.holds(days_of(table["last_date"])))
