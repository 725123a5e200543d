"""Finding clusters and stories by word, and writing them for a terminal or a spreadsheet."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.text.display import counted, plain

SEARCHED_COLUMNS = ["name", "terms", "pairs", "key_sentences", "representatives"]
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
FULL_COLUMNS = ["name", *_DESCRIPTION, "representatives", "related"]
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def columns_of(key: str, csv: bool) -> list[str]:
    """Those of a list of clusters or of stories, as `key` is "cluster" or "story"."""
    if not csv:
        return [key, "size", "first_date", "last_date", "name"]
    parent = ["parent", "parent_name"] if key == "cluster" else []
    return [key, "name", *parent, *_DESCRIPTION, "representative_ids"]


def search(clusters: pa.Table, query: str) -> pa.Table:
    """The clusters that hold every word of `query`, in any letter case and inside any word."""
    for word in query.split():
        rows = [_rows_holding(clusters[name].combine_chunks(), word) for name in SEARCHED_COLUMNS]
        clusters = clusters.take(pa.concat_arrays(rows).unique().sort())
    return clusters


def _rows_holding(column: pa.Array, word: str) -> pa.Array:
    if pa.types.is_list(column.type):
        return pc.list_parent_indices(column).take(_rows_holding(column.flatten(), word))
    if pa.types.is_struct(column.type):
        return _rows_holding(column.field("headline"), word)
    return pc.indices_nonzero(pc.match_substring(column, word, ignore_case=True)).cast(pa.int64())


def as_columns(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    """The last column is free text, so it needs no width."""
    lines = [list(header), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(header) - 1)]
    return "\n".join("  ".join([*map(str.rjust, line, widths), line[-1]]) for line in lines)


def as_list(clusters: pa.Table) -> str:
    dated = clusters["first_date"].null_count < len(clusters)
    names = [name for name in clusters.column_names if dated or not name.endswith("_date")]
    names.sort(key=lambda name: name == "name")  # free text comes last
    rows = zip(*(clusters[name].to_pylist() for name in names), strict=True)
    return as_columns([name.removesuffix("_date") for name in names], rows)


def article_list(articles: pa.Table, key: str) -> str:
    """A cluster's with their scores, and a story's with their clusters."""
    columns = ["id", "score" if key == "cluster" else "cluster", "date", "title"]
    rows = (row | {"score": f"{row['score']:.3f}"} for row in articles.to_pylist())
    return as_columns(columns, ([row[name] for name in columns] for row in rows))


def in_full(
    cluster: dict[str, Any], related: pa.Table, siblings: pa.Table, most: int, above: str = "Story"
) -> str:
    """Only the first `most` siblings are named. `above` is what their parent is called."""
    unlisted = len(siblings) - most
    more = [f"and {unlisted:,} more; --csv has every cluster's parent"] if unlisted > 0 else []
    parts = {
        above: [f"{cluster['parent']}: {cluster['parent_name']}"],
        f"Same {above.lower()}": _named(siblings.slice(0, most)) + more,
        "Related": _named(related),
    }
    return _sheet(f"Cluster {cluster['cluster']}: {cluster['name']}", _description(cluster) | parts)


def story_in_full(story: dict[str, Any], related: pa.Table, event_sizes: list[int]) -> str:
    events = f"{len(event_sizes):,}, with {counted(sum(event_sizes), 'article')}"
    parts = {"Related": _named(related), "Events": [events] if event_sizes else []}
    return _sheet(f"Story {story['story']}: {story['name']}", _description(story) | parts)


def _description(group: dict[str, Any]) -> dict[str, list[str]]:
    sources = f", from {group['sources']:,} sources" if group["sources"] > 1 else ""
    dates = dict.fromkeys(map(str, filter(None, (group["first_date"], group["last_date"]))))
    commonality = group["commonality"]
    return {
        "Articles": [f"{group['size']:,} ({group['distinct_articles']:,} distinct){sources}"],
        "Dates": [" to ".join(dates)],
        "Commonality": [] if commonality is None else [f"{commonality:.3f}"],
        "Terms": [", ".join(group["terms"])],
        "Pairs": [", ".join(map(" + ".join, group["pairs"]))],
        "Key sentences": group["key_sentences"],
        "Headlines": [_headline(article) for article in group["representatives"]],
    }


def _sheet(title: str, parts: dict[str, list[str]]) -> str:
    lines = [plain(title)]
    for heading, items in parts.items():
        for place, item in enumerate(filter(None, items)):
            lines += textwrap.wrap(
                plain(item),
                100,
                initial_indent=f"  {'' if place else heading:15}",
                subsequent_indent=" " * 19,
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines)


def _headline(article: dict[str, Any]) -> str:
    about = filter(None, (article[name] for name in ("id", "source", "date", "url")))
    return f"{article['headline']} ({', '.join(map(str, about))})"


def _named(groups: pa.Table) -> list[str]:
    """The first column is the id."""
    return [f"{row[groups.column_names[0]]}: {row['name']}" for row in groups.to_pylist()]


def as_csv(table: pa.Table) -> bytes:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, table.column_names))
    columns = (map(_cell, column.to_pylist()) for column in table.columns)
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list):
        value = " | ".join(" + ".join(item) if isinstance(item, list) else item for item in value)
    if not isinstance(value, str):
        return value
    value = plain(value)
    # Where the separator is the semicolon, a spreadsheet may start a cell after one.
    return _FORMULA_START.sub(r"\1'", value)
