"""Turning one given value into a setting's type, and checking it against its declaration."""

import math
from dataclasses import Field
from datetime import date
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from commonality_spark.settings.declare import Declaration

_BOOLEANS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    date: "a date such as 2024-05-31",
    tuple: "a list of names",
}


def declaration_of(field: Field[Any]) -> Declaration:
    return field.metadata["declaration"]


def kind_of(field: Field[Any]) -> type:
    """The setting's type, less its None and its type arguments."""
    kind: Any = field.type
    if get_origin(kind) in (UnionType, Union):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    return get_origin(kind) or kind


def allowed_values(field: Field[Any]) -> str:
    declared, kind = declaration_of(field), _KIND_NAMES[kind_of(field)]
    if declared.choices:
        return "one of " + ", ".join(declared.choices)
    if declared.low is not None and declared.high is not None:
        return f"{kind} from {declared.low:g} to {declared.high:g}"
    if declared.low is not None:
        return f"{kind} of at least {declared.low:g}"
    return kind if declared.high is None else f"{kind} of at most {declared.high:g}"


def checked(field: Field[Any], value: Any) -> Any:
    """`value` in the setting's type; text is parsed. Raises ValueError if it is not allowed."""
    kind = kind_of(field)
    if NoneType in get_args(field.type) and value in (None, "none"):
        return None
    value = _parsed(kind, value) if isinstance(value, str) else _converted(kind, value)
    declared = declaration_of(field)
    if (
        (kind is float and not math.isfinite(value))
        or (declared.choices and value not in declared.choices)
        or (declared.low is not None and value < declared.low)
        or (declared.high is not None and value > declared.high)
    ):
        raise ValueError(value)
    return value


def _parsed(kind: type, text: str) -> Any:
    if kind is bool:
        return _converted(bool, _BOOLEANS.get(text.lower()))
    if kind is tuple:
        return tuple(name.strip() for name in text.split(",") if name.strip())
    return date.fromisoformat(text) if kind is date else kind(text)


def _converted(kind: type, value: Any) -> Any:
    if kind is tuple and isinstance(value, list | tuple):
        return tuple(_converted(str, name) for name in value)
    numbers: dict[type, type] = {int: Integral, float: Real}
    if kind in numbers and isinstance(value, numbers[kind]) and not isinstance(value, bool):
        return kind(value)
    if type(value) is not kind:
        raise ValueError(value)
    return value
