"""Ranges of days. The undated come after every day, and so go with an archive's newest articles."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_DAY

EARLIEST, UNDATED = int(NO_DAY) + 1, int(np.iinfo(np.int32).max)
_EPOCH = date(1970, 1, 1)


def day_of(when: date) -> int:
    return (when - _EPOCH).days


def date_of(day: int) -> date:
    return _EPOCH + timedelta(day)


def days_of(dates: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return dates.cast(pa.int32()).fill_null(NO_DAY).to_numpy()


def in_order(days: np.ndarray) -> np.ndarray:
    """int64, with UNDATED for NO_DAY."""
    return np.where(days == NO_DAY, UNDATED, days).astype(np.int64)


@dataclass(frozen=True)
class Span:
    """Both days are inside it."""

    first: int = EARLIEST
    last: int = UNDATED

    def holds(self, days: np.ndarray) -> np.ndarray:
        days = in_order(days)
        return (self.first <= days) & (days <= self.last)

    def meets(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


ALL_DAYS = Span()


def in_any(spans: Iterable[Span], days: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(days), bool)
    for span in spans:
        inside |= span.holds(days)
    return inside


@dataclass(frozen=True)
class PartsByDay:
    """Which part of a run holds each day: `parts[i]`, from `starts[i]` to the next start."""

    starts: tuple[int, ...] = (EARLIEST,)
    parts: tuple[int, ...] = (0,)

    def of(self, days: np.ndarray) -> np.ndarray:
        return np.array(self.parts)[np.searchsorted(self.starts, in_order(days), "right") - 1]

    def meeting(self, span: Span) -> set[int]:
        lasts = [*(start - 1 for start in self.starts[1:]), UNDATED]
        spans = map(Span, self.starts, lasts)
        return {part for part, each in zip(self.parts, spans, strict=True) if each.meets(span)}

    def replaced(self, span: Span, part: int) -> "PartsByDay":
        """With `part` holding `span`."""
        by_start = dict(zip(self.starts, self.parts, strict=True))
        kept = {day: each for day, each in by_start.items() if not span.first <= day <= span.last}
        kept[span.first] = part
        if span.last < UNDATED:
            kept[span.last + 1] = int(self.of(np.array([span.last + 1]))[0])
        starts = tuple(sorted(kept))
        return PartsByDay(starts, tuple(kept[day] for day in starts))
