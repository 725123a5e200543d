"""Cutting an archive into stretches of days, which are clustered one at a time.

The cuts depend only on how many articles each day has, and on which days need work.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pyarrow as pa

from commonality_spark.core.hashing import term_hashes
from commonality_spark.core.spans import ALL_DAYS, EARLIEST, UNDATED, Span, days_of, in_order
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.balance import block_count
from commonality_spark.ingest.numbering import Numbered, numbered

STRETCH_ARTICLES = 150_000
# The context, which is clustered with a stretch so that its edges leave no trace.
DAYS_BEFORE, DAYS_AFTER, CONTEXT_ARTICLES = 45, 14, 1000
SHORTEST_DAYS = 4 * (DAYS_BEFORE + DAYS_AFTER)  # of a cut, or context would be most of the work
REACH_DAYS = 7  # how far from a changed day an article may be affected
_PASSES = 8  # over one cached collection; more stretches first cache a narrower one


@dataclass(frozen=True)
class Stretch:
    own: Span = ALL_DAYS  # the days that it decides
    loaded: Span = ALL_DAYS  # with the context


@dataclass(frozen=True)
class DailyTotals:
    days: np.ndarray  # rising, as `in_order` gives them
    before: np.ndarray  # the total before each day, and then that of all

    @staticmethod
    def of(by_day: dict[int, int]) -> "DailyTotals":
        days = in_order(np.array(list(by_day), np.int64))
        order = np.argsort(days)
        totals = np.array(list(by_day.values()), np.int64)[order]
        return DailyTotals(days[order], np.append(0, np.cumsum(totals)))

    def until(self, day: int) -> int:
        """The total before `day`."""
        return int(self.before[self.days.searchsorted(day)])

    def within(self, span: Span) -> int:
        return self.until(span.last + 1) - self.until(span.first)

    def day_at(self, position: int) -> int:
        """The day of the item at that position, or a limit if there is none."""
        if position < 0:
            return EARLIEST
        row = self.before.searchsorted(position, "right") - 1
        return int(np.append(self.days, UNDATED)[row])


def all_stretches(articles_by_day: dict[int, int]) -> list[Stretch]:
    return _cut(DailyTotals.of(articles_by_day), ALL_DAYS)


def stretches_around(
    articles_by_day: dict[int, int], changed: Sequence[int], edges: Sequence[int]
) -> list[Stretch]:
    """Those that rework the `changed` days. `edges` are the first days of the stored parts."""
    totals = DailyTotals.of(articles_by_day)
    days = in_order(np.array(changed, np.int64))
    if _is_mostly_undated(totals) or (UNDATED in days and totals.before[-1] <= STRETCH_ARTICLES):
        return [Stretch()]
    newest = totals.days[totals.days != UNDATED][-1]
    spans: list[Span] = []
    for day in np.unique(np.where(days == UNDATED, newest, days)).tolist():
        span = _widened(totals, Span(day - REACH_DAYS, day + REACH_DAYS), edges)
        while spans and _with_context(totals, spans[-1]).meets(_with_context(totals, span)):
            earlier = spans.pop()
            span = Span(min(earlier.first, span.first), max(earlier.last, span.last))
        spans.append(span)
    return [stretch for span in spans for stretch in _cut(totals, span)]


def _is_mostly_undated(totals: DailyTotals) -> bool:
    return 2 * totals.until(UNDATED) <= totals.before[-1]


def _with_context(totals: DailyTotals, own: Span) -> Span:
    first = min(own.first - DAYS_BEFORE, totals.day_at(totals.until(own.first) - CONTEXT_ARTICLES))
    after = totals.until(own.last + 1) + CONTEXT_ARTICLES - 1
    return Span(
        max(first, EARLIEST), min(max(own.last + DAYS_AFTER, totals.day_at(after)), UNDATED)
    )


def _widened(totals: DailyTotals, own: Span, edges: Sequence[int]) -> Span:
    """To the edges within its context, so that no stored part is left with only a few days."""
    loaded = _with_context(totals, own)
    near = [edge for edge in edges if loaded.first <= edge <= loaded.last + 1]
    first, last = min([own.first, *near]), max([own.last + 1, *near]) - 1
    return Span(
        first if totals.until(loaded.first) else EARLIEST,
        last if totals.until(loaded.last + 1) < totals.until(UNDATED) else UNDATED,
    )


def _cut(totals: DailyTotals, span: Span) -> list[Stretch]:
    """Into equal numbers of articles."""
    start, size = totals.until(span.first), totals.within(span)
    count = 1 if _is_mostly_undated(totals) else ceil(size / STRETCH_ARTICLES)
    firsts, last_cut = [span.first], totals.day_at(start)
    for step in range(1, count):
        day = totals.day_at(start + size * step // count)
        if last_cut + SHORTEST_DAYS <= day < UNDATED:
            firsts.append(last_cut := day)
    return starting_on(totals, firsts, span.last)


def starting_on(totals: DailyTotals, firsts: Sequence[int], last: int) -> list[Stretch]:
    spans = map(Span, firsts, [*(day - 1 for day in firsts[1:]), last])
    return [Stretch(own, _with_context(totals, own)) for own in spans]


def load_stretches(
    engine: Engine, archive: Archive, stretches: Sequence[Stretch]
) -> Iterator[Numbered]:
    """In turn. What is cached or broadcast while one is out is freed before the next."""
    return _load(engine, archive.articles, DailyTotals.of(archive.bytes_by_day), stretches)


def _load(
    engine: Engine, articles: Blocks[pa.Table], sizes: DailyTotals, stretches: Sequence[Stretch]
) -> Iterator[Numbered]:
    step = ceil(len(stretches) / _PASSES)
    for first in range(0, len(stretches), step):
        group = stretches[first : first + step]
        span = Span(group[0].loaded.first, group[-1].loaded.last)
        with engine.scope():
            chosen = articles
            if span.first > sizes.day_at(0) or span.last < sizes.days.max(initial=EARLIEST):
                count = block_count(sizes.within(span), engine.cores)
                chosen = articles.exchange(_split, count, span, sizes).map(_joined).keep()
            if len(group) > 1:
                yield from _load(engine, chosen, sizes, group)
            else:
                with engine.stage("select"):
                    loaded = numbered(engine, chosen)
                yield loaded


def _split(articles: pa.Table, count: int, span: Span, sizes: DailyTotals) -> list[pa.Table | None]:
    """Into blocks of equal bytes in order of date, and within a day by a hash of the id."""
    articles = articles.filter(span.holds(days_of(articles["date"])))
    day = sizes.days.searchsorted(in_order(days_of(articles["date"])))
    within = term_hashes(articles["id"]) / 2**64 * np.diff(sizes.before)[day]
    position = (sizes.before[day] + within - sizes.until(span.first)) / max(sizes.within(span), 1)
    block = np.minimum((position * count).astype(np.int64), count - 1)
    filled = np.bincount(block, minlength=count) > 0
    return [articles.filter(block == each) if filled[each] else None for each in range(count)]


def _joined(pieces: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(pieces).combine_chunks()
