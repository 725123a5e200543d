"""CSV and TSV. Python's reader, because it is the one that notices an unclosed quote."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.ingest.columns import layout_of
from commonality_spark.ingest.formats.piece import BadRow, Piece, Records, undecodable
from commonality_spark.settings.input import InputSettings

_HEADER_WITHIN_LINES = 30
_LONGEST_HEADER = 100_000
_LONGEST_CELL = 1 << 28


@dataclass(frozen=True)
class _Header:
    line: int
    names: tuple[str, ...]
    dialect: dict[str, Any]


class _Lines:
    """Remembers a record's lines, so that an unclosed quote cannot swallow the rows after it."""

    def __init__(self, stream: Iterator[str], waiting: list[str]) -> None:
        self._stream = stream
        self._waiting = waiting[::-1]
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._waiting.pop() if self._waiting else next(self._stream)
        self.taken.append(line)
        return line

    def keep_first_only(self) -> None:
        self._waiting += self.taken[:0:-1]
        del self.taken[1:]


def read_delimited(piece: Piece, settings: InputSettings) -> Records:
    csv.field_size_limit(max(_LONGEST_CELL, csv.field_size_limit()))
    with piece.open_text(settings) as stream:
        head = list(islice(stream, _HEADER_WITHIN_LINES))
        if (header := _find_header(head, piece.file.format, settings)) is None:
            return
        lines = _Lines(stream, head[header.line :])
        reader = csv.reader(lines, strict=True, **header.dialect)
        row = header.line + 1
        while True:
            try:
                record = _record(next(reader), header, lines.taken)
            except StopIteration:
                return
            except csv.Error as error:
                lines.keep_first_only()
                record = _misquoted(lines.taken[0], header, error)
            yield row, record
            row += len(lines.taken)
            lines.taken.clear()


def _record(cells: list[str], header: _Header, lines: list[str]) -> dict[str, Any] | BadRow | None:
    names = header.names
    if not any(map(str.strip, cells)):
        return None
    if cells[-1].strip() in ("", names[-1]):  # joined files repeat their header
        bare = (cell.lstrip("\ufeff").strip('" ') for cell in cells[: len(names)])
        if tuple(bare) == names:
            return None
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        return BadRow(f"the header has {len(names)} cells and this row {len(cells)}", lines[0])
    return dict(zip(names, cells, strict=False))


def _misquoted(line: str, header: _Header, error: csv.Error) -> dict[str, Any] | BadRow | None:
    cells = line.rstrip("\r\n").split("\t")
    if header.dialect["delimiter"] == "\t" and len(cells) == len(header.names):
        return _record(cells, header, [line])  # in much TSV a quote is only a quote
    cure = "; pass --csv-escape backslash" if '\\"' in line else ""
    return BadRow(f"a quote is not closed or not doubled ({error}){cure}", line)


def _find_header(head: list[str], format: str, settings: InputSettings) -> _Header | None:
    """The first line with a text column among others; titles may be above it. Failing that, the
    likeliest line, whose columns an error will list."""
    best, best_rank = None, (False, 0, False)
    for number, line in enumerate(head, 1):
        header = _as_header(number, line[:_LONGEST_HEADER], format, settings)
        layout = layout_of(header.names, settings)
        several = sum(map(bool, header.names)) > 1
        rank = (layout.has_text, len(layout.found), several)
        if header.names and (best is None or rank > best_rank):
            best, best_rank = header, rank
        if layout.has_text and several:
            break
    if best is None:
        return None
    suspect = head[best.line - 1] if best_rank[0] else head[0] + head[best.line - 1]
    if problem := undecodable(suspect, settings.encoding):
        raise InputError(f"{problem}.")
    return best


@lru_cache(maxsize=64)  # many small files have one header
def _as_header(number: int, line: str, format: str, settings: InputSettings) -> _Header:
    line = line.lstrip("\ufeff").rstrip("\r\n")
    dialect: dict[str, Any]
    try:
        sniffed = csv.Sniffer().sniff(line[:300], delimiters=",;\t|")
        dialect = {"delimiter": sniffed.delimiter, "skipinitialspace": sniffed.skipinitialspace}
    except csv.Error:  # one column
        dialect = {"delimiter": "\t" if format == "tsv" else ","}
    if settings.csv_escape == "backslash":
        dialect["escapechar"] = "\\"
    names = [name.strip() for name in next(csv.reader([line], **dialect), [])]
    while names and not names[-1]:
        names.pop()
    return _Header(number, tuple(names), dialect)
