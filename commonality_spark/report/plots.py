"""A query's clusters or stories over time, drawn with Matplotlib."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.errors import InputError
from commonality_spark.report import selecting
from commonality_spark.report.query import Query
from commonality_spark.report.tables import Tables, among
from commonality_spark.text.display import counted, plain

try:
    from matplotlib import dates, pyplot, ticker
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    raise InputError("Plots need Matplotlib: pip install 'commonality-spark[plot]'.") from error

MOST_ROWS, MOST_BARS, NAME_LENGTH = 200, 130, 60
_LARGEST_DOT, _SMALLEST_DOT = 260, 6  # in square points
_PERIODS = {1: "a day", 7: "a week"}


@dataclass(frozen=True)
class _Axis:
    """Periods of equal length. Days are counted from 1970."""

    first: int
    last: int
    period: int

    def counts(self, days: np.ndarray) -> np.ndarray:
        inside = days[(days >= self.first) & (days <= self.last)]
        return np.bincount((inside - self.first) // self.period, minlength=len(self.middles))

    @property
    def middles(self) -> np.ndarray:
        starts = np.arange(self.first, self.last + 1, self.period)
        return dates.date2num(starts.astype("datetime64[D]")) + (self.period - 1) / 2


def timeline_figure(tables: Tables, query: Query) -> Figure:
    """Above, the query's articles in each period; below, a row of dots for each group."""
    level = query.level
    columns = [level, "size", "first_date", "last_date", "name"]
    ranked = selecting.groups(tables, query, columns).table
    groups = selecting.by_date(ranked.slice(0, query.limit or None))
    if len(groups) > MOST_ROWS:
        raise InputError(f"A plot has at most {MOST_ROWS} rows; got {len(groups):,}. Lower limit.")
    title = _title(tables, query)
    members = tables.read("assignments", [level, "date"], among(level, groups[level].to_pylist()))
    rows = [
        _days(members.filter(among(level, [id]).test(members)), query)
        for id in groups[level].to_pylist()
    ]
    days = _days(tables.read("assignments", ["date"], selecting.article_filter(query)), query)
    if not len(days) + sum(map(len, rows)):
        raise InputError("No dated article matches, so there is nothing to plot. Try show.")
    axis = _axis(days, rows)

    heights = [1.3, 0.3 * max(len(groups), 1)]
    figure, (above, below) = pyplot.subplots(
        2, sharex=True, height_ratios=heights, figsize=(12, sum(heights) + 1), layout="constrained"
    )
    pyplot.close(figure)  # else a notebook would display it twice
    figure.suptitle(title, parse_math=False)
    _draw_bars(above, axis, days, "Headlines" if query.words else "Articles")
    largest = _draw_rows(below, axis, groups, rows)
    outside = len(days) - axis.counts(days).sum()
    noun = "stories" if query.stories else "events"
    below.set_xlabel(
        f"{len(groups):,} of {len(ranked):,} {noun}."
        + (f" The largest dot is {counted(largest, 'article')}." if largest else "")
        + (f" Off the axis: {counted(outside, 'article')}." if outside else "")
    )
    return figure


def _title(tables: Tables, query: Query) -> str:
    if query.story is not None:
        name = selecting.one(tables, query, ["name"])["name"][0].as_py()
        return plain(f"Story {query.story}: {name}")
    noun = "Stories" if query.stories else "Events"
    return plain(f"{noun} with “{query.search}”" if query.words else noun)


def _days(articles: pa.Table, query: Query) -> np.ndarray:
    days = articles["date"].drop_null().to_numpy()
    if query.start:
        days = days[days >= np.datetime64(query.start)]
    if query.end:
        days = days[days <= np.datetime64(query.end)]
    return days.astype(np.int64)


def _axis(days: np.ndarray, rows: list[np.ndarray]) -> _Axis:
    """It reaches every row, and leaves out stray dates far from the bulk."""
    every = np.concatenate([days, *rows])
    ordered, trimmed = np.sort(every), min(-(-len(every) // 50), (len(every) - 1) // 2)
    middles = [np.sort(row)[len(row) // 2] for row in rows if len(row)]
    low, high = min([ordered[trimmed], *middles]), max([ordered[-1 - trimmed], *middles])
    reach = max(high - low, 30)
    kept = every[(every >= low - reach) & (every <= high + reach)]
    first, last = int(kept.min()), int(kept.max())
    period = -(-(last - first + 1) // MOST_BARS)
    return _Axis(first, last, period if period == 1 else -(-period // 7) * 7)


def _draw_bars(axes: Axes, axis: _Axis, days: np.ndarray, noun: str) -> None:
    axes.bar(axis.middles, axis.counts(days), width=0.85 * axis.period, color="0.6")
    axes.set_ylabel(f"{noun}\n{_PERIODS.get(axis.period, f'in {axis.period // 7} weeks')}")
    axes.yaxis.set_major_locator(ticker.MaxNLocator(3, integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_rows(axes: Axes, axis: _Axis, groups: pa.Table, rows: list[np.ndarray]) -> int:
    """A dot's area goes with its articles. Returns those of the largest."""
    counts = np.array([axis.counts(days) for days in rows], int).reshape(-1, len(axis.middles))
    row, period = counts.nonzero()
    largest = int(counts.max(initial=0))
    areas = np.maximum(_LARGEST_DOT * counts[row, period] / max(largest, 1), _SMALLEST_DOT)
    axes.scatter(axis.middles[period], row, s=areas, alpha=0.65, linewidths=0)
    labels = [
        f"{plain(name)[:NAME_LENGTH]}{'…' * (len(name) > NAME_LENGTH)} [{id}]"
        for id, name in zip(groups.column(0).to_pylist(), groups["name"].to_pylist(), strict=True)
    ]
    axes.set_yticks(range(len(labels)), labels, parse_math=False, fontsize="small")
    axes.set_ylim(max(len(labels), 1) - 0.3, -0.7)
    if axis.last - axis.first < 4:  # else the ticks would be hours
        axes.set_xlim(axis.middles[0] - 2, axis.middles[-1] + 2)
    locator = dates.AutoDateLocator(minticks=3, maxticks=10)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)
    return largest
