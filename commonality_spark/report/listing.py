"""Writing descriptions and lists for a terminal, a notebook or a spreadsheet."""

import codecs
import csv
import io
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.report.tables import string
from commonality_spark.text.display import CONTROLS, plain

# Where the separator is the semicolon, a spreadsheet may start a cell after one.
_FORMULA_START = r'(^|;)([\pZ"]*[=+\-@＝＋－＠])'
_CSV_BATCH = 4096
_WEB_ADDRESS = re.compile("https?://", re.IGNORECASE)
_FREE_TEXT = ("name", "title")
_LEFT = 'style="text-align: left; vertical-align: top"'


@dataclass(frozen=True)
class Item:
    text: str
    url: str | None = None


@dataclass(frozen=True)
class Sheet:
    """One thing in full. A heading with no text under it is left out."""

    title: str
    parts: dict[str, list[Item]]


def as_text(sheet: Sheet | None, table: pa.Table | None, notes: Sequence[str]) -> str:
    blocks = [] if sheet is None else [list(_sheet_lines(sheet))]
    blocks.append([*([] if table is None else _table_lines(table)), *notes])
    return "\n\n".join(map("\n".join, filter(None, blocks)))


def as_html(sheet: Sheet | None, table: pa.Table | None, notes: Sequence[str]) -> str:
    parts = [] if sheet is None else list(_sheet_html(sheet))
    parts += [] if table is None else _table_html(table)
    parts += (f"<p>{escape(note)}</p>" for note in notes)
    # Without these classes, Jupyter sets the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _as_columns(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """The last column is free text, so it needs no width."""
    lines = [list(header), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(header) - 1)]
    return "\n".join("  ".join([*map(str.rjust, line, widths), line[-1]]) for line in lines)


def _columns(table: pa.Table) -> tuple[dict[str, list[Any]], str, list[Item]]:
    """The short columns that have a value, by heading; the free text's heading; and that text."""
    (free,) = (name for name in _FREE_TEXT if name in table.column_names)
    urls = table["url"].to_pylist() if "url" in table.column_names else [None] * len(table)
    short = {
        name.removesuffix("_date"): _without_zone(table[name]).to_pylist()
        for name in table.column_names
        if name not in (free, "url") and table[name].null_count < len(table)
    }
    if "score" in short:
        short["score"] = [f"{score:.3f}" for score in short["score"]]
    if "time" in short:
        short["time"] = [time and f"{time:%H:%M}" for time in short["time"]]
    return short, free, list(map(Item, table[free].to_pylist(), urls))


def _without_zone(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Times stay in UTC. A spreadsheet reads no zone, and Arrow imports pandas to convert one."""
    return column.cast(pa.timestamp("us")) if pa.types.is_timestamp(column.type) else column


def _with_address(item: Item) -> str:
    return "  ".join(filter(None, (item.text, item.url)))


def _table_lines(table: pa.Table) -> list[str]:
    short, free, items = _columns(table)
    rows = list(zip(*short.values(), map(_with_address, items), strict=True))
    return [_as_columns([*short, free], rows)]


def _sheet_lines(sheet: Sheet) -> Iterator[str]:
    yield plain(sheet.title)
    for heading, items in sheet.parts.items():
        for place, text in enumerate(filter(None, map(_with_address, items))):
            yield from textwrap.wrap(
                plain(text),
                100,
                initial_indent=f"  {'' if place else heading:15}",
                subsequent_indent=" " * 19,
                break_long_words=False,
                break_on_hyphens=False,
            )


def _linked(item: Item) -> str:
    text = escape(plain(item.text or item.url))
    if not item.url or not _WEB_ADDRESS.match(item.url):
        return text
    return f'<a href="{escape(item.url)}" target="_blank" rel="noopener noreferrer">{text}</a>'


def _table_html(table: pa.Table) -> Iterator[str]:
    short, free, items = _columns(table)
    headings = "".join(f"<th>{name}</th>" for name in short)
    yield f"<table><thead><tr>{headings}<th {_LEFT}>{free}</th></tr></thead><tbody>"
    for *cells, item in zip(*short.values(), items, strict=True):
        yield "<tr>"
        for name, cell in zip(short, cells, strict=True):
            style = "" if name == "id" else ' style="white-space: nowrap"'
            yield f"<td{style}>{escape(plain(cell))}</td>"
        yield f'<td dir="auto" {_LEFT}>{_linked(item)}</td></tr>'
    yield "</tbody></table>"


def _sheet_html(sheet: Sheet) -> Iterator[str]:
    yield f"<h4>{escape(plain(sheet.title))}</h4><table><tbody>"
    for heading, items in sheet.parts.items():
        if lines := [f'<div dir="auto">{_linked(item)}</div>' for item in items if item.text]:
            yield f"<tr><th {_LEFT}>{heading}</th><td {_LEFT}>{''.join(lines)}</td></tr>"
    yield "</tbody></table>"


def as_csv(table: pa.Table) -> bytes:
    """With a byte-order mark, without which Excel does not read UTF-8."""
    header = [_cells(string(name)).as_py() for name in table.column_names]
    parts = [codecs.BOM_UTF8, _csv_lines([header])]
    for batch in table.to_batches(_CSV_BATCH):
        columns = (_cells(_without_zone(column)).to_pylist() for column in batch.columns)
        parts.append(_csv_lines(zip(*columns, strict=True)))
    return b"".join(parts)


def _csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()


def _cells(column: pa.Array | pa.Scalar) -> pa.Array | pa.Scalar:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if pa.types.is_list(column.type):
        if pa.types.is_list(column.type.value_type):
            pairs = pc.binary_join(column.values, string(" + "))
            column = pa.ListArray.from_arrays(column.offsets, pairs)
        column = pc.binary_join(column, string(" | "))
    if not pa.types.is_string(column.type):
        return column
    column = pc.replace_substring_regex(column, CONTROLS.pattern, " ")
    return pc.replace_substring_regex(column, _FORMULA_START, r"\1'\2")
