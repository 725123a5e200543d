"""CSV and TSV. Python's reader, because it is the one that notices an unclosed quote."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.formats.header import (
    HEADER_WITHIN_ROWS,
    check_header,
    find_header,
    header_names,
)
from commonality_spark.ingest.formats.piece import (
    MAX_ROW_LENGTH,
    BadRow,
    LongRow,
    Piece,
    Records,
    bounded_lines,
    undecodable,
)
from commonality_spark.settings.input import InputSettings

_LONGEST_HEADER = 100_000
_TELLING_DELIMITERS = 4  # so many, each where a row would have one, are no accident


@dataclass(frozen=True)
class _Header:
    line: int
    names: tuple[str, ...]
    dialect: dict[str, Any]


class _Lines:
    """Remembers a record's lines, so that a stray quote cannot swallow the rows after it."""

    def __init__(self, stream: Iterator[str | LongRow], waiting: list[str | LongRow]) -> None:
        self._stream = stream
        self._waiting = waiting[::-1]
        self.taken: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._waiting.pop() if self._waiting else next(self._stream)
        if isinstance(line, LongRow):
            self.taken.append("")
            raise line
        self.taken.append(line)
        return line

    def keep_first_only(self) -> None:
        self._waiting += self.taken[:0:-1]
        del self.taken[1:]


def read_delimited(piece: Piece, settings: InputSettings) -> Records:
    csv.field_size_limit(max(MAX_ROW_LENGTH, csv.field_size_limit()))
    with piece.open_text(settings) as text:
        stream = bounded_lines(text)
        head = list(islice(stream, HEADER_WITHIN_ROWS))
        starts = [line[:_LONGEST_HEADER] if isinstance(line, str) else "" for line in head]
        if (header := _find_header(starts, piece.file.format, settings)) is None:
            return
        lines = _Lines(stream, head[header.line :])
        reader = csv.reader(lines, strict=True, **header.dialect)
        row = header.line + 1
        while True:
            try:
                cells = next(reader)
                if len(lines.taken) > 1 and _are_rows(lines.taken, header):
                    raise csv.Error(f"it would join {len(lines.taken):,} rows")
                record = _record(cells, header, lines.taken)
            except StopIteration:
                return
            except LongRow as too_long:
                record = too_long
            except csv.Error as error:
                lines.keep_first_only()
                record = _misquoted(lines.taken[0], header, error)
            yield row, record
            row += len(lines.taken)
            lines.taken.clear()


def _are_rows(lines: list[str], header: _Header) -> bool:
    """Whether what two quotes enclose is rows like the first, rather than one cell's paragraphs."""
    delimiter, expected = header.dialect["delimiter"], len(header.names) - 1
    if lines[0].count(delimiter) != expected or not expected:
        return False
    # In prose, a space follows a comma.
    between = re.compile("\t" if delimiter == "\t" else re.escape(delimiter) + r"(?!\s+\S)")
    later = [line for line in lines[1:] if line.strip()]
    rows = [
        line for line in later if line.count(delimiter) == len(between.findall(line)) == expected
    ]
    if 4 * len(rows) < 3 * len(later):
        return False
    keys = {re.sub(r"\d+", "0", line.partition(delimiter)[0]) for line in (lines[0], *rows)}
    return len(rows) * expected >= _TELLING_DELIMITERS or (len(keys) == 1 and "0" in keys.pop())


def _record(cells: list[str], header: _Header, lines: list[str]) -> dict[str, Any] | BadRow | None:
    names = header.names
    if not any(map(str.strip, cells)):
        return None
    if cells[-1].strip() in ("", names[-1]):  # joined files repeat their header
        bare = (cell.lstrip("\ufeff").strip('" ') for cell in cells[: len(names)])
        if tuple(bare) == names:
            return None
    if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
        if len(lines) == 1 and (plain := _plain_cells(lines[0], header)):
            return _record(plain, header, lines)
        return BadRow(f"the header has {len(names)} cells and this row {len(cells)}", lines[0])
    return dict(zip(names, cells, strict=False))


def _misquoted(line: str, header: _Header, error: csv.Error) -> dict[str, Any] | BadRow | None:
    if cells := _plain_cells(line, header):
        return _record(cells, header, [line])
    cure = "; pass --csv-escape backslash" if '\\"' in line else ""
    return BadRow(f"a quote is not closed or not doubled ({error}){cure}", line)


def _plain_cells(line: str, header: _Header) -> list[str] | None:
    """In much TSV a quote is only a quote."""
    cells = line.rstrip("\r\n").split("\t")
    is_row = header.dialect["delimiter"] == "\t" and len(cells) == len(header.names)
    return cells if is_row else None


def _find_header(head: list[str], format: str, settings: InputSettings) -> _Header | None:
    rows = (_as_header(number, line, format, settings).names for number, line in enumerate(head, 1))
    if (index := find_header(rows, settings)) is None:
        return None
    header = _as_header(index + 1, head[index], format, settings)
    has_text = columns_of(header.names, settings).has_text
    if problem := undecodable(
        head[index] if has_text else head[0] + head[index], settings.encoding
    ):
        raise InputError(f"{problem}.")
    below = map(header_names, csv.reader(head[index + 1 : index + 4], **header.dialect))
    check_header(header.names, [*below], settings)
    return header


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
    return _Header(number, header_names(next(csv.reader([line], **dialect), [])), dialect)
