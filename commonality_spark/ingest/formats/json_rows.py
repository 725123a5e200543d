"""JSON Lines, and JSON documents: an array of articles, an object around one, or one article."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from commonality_spark.errors import InputError
from commonality_spark.ingest.columns import layout_of
from commonality_spark.ingest.formats.piece import BadRow, Piece, Records, is_utf8, undecodable
from commonality_spark.settings.input import InputSettings

MAX_DOCUMENT_CHARACTERS = 1 << 29  # a document is parsed whole
_EXACT_FLOATS = 2**53


def read_lines(piece: Piece, settings: InputSettings) -> Records:
    lines = piece.content if isinstance(piece.content, Iterator) else _lines(piece, settings)
    for row, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if type(record) is not dict or (float in map(type, record.values()) and _rounded(record)):
            record = _careful_line(line, settings)
        yield row, record


def read_document(piece: Piece, settings: InputSettings) -> Records:
    if _is_lines(piece, settings):  # Spark, for one, names JSON Lines .json
        yield from read_lines(piece, settings)
        return
    with piece.open_text(settings) as stream:
        text = stream.read(MAX_DOCUMENT_CHARACTERS + 1)
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError("a JSON document is limited to 512 MB. Save it as JSON Lines.")
    try:
        document = _loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        problem = undecodable(text, settings.encoding) or f"not valid JSON: {error}"
        raise InputError(f"{problem}. If it has an article a line, name it .jsonl.") from None
    del text
    for row, record in enumerate(_articles(document, settings), 1):
        yield row, record if type(record) is dict else BadRow("not a JSON object", str(record))


def _lines(piece: Piece, settings: InputSettings) -> Iterable[bytes | str]:
    if not is_utf8(settings):
        with piece.open_text(settings) as text:
            yield from text
        return
    with piece.open() as stream:
        position = 0
        if piece.start:
            position = stream.seek(piece.start - 1) + len(stream.readline())
        for line in stream:
            if piece.end is not None and position >= piece.end:
                return
            position += len(line)
            yield line


def _rounded(record: dict[str, Any]) -> bool:
    """orjson reads an integer of over 64 bits as a float."""
    return any(type(value) is float and abs(value) >= _EXACT_FLOATS for value in record.values())


def _careful_line(line: bytes | str, settings: InputSettings) -> dict[str, Any] | BadRow | None:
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
        lines = filter(str.strip, iter(lambda: stream.readline(MAX_DOCUMENT_CHARACTERS), ""))
        first, second = next(lines, ""), next(lines, "")
    if not second or first.strip() == "{" or first.rstrip().endswith("["):
        return False
    return any(type(_careful_line(line, settings)) is dict for line in (first, second))


def _articles(document: Any, settings: InputSettings) -> list[Any]:
    if type(document) is dict and not layout_of(tuple(document), settings).has_text:
        arrays = [value for value in document.values() if type(value) is list]
        arrays = [array for array in arrays if array and type(array[0]) is dict] or arrays
        if len(arrays) == 1:
            return arrays[0]
    return document if type(document) is list else [document]
