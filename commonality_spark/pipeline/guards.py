"""Refusing the runs that would end live events by accident."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY, NO_TERMS, NO_TEXT, REASONS
from commonality_spark.core.spans import Span, day_of, days_of
from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.window import Window
from commonality_spark.lineage.days import DayDigests
from commonality_spark.lineage.previous import Previous
from commonality_spark.store.layout import HASHES

UNCHANGED = "The store is unchanged."
WORDLESS = (REASONS[NO_TEXT], REASONS[NO_TERMS])
FEWEST_ARRIVALS = 10  # so many that their all lacking a body is no chance


def refuse_empty(archive: Archive, window: Window) -> None:
    """Undated articles alone do not fill a window."""
    if window.first is None and archive.accepted:
        return
    if archive.articles_by_day.keys() - {NO_DAY}:
        return
    if window.last is None:
        cause, cure = "The input holds no article", "Check the input"
    elif archive.accepted and not archive.outside:
        cause, cure = "No article has a date, which --window needs", "Pass --date-column"
    else:
        since = f"from {window.first} " if window.first else ""
        cause = f"The input holds no article dated {since}up to {window.last}"
        cure = "Check the input, --window and --as-of (today by default)"
    raise InputError(f"{cause}. {UNCHANGED} {cure}, or pass --force to go on all the same.")


def span_of(window: Window) -> Span:
    days = {"first": window.first, "last": window.last}
    return Span(**{name: day_of(day) for name, day in days.items() if day})


@dataclass(frozen=True)
class Expected:
    """What the latest run had in the present window. What that left behind explains itself."""

    run: int
    window: Window
    max_shrink: float
    usable: int = 0  # articles with words
    bodies: int = 0  # articles with more than a title

    @staticmethod
    def of(previous: Previous, window: Window, max_shrink: float) -> "Expected":
        def inside(table: pa.Table) -> pa.Table:
            days = days_of(table["date"])
            return table.filter(span_of(window).holds(days) | (days == NO_DAY))

        usable = bodies = 0
        if run := previous.run:
            for table in map(inside, run.tables("assignments", ["date", "reason"])):
                usable += len(table.filter(~pc.field("reason").isin(WORDLESS)))
            if len(previous.days.table):
                bodies = int(inside(previous.days.table)["bodies"].to_numpy().sum())
            elif run.has(HASHES):
                bodies = sum(len(inside(each)["text"].drop_null()) for each in run.tables(HASHES))
        return Expected(previous.number, window, max_shrink, usable, bodies)

    def refuse_fewer_usable(self, usable: int) -> None:
        self._refuse_shrink(usable, self.usable, "articles with text")

    def refuse_lost_bodies(self, now: DayDigests, before: DayDigests) -> None:
        """Of the whole input, or of the new days of a feed whose articles mostly had one."""
        bodies = now.table["bodies"].to_numpy()
        self._refuse_shrink(int(bodies.sum()), self.bodies, "articles with more than a title")
        new_days = ~np.isin(now.days, before.days)
        arrivals = int(now.table["articles"].to_numpy()[new_days].sum())
        had_bodies = 2 * self.bodies > self.usable and self.max_shrink < 1
        if had_bodies and arrivals >= FEWEST_ARRIVALS and not bodies[new_days].any():
            raise InputError(
                f"All {arrivals:,} articles of the days since run {self.run} have an empty body. "
                f"{UNCHANGED} Check the input, or pass --force if that is meant."
            )

    def _refuse_shrink(self, found: int, expected: int, what: str) -> None:
        if found < (1 - self.max_shrink) * expected:
            raise InputError(
                f"The input has shrunk to {found:,} {what}, where run {self.run} had "
                f"{expected:,}{' in this window' if self.window.last else ''}. {UNCHANGED} "
                "Check the input, or pass --force if the loss is meant."
            )
