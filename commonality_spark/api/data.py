"""Reading a caller's data, and giving tables back in the same kind."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from commonality_spark.api.integer_ids import integer_type, with_integer_ids
from commonality_spark.api.result import as_pandas
from commonality_spark.engine import session
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.frames import to_frame
from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.balance import block_count
from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.missing_columns import SAMPLED_ROWS, prose_lengths, text_problem
from commonality_spark.ingest.nesting import flattened, flattened_names
from commonality_spark.ingest.reading import read_archive, read_frame, read_table
from commonality_spark.ingest.window import Window
from commonality_spark.model.texts import Text, records_of
from commonality_spark.settings.input import AUTO, InputSettings

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

    Data: TypeAlias = (
        DataFrame | pd.DataFrame | pd.Series | pa.Table | os.PathLike[str] | Iterable[Text]
    )

_POSITION = "commonality_row"  # carries the order of data that was in memory
# As Arrow and Spark name them. pandas makes doubles of a column that once had a null.
_INTEGER = re.compile(r"u?int\d*|(tiny|small|big)int|double")


@dataclass(frozen=True)
class Opened:
    """The data, read on a running engine."""

    data: Any
    engine: Engine
    archive: Archive
    keep_columns: tuple[str, ...]
    id_type: pa.DataType | None  # where the caller's ids are integers

    def like_input(self, table: pa.Table) -> Any:
        if is_from(self.data, "pyspark"):
            parts = np.array_split(np.arange(len(table)), block_count(table.nbytes, 1))
            blocks = self.engine.distribute([table.take(rows) for rows in parts])
            return self.frame_of(blocks, table.schema)
        table = _with_ids(table, self.id_type)
        return as_pandas(table) if is_from(self.data, "pandas") else table

    def frame_of(self, blocks: Blocks[pa.Table], schema: pa.Schema) -> "DataFrame":
        """It is lazy, so the blocks must need nothing that the engine frees."""
        schema = _with_ids(schema.empty_table(), self.id_type).schema
        return to_frame(blocks.map(_with_ids, self.id_type), schema, self.engine.spark)

    def in_input_order(self, assignments: pa.Table) -> Any:
        table = assignments.sort_by("id")
        if _POSITION not in self.keep_columns:
            return self.like_input(table)
        positions = pa.concat_tables(self.archive.articles.map(_positions).collect()).sort_by("id")
        rows = positions[_POSITION].cast(pa.int64())
        table = table.take(np.argsort(rows.to_numpy()))
        if is_from(self.data, "pandas"):
            return self.like_input(table).set_axis(self.data.index[np.sort(rows.to_numpy())])
        return self.like_input(table)


@contextmanager
def opened(
    data: Any, settings: InputSettings, spark: "SparkSession | None", window: Window | None = None
) -> Iterator[Opened]:
    """Spark is the DataFrame's own, else `spark`, else the running one, else started here.

    A `window` is a store's, in which a row's position means nothing and the guards judge an empty
    input.
    """
    table, integer_ids = None, False
    if is_from(data, "pyspark"):
        if not hasattr(data, "sparkSession"):
            raise InputError("Pass a pyspark.sql DataFrame; make one with toDF() or to_spark().")
        spark = data.sparkSession
        integer_ids = _has_integer_ids(data, settings)
    elif not isinstance(data, os.PathLike):
        table = _table_of(data, settings)  # before Spark starts, so that a mistake shows at once
        integer_ids = _has_integer_ids(table, settings)
        if window is None:
            table = _with_positions(table, settings)
            settings = replace(settings, keep_columns=(*settings.keep_columns, _POSITION))
    with session.open_engine(spark=spark, progress=False) as engine:
        if table is not None:
            archive = read_table(engine, table, settings, window)
        elif isinstance(data, os.PathLike):
            archive = read_archive(engine, [os.fspath(data)], settings, window, window is not None)
        else:
            archive = read_frame(engine, data, settings, window)
        id_type = integer_type(archive.articles) if integer_ids and window is None else None
        yield Opened(data, engine, archive, settings.keep_columns, id_type)


def _with_ids(table: pa.Table, id_type: pa.DataType | None) -> pa.Table:
    return table if id_type is None else with_integer_ids(table, id_type)


def _positions(articles: pa.Table) -> pa.Table:
    return articles.select(["id", _POSITION])


def is_from(data: object, package: str) -> bool:
    """Without importing the package."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(data).__mro__)


def _table_of(data: Any, settings: InputSettings) -> pa.Table:
    """The columns that will be read."""
    if isinstance(data, str):
        raise InputError("Pass a list of texts, not one string; for files, pass a pathlib.Path.")
    if isinstance(data, pa.Table):
        columns = dict(zip(data.column_names, data.columns, strict=True))
    elif is_from(data, "pandas") and data.ndim == 2:
        columns = {str(name): values for name, values in data.items()}
    else:
        data = list(records_of(data))
        names = dict.fromkeys(name for record in data for name in record)
        columns = {name: [record.get(name) for record in data] for name in names}
    if len(data) == 0:
        raise InputError("There are no articles in the data.")
    sample = [flattened(row) for row in _first_rows(columns)]
    found = columns_of(tuple({name: None for row in sample for name in row}), settings)
    if not found.has_body:
        lengths = Counter[str]()
        for row in sample:
            lengths.update(prose_lengths(row))
        if problem := text_problem("The data", lengths, settings):
            raise InputError(problem)
    return pa.table({name: _array(name, columns[name]) for name in found.outermost(columns)})


def _with_positions(table: pa.Table, settings: InputSettings) -> pa.Table:
    """Without an id column, a row's id is its position."""
    positions = pa.array(np.arange(len(table)))
    ids = columns_of(tuple(flattened_names(table.schema)), settings).candidates("id")
    if not ids and settings.id_column == AUTO:
        table = table.append_column("id", positions)
    return table.append_column(_POSITION, positions)


def _has_integer_ids(data: "pa.Table | DataFrame", settings: InputSettings) -> bool:
    if isinstance(data, pa.Table):
        types = {field.name: str(field.type) for field in data.schema}
    else:
        types = dict(data.dtypes)
    ids = columns_of(tuple(types), settings).candidates("id")
    return bool(ids) and _INTEGER.fullmatch(types[ids[0]]) is not None


def _first_rows(columns: dict[str, Any]) -> Iterator[dict[str, Any]]:
    heads = (
        values[:SAMPLED_ROWS].to_pylist()
        if isinstance(values, pa.ChunkedArray)
        else islice(values, SAMPLED_ROWS)
        for values in columns.values()
    )
    return (dict(zip(columns, row, strict=True)) for row in zip(*heads, strict=True))


def _array(name: str, values: Any) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError) as error:
        raise InputError(
            f'The values of "{name}" cannot be read ({error}). Give them all one type.'
        ) from None
