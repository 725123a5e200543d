"""A run in Python: its tables, and what `show` and `explain` say of it."""

import os
from dataclasses import dataclass
from datetime import date, datetime
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex

import pyarrow as pa

from commonality_spark.engine.files import is_local, local_path
from commonality_spark.errors import InputError
from commonality_spark.report import views
from commonality_spark.report.query import KEYWORDS, Query
from commonality_spark.report.tables import Tables, TablesOnDisk
from commonality_spark.store.reading import Run, open_run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from commonality_spark.model.model import Model
    from commonality_spark.report.explaining import Explained

_ORDER = {
    "clusters": [("size", "descending"), ("cluster", "ascending")],
    "stories": [("size", "descending"), ("story", "ascending")],
}


@dataclass(frozen=True)
class SavedRun:
    """A notebook outlives the folder that it loaded, and must not mix it with a later one."""

    uri: str
    identity: tuple[Any, ...]

    @staticmethod
    def of(uri: str, manifest: dict[str, Any]) -> "SavedRun":
        absolute = str(local_path(uri).absolute()) if is_local(uri) else uri
        return SavedRun(absolute, (manifest["created"], manifest["files"]))

    def open(self) -> Run:
        run = open_run(self.uri)
        if SavedRun.of(run.uri, run.manifest) != self:
            raise InputError(f"{self.uri} has been written again. Call Result.load once more.")
        return run


class Result:
    """What `cluster` returns and `Result.load` opens.

    Its tables are Spark or pandas DataFrames if the data was one, and else Arrow tables.
    """

    def __init__(
        self,
        saved: SavedRun | None,
        in_memory: Tables | None = None,
        parts: dict[str, Any] | None = None,
        pandas: bool = False,
    ) -> None:
        self._saved, self._in_memory, self._pandas = saved, in_memory, pandas
        self._parts = parts or {}  # the tables and the model, as far as they have been read

    @staticmethod
    def load(run: str | os.PathLike[str], *, pandas: bool = False) -> "Result":
        """A run folder, or a store's latest run, with no Spark. A table is read on first use."""
        opened = open_run(run)
        opened.table("clusters", [])  # refuses the output of `assign`, which has none
        return Result(SavedRun.of(opened.uri, opened.manifest), pandas=pandas)

    @property
    def assignments(self) -> Any:
        """A row for each accepted article, in the order of data that was in memory."""
        return self._table("assignments")

    @property
    def memberships(self) -> Any:
        return self._table("memberships")

    @property
    def clusters(self) -> Any:
        """Largest first."""
        return self._table("clusters")

    @property
    def stories(self) -> Any:
        """Largest first."""
        return self._table("stories")

    @property
    def rejects(self) -> Any:
        return self._table("rejects")

    @property
    def model(self) -> "Model":
        from commonality_spark.model.model import Model

        if "model" not in self._parts:
            self._parts["model"] = Model.load(self._run())
        return self._parts["model"]

    def show(
        self,
        cluster: SupportsIndex | None = None,
        *,
        story: SupportsIndex | None = None,
        stories: bool = False,
        articles: bool = False,
        search: str | None = None,
        start: date | str | None = None,
        end: date | str | None = None,
        by_date: bool = False,
        limit: int | None = None,
    ) -> views.View:
        """As `commonality show`, with `start` and `end` for --from and --to."""
        query = Query(
            KEYWORDS,
            cluster=_id("cluster", cluster),
            story=_id("story", story),
            stories=stories,
            articles=articles,
            search=search,
            start=_day("start", start),
            end=_day("end", end),
            by_date=by_date,
            limit=limit,
        )
        return views.view(self._tables(), query)

    def explain(self, id: str | int, *, top: int = 10) -> "Explained":
        """The terms and pairs that put an article where it is, as `commonality explain`."""
        from commonality_spark.model.explanation import explain
        from commonality_spark.report.explaining import Explained

        return Explained.of(explain(self._run(), str(id)), top)

    def plot_timeline(
        self,
        *,
        stories: bool = False,
        search: str | None = None,
        start: date | str | None = None,
        end: date | str | None = None,
        limit: int = 20,
    ) -> "Figure":
        """The events or stories that `show` ranks first, over time. Needs the `plot` extra."""
        first, last = _day("start", start), _day("end", end)
        return self._plot(
            Query(KEYWORDS, stories=stories, search=search, start=first, end=last, limit=limit)
        )

    def plot_story(
        self,
        story: SupportsIndex,
        *,
        start: date | str | None = None,
        end: date | str | None = None,
        limit: int = 20,
    ) -> "Figure":
        """A story's articles and its largest events, over time. Needs the `plot` extra."""
        first, last = _day("start", start), _day("end", end)
        return self._plot(
            Query(KEYWORDS, story=_id("story", story), start=first, end=last, limit=limit)
        )

    def __repr__(self) -> str:
        tables = self._tables()
        clusters, stories = (len(tables.read(name, ["size"])) for name in ("clusters", "stories"))
        return f"Result({clusters:,} clusters, {stories:,} stories)"

    def _repr_html_(self) -> str:
        return views.overview(self._tables(), KEYWORDS)._repr_html_()

    def _plot(self, query: Query) -> "Figure":
        from commonality_spark.report.plots import timeline_figure

        return timeline_figure(self._tables(), query)

    def _run(self) -> Run:
        if self._saved is None:
            raise InputError("explain reads the run folder. Pass out= to cluster, to write one.")
        return self._saved.open()

    def _tables(self) -> Tables:
        return self._in_memory or TablesOnDisk(self._run())

    def _table(self, name: str) -> Any:
        if name not in self._parts:
            table = self._tables().read(name)
            table = table.sort_by(_ORDER[name]) if name in _ORDER else table
            self._parts[name] = as_pandas(table) if self._pandas else table
        return self._parts[name]


def as_pandas(table: pa.Table) -> Any:
    """Ids stay integers where some are null."""
    import pandas as pd

    integers = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return table.to_pandas(types_mapper=integers.get)


def _id(name: str, value: SupportsIndex | None) -> int | None:
    """An id may come straight from a table, as NumPy's or Arrow's integer."""
    value = value.as_py() if isinstance(value, pa.Scalar) and value.is_valid else value
    try:
        return None if value is None else index(value)
    except TypeError:
        cure = " To look for words, pass search=." if isinstance(value, str) else ""
        raise InputError(f"{name} must be an integer id; got {value!r}.{cure}") from None


def _day(name: str, value: date | str | None) -> date | None:
    if isinstance(value, datetime):
        value = value.date()
    try:
        return None if value is None else date.fromisoformat(str(value))
    except ValueError:
        raise InputError(f"{name} must be a date like 2024-03-25; got {value!r}.") from None
