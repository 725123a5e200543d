"""Finding clusters by word, and writing them for a terminal or a spreadsheet."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.text.display import plain

LIST_COLUMNS = ["cluster", "size", "first_date", "last_date", "name"]
SEARCHED_COLUMNS = ["name", "terms", "pairs", "key_sentences", "representatives"]
CSV_COLUMNS = [
    *("cluster", "name", "parent", "parent_name", "size", "distinct_articles", "sources"),
    *("commonality", "first_date", "last_date", "terms", "pairs", "key_sentences"),
    "representative_ids",
]
_FORMULA_START = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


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
    names = [name for name in LIST_COLUMNS if dated or not name.endswith("_date")]
    rows = zip(*(clusters[name].to_pylist() for name in names), strict=True)
    return as_columns([name.removesuffix("_date") for name in names], rows)


def in_full(cluster: dict[str, Any], related: pa.Table, siblings: pa.Table, most: int) -> str:
    """Only the first `most` siblings are named."""
    unlisted = len(siblings) - most
    more = [f"and {unlisted:,} more; --csv has every cluster's parent"] if unlisted > 0 else []
    sources = f", from {cluster['sources']:,} sources" if cluster["sources"] > 1 else ""
    dates = dict.fromkeys(map(str, filter(None, (cluster["first_date"], cluster["last_date"]))))
    commonality = cluster["commonality"]
    parts = {
        "Articles": [f"{cluster['size']:,} ({cluster['distinct_articles']:,} distinct){sources}"],
        "Dates": [" to ".join(dates)],
        "Commonality": [] if commonality is None else [f"{commonality:.3f}"],
        "Terms": [", ".join(cluster["terms"])],
        "Pairs": [", ".join(map(" + ".join, cluster["pairs"]))],
        "Key sentences": cluster["key_sentences"],
        "Headlines": [_headline(article) for article in cluster["representatives"]],
        "Parent": [f"{cluster['parent']}: {cluster['parent_name']}"] if len(siblings) else [],
        "Same parent": _named(siblings.slice(0, most)) + more,
        "Related": _named(related),
    }
    lines = [plain(f"Cluster {cluster['cluster']}: {cluster['name']}")]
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


def _named(clusters: pa.Table) -> list[str]:
    return [f"{row['cluster']}: {row['name']}" for row in clusters.to_pylist()]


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
