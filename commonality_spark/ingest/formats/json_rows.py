"""JSON Lines, and JSON documents: an array of articles, an object around one, or one article."""

import json
import reprlib
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from commonality_spark.errors import InputError
from commonality_spark.ingest.formats.envelopes import articles_in_document, articles_in_row
from commonality_spark.ingest.formats.piece import (
    BadRow,
    LongRow,
    Piece,
    Records,
    bounded_lines,
    is_utf8,
    read_document,
    skip_line,
    undecodable,
)
from commonality_spark.settings.input import InputSettings

_EXACT_FLOATS = 2**53
_NEED_CARE = frozenset({float, dict, list})


def read_lines(piece: Piece, settings: InputSettings) -> Records:
    lines = piece.content if isinstance(piece.content, Iterator) else _lines(piece, settings)
    for row, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if type(record) is dict and _NEED_CARE.isdisjoint(map(type, record.values())):
            yield row, record
            continue
        if type(record) is not dict or _rounded(record):
            record = _careful_line(line, settings)
        if type(record) is dict:  # maybe a page of an API's results
            yield from ((row, _as_record(item)) for item in articles_in_row(record, settings))
        else:
            yield row, record


def read_json(piece: Piece, settings: InputSettings) -> Records:
    if _is_lines(piece, settings):  # Spark, for one, names JSON Lines .json
        yield from read_lines(piece, settings)
        return
    with piece.open_text(settings) as stream:
        text = read_document(stream)
    try:
        document = _loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        problem = undecodable(text, settings.encoding) or f"not valid JSON: {error}"
        raise InputError(f"{problem}. If it has an article a line, name it .jsonl.") from None
    del text
    for row, record in enumerate(articles_in_document(document, settings), 1):
        yield row, _as_record(record)


def _as_record(item: Any) -> dict[str, Any] | BadRow:
    return item if type(item) is dict else BadRow("not a JSON object", reprlib.repr(item))


def _lines(piece: Piece, settings: InputSettings) -> Iterable[Any]:
    if not is_utf8(settings):
        with piece.open_text(settings) as text:
            yield from bounded_lines(text)
        return
    with piece.open() as stream:
        position = 0
        if piece.start:
            position = stream.seek(piece.start - 1) + skip_line(stream)
        for line in bounded_lines(stream):
            if piece.end is not None and position >= piece.end:
                return
            position += line.length if isinstance(line, LongRow) else len(line)
            yield line


def _rounded(record: dict[str, Any]) -> bool:
    """orjson reads an integer of over 64 bits as a float."""
    return any(type(value) is float and abs(value) >= _EXACT_FLOATS for value in record.values())


def _careful_line(
    line: bytes | str | LongRow, settings: InputSettings
) -> dict[str, Any] | BadRow | None:
    if isinstance(line, LongRow):
        return line
    text = line.decode("utf-8", "surrogateescape") if isinstance(line, bytes) else line
    if not (text := text.lstrip("\ufeff").strip()):
        return None
    try:
        record = _loads(text)
    except (ValueError, RecursionError) as error:
        record = None
        cause = str(error).replace("line 1 ", "")
        if "}\r{" in text:
            cause = "its lines end in a carriage return alone"
        problem = undecodable(text, settings.encoding) or f"not valid JSON: {cause}"
    else:
        problem = "not a JSON object"
    if type(record) is dict:
        return record
    if text == "{" or text.startswith("["):
        problem += "; for one JSON document, pass --input-format json"
    return BadRow(problem, text)


def _loads(text: str) -> Any:
    """Exact with any integer, and lenient with the NaN that Python and pandas write for null."""
    return json.loads(text, strict=False, parse_constant=lambda _: None)


def _is_lines(piece: Piece, settings: InputSettings) -> bool:
    """Whether one of the first lines is a whole object, in a file of more than that line."""
    with piece.open_text(settings) as stream:
        if stream.read(256).lstrip().startswith("["):
            return False
    with piece.open_text(settings) as stream:
        lines = (line for line in bounded_lines(stream) if type(line) is not str or line.strip())
        first, second = next(lines, ""), next(lines, "")
    if not second or (type(first) is str and (first.strip() == "{" or first.rstrip()[-1] == "[")):
        return False
    return any(type(_careful_line(line, settings)) is dict for line in (first, second))
