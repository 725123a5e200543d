"""One record's values, checked and in the types of an article."""

import json
import re
from datetime import date, time
from decimal import Decimal
from math import isfinite
from typing import Any, NamedTuple
from zlib import crc32

import orjson
from xxhash import xxh3_64_intdigest

from commonality_spark.ingest.column_names import ROLES
from commonality_spark.ingest.columns import Layout
from commonality_spark.ingest.dates import (
    DAY_SECONDS,
    AmbiguousDate,
    is_in_local_order,
    moment_of,
    seconds_of,
)
from commonality_spark.ingest.formats.piece import TOO_LARGE, BadRow, undecodable
from commonality_spark.ingest.nesting import CONTAINERS, unwrapped
from commonality_spark.settings.input import InputSettings

MAX_ARTICLE_BYTES = 16 << 20
_ROLE_COUNT = len(ROLES)
_ROW_BYTES = 100  # what a row costs later stages even if it is empty
_NEVER = -(1 << 62)
# How tools write a missing value, and what a spreadsheet leaves of a long number.
_NO_ID = re.compile(r"(?i)#?n/a|<?na>?|nan|null|none|nil|undefined|\\N|[-?]+|\d([.,]\d+)?e\+\d+")
_HOST = re.compile(r"(?i)https?://(?:[^/@]*@)?(?:www\.)?([^/:?#\s]+)")


class AmbiguousRow(BadRow):
    """Its date could be one of several."""


class Row(NamedTuple):
    """A tuple, since a million are made. The fields after `kept` choose among rows of one id."""

    id: str
    title: str | None
    text: str | None
    sentences: list[list[str]] | None
    date: int | None  # days from 1970
    utc_seconds: int | None  # from 1970; None without a time of day
    url: str | None
    source: str | None
    label: str | None
    parent: str | None
    kept: tuple[str | None, ...]
    made_id: bool
    version: int  # seconds from 1970
    length: int
    content_hash: int  # of what clustering reads
    other_hash: int
    title_hash: int
    opening_hash: int
    url_hash: int
    size: int
    bad_date: str | None
    bad_id: str | None
    local_date: bool  # spelt in an order that differs between countries
    outside: bool = False  # of the window


def row_of(
    record: dict[Any, Any],
    layout: Layout,
    settings: InputSettings,
    folder_day: int | None = None,
    typed: bool = True,
) -> Row:
    """Unless the format is `typed`, a number arrives as a string."""
    if layout.problem:
        raise BadRow(layout.problem)
    try:
        return _row([*map(record.get, layout.names)], settings, folder_day, typed)
    except AmbiguousDate as error:
        raise AmbiguousRow(str(error)) from None
    except RecursionError:
        raise BadRow("a value is nested too deeply") from None


def _row(values: list[Any], settings: InputSettings, folder_day: int | None, typed: bool) -> Row:
    if not CONTAINERS.isdisjoint(map(type, values)):
        values[:_ROLE_COUNT] = map(_plain_value, ROLES, values)
    id, title, text, sentences, dated, updated, url, source, label, parent = values[:_ROLE_COUNT]
    id, title, url, label, parent = map(short_text, (id, title, url, label, parent))
    if not typed:
        id, label, parent = map(_whole_number, (id, label, parent))
    id, bad_id = (None, id) if id and _NO_ID.fullmatch(id) else (id, None)
    text = (text if type(text) is str else _body(text)) or None
    sentences = None if sentences is None else _sentences(sentences)
    source = short_text(source)
    if source is None and url and (host := _HOST.match(url)):
        source = host[1].lower()
    kept = tuple(map(_as_text, values[_ROLE_COUNT:])) if len(values) > _ROLE_COUNT else ()

    seconds, timed = (None, False) if dated is None else moment_of(dated, settings.date_order)
    utc_seconds = seconds if timed else None
    day = folder_day if seconds is None else seconds // DAY_SECONDS
    published = _NEVER if day is None else seconds or day * DAY_SECONDS
    changed = None if updated is None else seconds_of(updated, settings.date_order)

    content = _encoded((title, text, sentences, day, url), settings)
    # Without `updated`, the time is already the version.
    others = _encoded((id, source, label, parent, *kept, changed and utc_seconds), settings)
    if len(content) + len(others) > MAX_ARTICLE_BYTES:
        _check_size([title, text, sentences and orjson.dumps(sentences).decode(), *kept])
    content_hash = xxh3_64_intdigest(content)
    made_id, version, length = id is None, changed or published, len(content)
    other_hash = xxh3_64_intdigest(others)
    title_hash = crc32(title.encode()) if title else 0
    opening_hash = crc32(text[:100].encode() if text else content[:200])
    url_hash = xxh3_64_intdigest(url.encode()) if url else 0
    size = length + len(others) + _ROW_BYTES
    bad_date = short_text(dated) if seconds is None else None
    # By position, as keywords would add a tenth to the time of reading.
    return Row(
        id or f"{content_hash:016x}", title, text, sentences, day, utc_seconds, url, source, label,
        parent, kept, made_id, version, length, content_hash, other_hash, title_hash, opening_hash,
        url_hash, size, bad_date, bad_id, is_in_local_order(dated),
    )  # fmt: skip


