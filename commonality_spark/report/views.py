"""The answer to a query: a description, a list, or both."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.report import listing, selecting
from commonality_spark.report.listing import Item, Sheet
from commonality_spark.report.query import OptionNames, Query
from commonality_spark.report.selecting import Selection
from commonality_spark.report.tables import TABLE_OF, Tables, among
from commonality_spark.store.schemas import ASSIGNMENTS
from commonality_spark.text.display import counted

LISTED, SIBLINGS = 40, 10
_DESCRIPTION = [
    "size",
    "distinct_articles",
    "sources",
    "commonality",
    "first_date",
    "last_date",
    "terms",
    "pairs",
    "key_sentences",
]
_IN_FULL = ["name", *_DESCRIPTION, "representatives", "related"]


@dataclass(frozen=True, repr=False)
class View:
    """Prints as `commonality show` does, and displays as tables in Jupyter."""

    table: pa.Table  # every row chosen; without a limit, more than may be displayed
    sheet: Sheet | None = None
    listed: pa.Table | None = None  # the rows and columns displayed
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return listing.as_text(self.sheet, self.listed, self.notes)

    def _repr_html_(self) -> str:
        return listing.as_html(self.sheet, self.listed, self.notes)


def view(tables: Tables, query: Query) -> View:
    if query.cluster is not None and not query.articles:
        return _cluster_in_full(tables, query)
    sheet = _story_sheet(tables, query) if query.subject and not query.articles else None
    selection = _ranked(tables, query, [query.level, "size", "first_date", "last_date", "name"])
    ranked = selection.table
    table = _limited(_article_columns(ranked) if query.articles else ranked, query)
    # A timeline cut short would lack how it ends.
    whole = query.limit is not None or query.by_date or sheet is not None
    listed = table if whole else table.slice(0, LISTED)
    notes = [] if len(ranked) else [_why_empty(query)]
    if len(listed) < len(ranked):
        notes.append(f"{len(listed):,} of {len(ranked):,}. Pass {query.names.no_limit} for all.")
    if selection.unplaced:
        notes.append(_about_unplaced(selection.unplaced, query))
    if query.articles:
        listed = listed.select(_shown_columns(listed, query))
    return View(table, sheet, listed if len(listed) else None, notes)


def overview(tables: Tables, names: OptionNames) -> View:
    """The counts, and the largest stories."""
    dates = tables.read("assignments", ["date"])["date"]
    span = dict.fromkeys(str(day) for day in pc.min_max(dates).as_py().values() if day)
    parts = {"Articles": [Item(f"{len(dates):,}")], "Dates": [Item(" to ".join(span))]}
    for heading, name in (("Events", "clusters"), ("Stories", "stories")):
        sizes = tables.read(name, ["size"])["size"]
        held = counted(pc.sum(sizes, min_count=0).as_py(), "article")
        parts[heading] = [Item(f"{len(sizes):,}, with {held}")]
    largest = view(tables, Query(names, stories=True, limit=10))
    note = (
        f"The largest stories. Call show({names.story}=ID) for one, or show({names.search}=WORDS)."
    )
    return View(
        largest.table, Sheet(tables.name, parts), largest.listed, [note] if len(sizes) else []
    )


def export(tables: Tables, query: Query) -> pa.Table:
    """The rows of the query, with the columns that suit a spreadsheet."""
    parent = [] if query.stories else ["parent", "parent_name"]
    columns = [query.level, "name", *parent, *_DESCRIPTION, "representative_ids"]
    if query.cluster is not None and not query.articles:
        return selecting.one(tables, query, columns)
    return _limited(_ranked(tables, query, columns).table, query)


def _ranked(tables: Tables, query: Query, group_columns: list[str]) -> Selection:
    if query.articles:
        return Selection(selecting.articles(tables, query))
    return selecting.groups(tables, query, group_columns)


def _limited(ranked: pa.Table, query: Query) -> pa.Table:
    """The limit comes first, so that a short timeline holds the best rows."""
    table = ranked.slice(0, query.limit or None)
    return selecting.by_date(table) if query.in_date_order else table


def _article_columns(articles: pa.Table) -> pa.Table:
    """Without those kept from the input."""
    return articles.select([name for name in articles.column_names if name in ASSIGNMENTS.names])


def _shown_columns(articles: pa.Table, query: Query) -> list[str]:
    placement = ["cluster", "nearest"] if query.cluster is None else ["score"]
    shown = ["id", *placement, "date", "time", "title", "url"]
    return [name for name in shown if name in articles.column_names]


def _about_unplaced(count: int, query: Query) -> str:
    instead = f" in place of {query.names.stories}" if query.stories else ""
    return (
        f"Those words are also in {counted(count, 'headline')} with no {query.level}. "
        f"Pass {query.names.articles}{instead} to list every headline."
    )


def _why_empty(query: Query) -> str:
    noun = "headline" if query.articles else query.level
    if query.has_days:
        found = "is dated" if query.articles else "has articles"
        return f"No {noun}{' with those words' if query.words else ''} {found} in those days."
    if query.words:
        return f"No {noun} holds those words. Only whole words match."
    if query.story is not None:
        return f"No two of its articles report one event. {query.names.articles} lists them."
    return f"The run found no {query.level}."


def _cluster_in_full(tables: Tables, query: Query) -> View:
    row = selecting.one(tables, query, [*_IN_FULL, "parent", "parent_name"])
    (cluster,) = row.to_pylist()
    family = tables.read(
        "clusters", ["cluster", "name", "size"], among("parent", [cluster["parent"]])
    )
    family = family.sort_by([("size", "descending"), ("cluster", "ascending")]).to_pylist()
    siblings = [_named(each, "cluster") for each in family if each["cluster"] != query.cluster]
    if len(siblings) > SIBLINGS:
        rest = "; show the story for all" if tables.parents_are_stories else ""
        siblings[SIBLINGS:] = [Item(f"and {len(siblings) - SIBLINGS:,} more{rest}")]
    above = "Story" if tables.parents_are_stories else "Parent"
    parts = _description(cluster) | {
        above: [Item(f"{cluster['parent']}: {cluster['parent_name']}")],
        f"Same {above.lower()}": siblings,
        "Related": _related(tables, "cluster", cluster),
    }
    note = f"Add {query.names.articles} and {query.names.by_date} to list all its articles."
    return View(row, Sheet(f"Cluster {query.cluster}: {cluster['name']}", parts), notes=[note])


def _story_sheet(tables: Tables, query: Query) -> Sheet:
    (story,) = selecting.one(tables, query, [*_IN_FULL, "events"]).to_pylist()
    sizes = tables.read("clusters", ["size"], among("cluster", story["events"]))["size"].to_pylist()
    events = f"{len(sizes):,}, with {counted(sum(sizes), 'article')}" if sizes else ""
    parts = {"Related": _related(tables, "story", story), "Events": [Item(events)]}
    return Sheet(f"Story {query.story}: {story['name']}", _description(story) | parts)


def _description(group: dict[str, Any]) -> dict[str, list[Item]]:
    sources = f", from {group['sources']:,} sources" if group["sources"] > 1 else ""
    dates = dict.fromkeys(map(str, filter(None, (group["first_date"], group["last_date"]))))
    commonality = group["commonality"]
    return {
        "Articles": [Item(f"{group['size']:,} ({group['distinct_articles']:,} distinct){sources}")],
        "Dates": [Item(" to ".join(dates))],
        "Commonality": [] if commonality is None else [Item(f"{commonality:.3f}")],
        "Terms": [Item(", ".join(group["terms"]))],
        "Pairs": [Item(", ".join(map(" + ".join, group["pairs"])))],
        "Key sentences": list(map(Item, group["key_sentences"])),
        "Headlines": list(map(_headline, group["representatives"])),
    }


def _headline(article: dict[str, Any]) -> Item:
    about = filter(None, (article[name] for name in ("id", "source", "date")))
    return Item(f"{article['headline']} ({', '.join(map(str, about))})", article["url"])


def _related(tables: Tables, level: str, group: dict[str, Any]) -> list[Item]:
    rows = tables.read(TABLE_OF[level], [level, "name"], among(level, group["related"])).to_pylist()
    rows.sort(key=lambda row: group["related"].index(row[level]))
    return [_named(row, level) for row in rows]


def _named(group: dict[str, Any], level: str) -> Item:
    return Item(f"{group[level]}: {group['name']}")
