"""Finding the articles inside a JSON value, by which of its objects have an article's columns."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from commonality_spark.ingest.column_names import is_about_other_thing
from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.nesting import flattened
from commonality_spark.settings.input import InputSettings

_SAMPLED_ITEMS = 20


class _Likeness(NamedTuple):
    """To an article."""

    has_body: bool
    roles: int


_NO_ARTICLE = _Likeness(False, 0)


def articles_in_document(document: Any, settings: InputSettings) -> list[Any]:
    if type(document) is list:  # of articles, or of pages of them
        return [*chain.from_iterable(articles_in_row(item, settings) for item in document)]
    if type(document) is not dict:
        return [document]
    if (rows := _table_rows(document, settings)) is not None:
        return rows
    if rows := _enclosed(document, settings) or _items_of_feed(document, settings):
        return articles_in_document(rows[0], settings) if len(rows) == 1 else rows
    if _likeness(document, settings) == _NO_ARTICLE:  # the rows' names may be for an error to list
        arrays = [*_arrays(document)]
        of_objects = [array for array in arrays if array and type(array[0]) is dict]
        if of_objects or (arrays and not any(arrays)):
            return max(of_objects or arrays, key=len)
    return [document]


def articles_in_row(row: Any, settings: InputSettings) -> list[Any]:
    if type(row) is list and row and type(row[0]) is dict:
        return row
    return (_enclosed(row, settings) if type(row) is dict else None) or [row]


def _enclosed(envelope: dict[str, Any], settings: InputSettings) -> list[Any] | None:
    """The items of the arrays that are most like articles, and more so than their envelope."""
    arrays = [array for array in _arrays(envelope) if array and type(array[0]) is dict]
    if not arrays or (own := _likeness(envelope, settings)).has_body:
        return None
    ranks = [max(_likeness(item, settings) for item in array[:_SAMPLED_ITEMS]) for array in arrays]
    if (best := max(ranks)).roles <= own.roles:
        return None
    least = _Likeness(best.has_body, min(best.roles, 2))
    wanted = (array for array, rank in zip(arrays, ranks, strict=True) if rank >= least)
    return [*chain.from_iterable(wanted)]


def _items_of_feed(feed: dict[str, Any], settings: InputSettings) -> list[Any]:
    """A feed has a title, a date and an address too, but no body."""
    if _likeness(feed, settings).has_body:
        return []
    arrays = (array for array in _arrays(feed) if len(array) > 1 and type(array[0]) is dict)
    titled = (
        array for array in arrays if columns_of(tuple(flattened(array[0])), settings).tiers["title"]
    )
    return max(titled, key=len, default=[])


def _arrays(value: dict[str, Any]) -> Iterator[list[Any]]:
    items = flattened(value).items()
    return (item for name, item in items if type(item) is list and not is_about_other_thing(name))


def _likeness(item: Any, settings: InputSettings) -> _Likeness:
    if type(item) is not dict:
        return _NO_ARTICLE
    # An array of objects is no text, though it may be called `content`.
    flat = flattened(item).items()
    names = (
        name for name, value in flat if type(value) is not list or dict not in map(type, value)
    )
    columns = columns_of(tuple(names), settings)
    return _Likeness(columns.has_body, columns.role_count) if columns.has_text else _NO_ARTICLE


def _table_rows(table: dict[str, Any], settings: InputSettings) -> list[Any] | None:
    """The rows of a table saved by columns, by row keys, or as names and lists of cells."""
    names, data = table.get("columns"), table.get("data")
    if type(names) is list and type(data) is list and all(type(row) is list for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    values, kinds = [*table.values()], set(map(type, table.values()))
    if kinds == {list} and len(values) > 1 and len(set(map(len, values))) == 1:
        if columns_of(tuple(table), settings).role_count > 1:
            return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    elif kinds == {dict} and len(values) > 1 and _are_alike(values, settings):
        return _keyed(table, settings)
    elif kinds == {dict} and all(value.keys() == values[0].keys() for value in values):
        rows = {key: {name: table[name][key] for name in table} for key in values[0]}
        is_table = len(values) > 1 or columns_of(tuple(table), settings).has_text
        if is_table and len(rows) > 1 and _likeness(values[0], settings) == _NO_ARTICLE:
            return _keyed(rows, settings)
    return None


def _are_alike(values: list[Any], settings: InputSettings) -> bool:
    ranks = {_likeness(value, settings) for value in values[:_SAMPLED_ITEMS]}
    return _NO_ARTICLE not in ranks and len({rank.has_body for rank in ranks}) == 1


def _keyed(rows: dict[str, Any], settings: InputSettings) -> list[Any]:
    """The keys serve as ids, unless they are pandas' row numbers or the rows have their own."""
    first = columns_of(tuple(flattened(next(iter(rows.values())))), settings)
    if first.tiers["id"] or all(key.isdecimal() and len(key) < 7 for key in rows):
        return [*rows.values()]
    return [{"id": key} | row for key, row in rows.items()]
