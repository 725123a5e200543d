"""Every kind of input as pieces in Spark's partitions. Only this transport differs between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from commonality_spark.engine import frames
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files_spark import literal_pattern
from commonality_spark.errors import InputError
from commonality_spark.ingest.balance import block_count, plan_tasks
from commonality_spark.ingest.columns import Columns, columns_of
from commonality_spark.ingest.formats.piece import Piece
from commonality_spark.ingest.hadoop_sources import hadoop_pieces
from commonality_spark.ingest.listing import TABLE_PREFIX, InputFile, Listing
from commonality_spark.ingest.missing_columns import missing_text
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import InputSettings

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

SPLIT_ABOVE_BYTES = 128 << 20  # of a Parquet or ORC file on Hadoop, which Spark then decodes


def listed_pieces(
    engine: Engine, listing: Listing, settings: InputSettings, window: Window | None
) -> list[Blocks]:
    sources: list[Blocks] = [
        frame_pieces(engine, _table(engine, name), settings, TABLE_PREFIX + name, window)
        for name in listing.tables
    ]
    if local := [file for file in listing.files if file.local]:
        sources.append(engine.distribute(plan_tasks(local, engine.cores, settings)))
    remote = [file for file in listing.files if not file.local]
    sources += [_decoded(engine, file, settings) for file in remote if _is_large_table(file)]
    others = [file for file in remote if not _is_large_table(file)]
    return sources + hadoop_pieces(engine, others, settings)


def frame_pieces(
    engine: Engine,
    frame: "DataFrame",
    settings: InputSettings,
    name: str,
    window: Window | None = None,
) -> Blocks:
    columns = frame_columns(frame, settings, name)
    dated = next(iter(columns.candidates("date")), "")
    kind = dict(frame.dtypes).get(dated, "")
    if window and window.first and kind.startswith(("date", "time")):
        # Lets Spark skip partitions; the exact test is made on every row anyway.
        column = frames.column(frame, dated)
        frame = frame.where(column.isNull() | (column >= window.first - timedelta(days=1)))
    return _as_lines(engine, frame, settings, InputFile(name, "jsonl"))


def frame_columns(frame: "DataFrame", settings: InputSettings, name: str) -> Columns:
    names = tuple(_field_names(frame.schema))
    if not (columns := columns_of(names, settings)).has_text:
        raise missing_text(name, names, settings)
    return columns


def _field_names(struct: Any) -> Iterator[str]:
    for field in getattr(struct, "fields", ()):
        yield field.name
        yield from (f"{field.name}.{inner}" for inner in _field_names(field.dataType))


def _as_lines(
    engine: Engine, frame: "DataFrame", settings: InputSettings, file: InputFile
) -> Blocks:
    columns = columns_of(tuple(_field_names(frame.schema)), settings)
    # Without a body, any string may hold it under another name.
    strings = [name for name, kind in frame.dtypes if "string" in kind and not columns.has_body]
    wanted = {*columns.outermost(frame.columns), *strings}
    return frames.json_lines(engine, frame, wanted).map(_lines, file)


def table_pieces(engine: Engine, table: pa.Table) -> Blocks:
    file = InputFile("The table", "arrow")
    parts = np.array_split(np.arange(len(table)), block_count(table.nbytes, engine.cores))
    # A slice would be pickled with all of the table's buffers.
    return engine.distribute(
        [[Piece(file, index, content=table.take(rows))] for index, rows in enumerate(parts)]
    )


def _table(engine: Engine, name: str) -> "DataFrame":
    from pyspark.errors import PySparkException

    try:
        return engine.spark.table(name)
    except PySparkException as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"The table {name} cannot be read: {cause} Check its name, and that Spark is given"
            " its catalogue (for Hive, spark.sql.catalogImplementation=hive)."
        ) from None


def _is_large_table(file: InputFile) -> bool:
    is_table = file.format in ("parquet", "orc") and file.compression is None
    return is_table and file.size > SPLIT_ABOVE_BYTES


def _decoded(engine: Engine, file: InputFile, settings: InputSettings) -> Blocks:
    frame = engine.spark.read.format(file.format).load(literal_pattern(file.uri))
    return _as_lines(engine, frame, settings, replace(file, format="jsonl"))


def _lines(partition: frames.Lines, file: InputFile) -> Sequence[Piece]:
    index, lines = partition
    return [Piece(file, index, content=lines)]
