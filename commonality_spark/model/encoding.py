"""Nested dataclasses as one JSON document and Parquet files. No code or class name is stored."""

import dataclasses
import typing
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from commonality_spark.store.reading import parquet_table

Value = TypeVar("Value")


def encode(value: Any, tables: tuple[type, ...]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The document, in which an array is the name of its file, and the files.

    The arrays of a class in `tables` are columns of one file; any other has a file of its own.
    """
    files: dict[str, dict[str, pa.Array]] = {}

    def walk(owner: Any, owner_name: str) -> dict[str, Any]:
        document: dict[str, Any] = {}
        for name in (field.name for field in dataclasses.fields(owner)):
            item = getattr(owner, name)
            if dataclasses.is_dataclass(item):
                document[name] = walk(
                    item, f"{owner_name}.{name}" if owner_name == "stories" else name
                )
            elif isinstance(item, np.ndarray | pa.Array):
                stem = owner_name if isinstance(owner, tables) else f"{owner_name}.{name}"
                document[name] = {"file": f"{stem}.parquet"}
                if isinstance(item, np.ndarray):
                    document[name]["shape"] = item.shape
                    item = pa.array(item.ravel())
                files.setdefault(f"{stem}.parquet", {})[name] = item
            else:
                document[name] = item.item() if isinstance(item, np.generic) else item
        return document

    document = walk(value, "model")
    return document, {name: _parquet(pa.table(columns)) for name, columns in files.items()}


def decode(kind: type[Value], document: dict[str, Any], read: Callable[[str], bytes]) -> Value:
    """The inverse of `encode`. The classes come from `kind`'s annotations."""

    @cache
    def table(file: str) -> pa.Table:
        return parquet_table(read(file))

    def build(owner: Any, stored: dict[str, Any]) -> Any:
        hints = typing.get_type_hints(owner)
        return owner(**{name: field(name, hints[name], item) for name, item in stored.items()})

    def field(name: str, hint: Any, item: Any) -> Any:
        if not isinstance(item, dict):
            return tuple(item) if isinstance(item, list) else item
        for option in (hint, *typing.get_args(hint)):
            if dataclasses.is_dataclass(option):
                return build(option, item)
        if "file" not in item:
            return item
        column = table(item["file"])[item.get("column", name)].combine_chunks()
        if "shape" not in item:
            return column
        # Writable, as Numba would compile every kernel again for a read-only array.
        return column.to_numpy(zero_copy_only=False, writable=True).reshape(item["shape"])

    return build(kind, document)


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(
        table, sink, use_dictionary=False, write_statistics=False, write_page_checksum=True
    )
    return sink.getvalue().to_pybytes()
