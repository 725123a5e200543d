"""A task's work: pieces of files into chunks of articles."""

import csv
import lzma
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import article_schema
from commonality_spark.ingest.chunk import Chunk, ChunkBuilder
from commonality_spark.ingest.column_names import part_called
from commonality_spark.ingest.columns import Columns, Layout, columns_of
from commonality_spark.ingest.dates import day_number
from commonality_spark.ingest.findings import Findings, Place, Rejection
from commonality_spark.ingest.formats import (
    columnar,
    delimited,
    feeds,
    json_rows,
    pages,
    spreadsheets,
)
from commonality_spark.ingest.formats.piece import BadRow, Piece, Records, Skipped
from commonality_spark.ingest.listing import InputFile, printable
from commonality_spark.ingest.missing_columns import SAMPLED_ROWS, prose_lengths
from commonality_spark.ingest.nesting import CONTAINERS, flattened, unwrapped
from commonality_spark.ingest.rows import AmbiguousRow, Row, row_of, short_text
from commonality_spark.ingest.window import Window, folder_columns, folder_span
from commonality_spark.settings.input import AUTO, InputSettings

CHUNK_BYTES = 64 << 20
_EXCERPT_CHARACTERS = 200
_READERS: dict[str, Callable[[Piece, InputSettings], Records]] = {
    "jsonl": json_rows.read_lines,
    "json": json_rows.read_json,
    "csv": delimited.read_delimited,
    "tsv": delimited.read_delimited,
    "parquet": columnar.read_parquet,
    "orc": columnar.read_orc,
    "arrow": columnar.read_arrow,
    "text": pages.read_text,
    "html": pages.read_html,
    "warc": pages.read_warc,
    "feed": feeds.read_feed,
    "excel": spreadsheets.read_workbook,
}
_UNTYPED = ("csv", "tsv")
_FREE_FORM = ("json", "jsonl", "excel")  # a later row may have other columns
_DAMAGE = (OSError, EOFError, UnicodeError, csv.Error, lzma.LZMAError, pa.ArrowException)
_EXCERPT = reprlib.Repr()  # bounded in depth and length
_EXCERPT.maxstring, _EXCERPT.maxdict = 60, 10


def parse(
    pieces: Iterable[Piece],
    settings: InputSettings,
    window: Window | None,
    contested: frozenset[str],
) -> Iterator[Chunk]:
    """One chunk, unless the pieces hold more than CHUNK_BYTES.

    Rows with a `contested` id are held even outside the window, to compare with those inside.
    """
    parser = _Parser(settings, window or Window(), contested)
    for piece in pieces:
        yield from parser.read(piece)
    yield parser.builder.chunk()


