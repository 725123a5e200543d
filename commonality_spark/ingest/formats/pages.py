"""Text files, HTML pages, and the WARC and WET files of a crawl."""

import importlib
import logging
import re
from types import ModuleType
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.ingest.formats.compilations import refuse_compilation
from commonality_spark.ingest.formats.piece import (
    BadRow,
    LongRow,
    Piece,
    Records,
    read_row,
    undecodable,
)
from commonality_spark.settings.input import InputSettings

NOT_A_PAGE = "not_a_page"
_SENTENCE_END = re.compile(r"""[.!?。！？।؟](["'”’»」』)\]]|\[\d+\])*$""")
_PROSE_BYTES = 50  # a menu's or a caption's line is shorter, or has no full stop


class MissingExtra(InputError):
    """No fault of the file's."""


def read_text(piece: Piece, settings: InputSettings) -> Records:
    with piece.open_text(settings) as stream:
        text = read_row(stream)
    if isinstance(text, LongRow):
        raise text
    refuse_compilation(text)
    yield 1, {"id": piece.file.id, "text": text}


def read_html(piece: Piece, settings: InputSettings) -> Records:
    with piece.open() as stream:
        content = read_row(stream)
    if isinstance(content, LongRow):
        raise content
    refuse_compilation(content.decode("latin-1"), is_html=True)  # the markers are ASCII
    yield 1, _page(content, None, {"id": piece.file.id}, settings)


def read_warc(piece: Piece, settings: InputSettings) -> Records:
    warcio = _library("warcio")
    with piece.open() as stream:
        try:
            for row, record in enumerate(warcio.ArchiveIterator(stream), 1):
                yield row, _crawled(record, settings)
        except warcio.exceptions.ArchiveLoadFailed as error:
            raise OSError(str(error)[:200]) from error


def _crawled(record: Any, settings: InputSettings) -> dict[str, Any] | BadRow | None:
    if record.rec_type not in ("response", "resource", "conversion"):
        return None
    url, fetched = map(record.rec_headers.get_header, ("WARC-Target-URI", "WARC-Date"))
    known = {"id": url, "url": url, "date": fetched, "updated": fetched}
    content = read_row(record.content_stream())
    if isinstance(content, LongRow):
        return LongRow(content.length, url or "")
    if record.raw_stream.read() == b"" and getattr(record.raw_stream, "limit", 0):
        raise OSError("it ends in the middle of a record")
    if record.rec_type == "conversion":
        title, *lines = content.decode("utf-8", "surrogateescape").split("\n")
        return known | {"title": title, "text": "\n".join(filter(_is_prose, lines))}
    http = record.http_headers
    status = http.get_statuscode() if http else "200"
    kind = (http or record.rec_headers).get_header("Content-Type", "html")
    if status != "200" or "html" not in kind.lower():
        return BadRow(f"status {status}, {kind}", url or "", NOT_A_PAGE)
    return _page(content, kind, known, settings)


def _is_prose(line: str) -> bool:
    """WET text has lost the markup that extraction goes by."""
    long = len(line.encode(errors="replace")) >= _PROSE_BYTES
    return long and _SENTENCE_END.search(line.rstrip()[-20:]) is not None


def _page(
    content: bytes, content_type: str | None, known: dict[str, Any], settings: InputSettings
) -> dict[str, Any] | BadRow:
    declared = _library("w3lib.encoding")
    encoding = (
        declared.read_bom(content)[0]
        or declared.http_content_type_encoding(content_type)
        or declared.html_body_declared_encoding(content)
        or settings.encoding
    )
    try:
        html = content.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        before = content[: error.start].decode(encoding) + chr(0xDC00 + content[error.start])
        return BadRow(undecodable(before, encoding) or str(error), known["id"] or "")
    page = _library("trafilatura").bare_extraction(
        html,
        url=known.get("url"),
        with_metadata=True,
        include_comments=False,
        # Searching further finds copyright years; the default limit depends on the clock.
        date_extraction_params={
            "original_date": True,
            "extensive_search": False,
            "max_date": "2199-12-31",
        },
    )
    found = {name: getattr(page, name, None) for name in ("title", "text", "date", "url")}
    return found | known | {"date": found["date"] or known.get("date")}


def _library(name: str) -> ModuleType:
    logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return importlib.import_module(name)
    except ImportError:
        raise MissingExtra(
            "Reading HTML and WARC needs an extra: pip install 'commonality-spark[web]'"
        ) from None