def _plain_value(role: str, value: Any) -> Any:
    if role == "sentences" or type(value) not in CONTAINERS:
        return value
    if role == "text" and type(value) is list:
        return [*map(unwrapped, value)] if len(value) > 1 else unwrapped(value)
    # An id of several fields needs them all.
    value = unwrapped(value, ("#text", "_", "rendered")) if role == "id" else unwrapped(value)
    if role == "title" and type(value) in CONTAINERS:
        items = value.values() if type(value) is dict else value
        if not CONTAINERS.isdisjoint(map(type, items)):
            raise BadRow("the title is not a string but a nested structure")
    return value


def short_text(value: Any) -> str | None:
    """Without the spaces around it, and None for nothing."""
    if value is None:
        return None
    return (value if type(value) is str else _as_text(value) or "").strip() or None


def _whole_number(text: str | None) -> str | None:
    """pandas saves 7 as 7.0."""
    return text[:-2] if text and text.endswith(".0") and text[:-2].isdigit() else text


def _as_text(value: Any) -> str | None:
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float() | Decimal() if not isfinite(value):
            return None
        case int() | float() | Decimal():
            return str(int(value) if value == int(value) else value)
        case bytes():
            return value.decode("utf-8", "surrogateescape")
        case date() | time():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str, separators=(",", ":"))
    return str(value)


def _body(value: Any) -> str | None:
    if type(value) is list and all(type(paragraph) is str for paragraph in value):
        return "\n\n".join(value)
    if isinstance(value, bytes) or _as_text(value) is None:
        return _as_text(value)
    raise BadRow(f"the text is not a string but {_as_text(value)!s:.40}")


def _sentences(value: Any) -> list[list[str]] | None:
    if value != value:  # NaN is pandas' null
        return None
    if type(value) is str:  # as CSV holds it
        try:
            value = orjson.loads(value.strip() or "null")
        except orjson.JSONDecodeError:
            value = False
    if value is None or (
        type(value) is list
        and all(type(terms) is list and set(map(type, terms)) <= {str} for terms in value)
    ):
        return value
    raise BadRow(
        "sentences is not a list of lists of strings; to ignore it, pass --sentences-column none"
    )


def _encoded(values: tuple[Any, ...], settings: InputSettings) -> bytes:
    try:
        return orjson.dumps(values)
    except orjson.JSONEncodeError as error:
        texts = (_as_text(value) or "" for value in values)
        problems = (undecodable(text, settings.encoding) for text in texts)
        raise BadRow(next(filter(None, problems), str(error))) from None


def _check_size(texts: list[Any]) -> None:
    size = sum(len(text.encode()) for text in texts if text)
    if size > MAX_ARTICLE_BYTES:
        detail = f"{size:,} bytes, and the limit for an article is {MAX_ARTICLE_BYTES:,}"
        raise BadRow(detail, reason=TOO_LARGE)
