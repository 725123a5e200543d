"""Giving integer ids back as integers, so that the result's tables merge with the caller's."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.engine.blocks import Blocks

_TYPES = (pa.int64(), pa.uint64())
_ID_FIELDS = ("id", "duplicate_of", "representative_ids")
_ADDED_HASH = r"(\d)-[0-9a-f]{16}$"  # of an article that shares its id with an unrelated one


def integer_type(articles: Blocks[pa.Table]) -> pa.DataType | None:
    """None if some ids are no integers: made for rows without an id, say."""
    fitting = articles.map(_fitting_types).collect()
    return next((kind for kind in _TYPES if all(kind in kinds for kinds in fitting)), None)


def _fitting_types(articles: pa.Table) -> list[pa.DataType]:
    kinds = []
    for kind in _TYPES:
        with suppress(pa.ArrowInvalid):
            _as_integers(articles["id"].combine_chunks(), kind)
            kinds.append(kind)
    return kinds


def with_integer_ids(table: pa.Table, kind: pa.DataType) -> pa.Table:
    columns = [_converted(table[name].combine_chunks(), name, kind) for name in table.column_names]
    return pa.table(columns, table.column_names)


def _converted(values: pa.Array, name: str, kind: pa.DataType) -> pa.Array:
    if pa.types.is_string(values.type) and name in _ID_FIELDS:
        return _as_integers(values, kind)
    if pa.types.is_list(values.type):
        items = _converted(values.values, name, kind)
        return pa.ListArray.from_arrays(values.offsets, items, mask=values.is_null())
    if pa.types.is_struct(values.type):
        names = [field.name for field in values.type]
        fields = [_converted(values.field(name), name, kind) for name in names]
        return pa.StructArray.from_arrays(fields, names, mask=values.is_null())
    return values


def _as_integers(ids: pa.Array, kind: pa.DataType) -> pa.Array:
    return pc.replace_substring_regex(ids, _ADDED_HASH, r"\1").cast(kind)
