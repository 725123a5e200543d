"""A task's work: pieces of files into chunks of articles."""

import lzma
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import article_schema
from commonality_spark.ingest.chunk import Chunk, ChunkBuilder
from commonality_spark.ingest.columns import Layout, could_hold, layout_of, missing_text
from commonality_spark.ingest.dates import day_number
from commonality_spark.ingest.findings import Findings, Place, Rejection
from commonality_spark.ingest.formats import columnar, delimited, json_rows, pages
from commonality_spark.ingest.formats.piece import BadRow, Piece, Records
from commonality_spark.ingest.listing import printable
from commonality_spark.ingest.rows import Row, row_of, short_text
from commonality_spark.ingest.window import Window, folder_columns, folder_span
from commonality_spark.settings.input import AUTO, InputSettings

CHUNK_BYTES = 64 << 20
_EXCERPT_CHARACTERS = 200
_READERS: dict[str, Callable[[Piece, InputSettings], Records]] = {
    "jsonl": json_rows.read_lines,
    "json": json_rows.read_document,
    "csv": delimited.read_delimited,
    "tsv": delimited.read_delimited,
    "parquet": columnar.read_parquet,
    "orc": columnar.read_orc,
    "arrow": columnar.read_arrow,
    "text": pages.read_text,
    "html": pages.read_html,
    "warc": pages.read_warc,
}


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
        uri = piece.file.uri
        place = (uri, piece.start)
        from_folder, folder_day = self._from_folder(piece.file.folder)
        layouts: dict[tuple[str, ...], Layout] = {}
        typed = piece.file.format not in ("csv", "tsv")
        number = read = 0
        for number, record in self._records(piece):
            if record is None:
                continue
            read += 1
            if isinstance(record, BadRow):
                self._reject(place, number, None, record)
                continue
            if from_folder:
                record = from_folder | record
            if (layout := layouts.get(names := tuple(record))) is None:
                layout = layouts[names] = self._layout(piece, record)
            try:
                self._accept(
                    place, number, row_of(record, layout, self.settings, folder_day, typed)
                )
            except BadRow as problem:
                problem.excerpt = str({name: _cut(value) for name, value in record.items()})
                self._reject(place, number, record.get(layout.found.get("id", "")), problem)
            except InputError as error:
                where = "" if piece.start else f", row {number}"
                raise InputError(f"{uri}{where}: {error}") from None
            if self.builder.size >= CHUNK_BYTES:
                yield self.builder.chunk()
                self.builder = ChunkBuilder(self.schema)
        self.findings.rows[place] = number
        self.findings.read[uri] += read

    def _records(self, piece: Piece) -> Records:
        file = piece.file
        try:
            yield from _READERS[file.format](piece, self.settings)
        except InputError as error:
            raise InputError(f"{file.uri}: {error}") from None
        except FileNotFoundError:
            raise InputError(
                f"An executor cannot find {file.uri}. It must stay in place during the run, and"
                " on a cluster be on a shared mount, hdfs:// or s3a://."
            ) from None
        except (OSError, EOFError, UnicodeError, lzma.LZMAError, pa.ArrowException) as error:
            cause = str(error).strip(" .\n")
            raise InputError(
                f"{file.uri} cannot be read as {file.format}: {cause}. Replace it or leave it out."
            ) from None

    def _from_folder(self, folder: str) -> tuple[dict[str, Any], int | None]:
        """A folder's day serves only the rows that have none of their own."""
        if not folder:
            return {}, None
        columns, span = folder_columns(folder), folder_span(folder)
        if span is None or span[0] != span[1]:
            return columns, None
        if self.settings.date_column == AUTO:
            dated = [name for name in columns if could_hold(name, "date", self.settings)]
            columns = {name: value for name, value in columns.items() if name not in dated}
        return columns, day_number(span[0])

    def _layout(self, piece: Piece, record: dict[str, Any]) -> Layout:
        findings, uri = self.findings, piece.file.uri
        try:
            layout = layout_of(tuple(record), self.settings)
        except InputError as error:
            raise InputError(f"{uri}: {error}") from None
        findings.columns.update(layout.found.items())
        findings.doubts.update(layout.doubts)
        findings.names.update(dict.fromkeys(record))
        if layout.has_text:
            findings.files_with_text.add(uri)
            findings.names_beside_text.update(record)
            return layout
        lengths = {name: len(str(value)) for name, value in record.items()}
        if piece.file.format not in ("json", "jsonl"):
            raise missing_text(uri, record, self.settings, max(lengths, key=lengths.__getitem__))
        findings.textless.setdefault(uri, {}).update(lengths)
        return layout

    def _accept(self, place: Place, number: int, row: Row) -> None:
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
        name = _brief(short_text(id) or "") or None
        detail, excerpt = _brief(problem.detail), _brief(problem.excerpt.strip())
        rejection = Rejection(place, number, name, problem.reason, detail, excerpt)
        self.findings.rejections.append(rejection)


def _cut(value: Any) -> Any:
    return value[:60] if isinstance(value, str | bytes | list) else value


def _brief(text: str) -> str:
    return printable(text[:_EXCERPT_CHARACTERS])