class _Parser:
    def __init__(self, settings: InputSettings, window: Window, contested: frozenset[str]) -> None:
        self.contested = contested
        self.settings = settings
        self.first_day = day_number(window.first) if window.first else -np.inf
        self.last_day = day_number(window.last) if window.last else np.inf
        self.schema = article_schema(settings.keep_columns)
        self.builder = ChunkBuilder(self.schema)

    @property
    def findings(self) -> Findings:
        return self.builder.findings

    def read(self, piece: Piece) -> Iterator[Chunk]:
        uri, settings = piece.file.uri, self.settings
        place = (uri, piece.start)
        from_folder, folder_day = self._from_folder(piece.file.folder)
        typed = piece.file.format not in _UNTYPED
        shapes: dict[tuple[str, ...], Columns] = {}
        layouts: set[Layout] = set()
        number = read = 0
        for number, record in self._records(piece):
            if self.builder.size >= CHUNK_BYTES:
                yield self.builder.chunk()
                self.builder = ChunkBuilder(self.schema)
            if not isinstance(record, dict):
                read += self._pass_over(place, number, record)
                continue
            read += 1
            record = flattened(from_folder | record if from_folder else record)
            if (columns := shapes.get(names := tuple(record))) is None:
                columns = shapes[names] = self._columns(uri, names)
            if not columns.has_body and not self._sample(piece.file, record, columns, read):
                break
            if (layout := columns.layout(record)) not in layouts:
                layouts.add(layout)
                self.findings.columns.update(layout.found.items())
                self.findings.doubts.update(layout.doubts)
            try:
                self._accept(place, number, row_of(record, layout, settings, folder_day, typed))
            except BadRow as problem:
                problem.excerpt = _EXCERPT.repr(record)
                self._reject(place, number, record.get(layout.found.get("id", "")), problem)
        self.findings.rows[place] = number
        self.findings.read[uri] += read

    def _records(self, piece: Piece) -> Records:
        """A file's faults are only noted here: the driver weighs them against the other files."""
        file = piece.file
        try:
            yield from _READERS[file.format](piece, self.settings)
        except BadRow as whole_file:
            yield 1, whole_file
        except pages.MissingExtra:
            raise
        except InputError as error:
            self.findings.damaged[file.uri] = f"{file.uri}: {error}"
        except FileNotFoundError:
            raise InputError(
                f"An executor cannot find {file.uri}. It must stay in place during the run, and"
                " on a cluster be on a shared mount, hdfs:// or s3a://."
            ) from None
        except _DAMAGE as error:
            cause = str(error).strip(" .\n")
            self.findings.damaged[file.uri] = (
                f"{file.uri} cannot be read as {file.format}: {cause}. Replace it or leave it out."
            )

    def _pass_over(self, place: Place, number: int, record: BadRow | Skipped | None) -> bool:
        """Whether it counts as a row."""
        if isinstance(record, Skipped):
            self.findings.skipped.add((record.why, place[0] + record.part))
        elif record is not None:
            self._reject(place, number, None, record)
        return isinstance(record, BadRow)

    def _from_folder(self, folder: str) -> tuple[dict[str, Any], int | None]:
        """A folder's day serves only the rows that have none of their own."""
        if not folder:
            return {}, None
        columns, span = folder_columns(folder), folder_span(folder)
        if span is None or span[0] != span[1]:
            return columns, None
        if self.settings.date_column == AUTO:
            columns = {
                name: value for name, value in columns.items() if part_called(name) != "date"
            }
        return columns, day_number(span[0])

    def _columns(self, uri: str, names: tuple[str, ...]) -> Columns:
        columns = columns_of(names, self.settings)
        self.findings.names.update(dict.fromkeys(names))
        if columns.has_body:
            self.findings.files_with_body.add(uri)
            self.findings.names_beside_body.update(names)
        else:
            self.findings.bodiless.setdefault(uri, Counter()).update(dict.fromkeys(names, 0))
        return columns

    def _sample(self, file: InputFile, record: dict[str, Any], columns: Columns, read: int) -> bool:
        """Measure a row without a body. False once the rest of its file is sure to be of no use."""
        if read <= SAMPLED_ROWS:
            self.findings.bodiless.setdefault(file.uri, Counter()).update(prose_lengths(record))
        return read < SAMPLED_ROWS or columns.has_text or file.format in _FREE_FORM

    def _accept(self, place: Place, number: int, row: Row) -> None:
        if row.local_date:
            self.findings.counts["local_date"] += 1
        if row.date is not None and not self.first_day <= row.date <= self.last_day:
            self.findings.counts["before" if row.date < self.first_day else "after"] += 1
            if row.id in self.contested:
                self.builder.add(row._replace(outside=True), place, number)
            else:
                self.builder.leave_out(row)
            return
        if row.bad_date:
            self._count("bad_date", self.findings.bad_dates, row.bad_date)
        if row.bad_id:
            self._count("bad_id", self.findings.bad_ids, row.bad_id)
        self.builder.add(row, place, number)

    def _count(self, fault: str, examples: set[str], value: str) -> None:
        self.findings.counts[fault] += 1
        if len(examples) < 3:
            examples.add(_brief(value)[:40])

    def _reject(self, place: Place, number: int, id: Any, problem: BadRow) -> None:
        name = (
            None
            if type(id := unwrapped(id)) in CONTAINERS
            else _brief(short_text(id) or "") or None
        )
        detail, excerpt = _brief(problem.detail), _brief(problem.excerpt.strip())
        if isinstance(problem, AmbiguousRow):
            self.findings.counts["local_date"] += 1
        rejection = Rejection(
            place, number, name, problem.reason, detail, excerpt, isinstance(problem, AmbiguousRow)
        )
        self.builder.reject(rejection)


def _brief(text: str) -> str:
    return printable(text[:_EXCERPT_CHARACTERS])
