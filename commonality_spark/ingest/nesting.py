"""Nested records as flat ones, and wrapped values as plain ones."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

CONTAINERS = frozenset({dict, list})
MAX_DEPTH = 5
_VALUE_KEYS = (
    *("value", "text", "content", "#text", "$t", "_", "rendered", "main"),
    *("name", "title", "href", "seconds", "_seconds"),
)


def flattened(record: dict[str, Any], depth: int = MAX_DEPTH) -> dict[str, Any]:
    """With `a.b` added for each field of a nested object `a`."""
    if not depth or dict not in map(type, record.values()):
        return record
    flat = dict(record)
    for name, value in record.items():
        if type(value) is dict:
            for inner, item in flattened(value, depth - 1).items():
                flat[f"{name}.{inner}"] = item
    return flat


def flattened_names(fields: Iterable[pa.Field]) -> Iterator[str]:
    """The names that `flattened` gives a row of these fields."""
    for field in fields:
        yield field.name
        if pa.types.is_struct(field.type):
            yield from (f"{field.name}.{inner}" for inner in flattened_names(field.type))


def unwrapped(value: Any, keys: Iterable[str] = _VALUE_KEYS) -> Any:
    """The one value in `["x"]`, `{"$date": "x"}` or `{"value": "x", "type": "html"}`."""
    for _ in range(MAX_DEPTH):
        if type(value) is list and len(value) <= 1:
            value = value[0] if value else None
        elif type(value) is dict and (key := _value_key(value, keys)) is not None:
            value = value[key]
        else:
            break
    return value


def _value_key(wrapper: dict[str, Any], keys: Iterable[str]) -> str | None:
    if len(wrapper) == 1:
        return next(iter(wrapper))
    return next((key for key in keys if key in wrapper), None)
