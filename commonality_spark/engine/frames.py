"""Blocks to and from Parquet folders, DataFrames and files that only the JVM can reach.

Spark SQL takes seconds to start, so nothing here uses it for local files.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.files import LocalFiles, files_for, join, local_path
from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame, SparkSession

    from commonality_spark.engine.engine import Engine

Block = TypeVar("Block")
Lines = tuple[int, Iterator[bytes]]  # a partition's index, and its lines
_SQL_TYPES = {
    pa.bool_(): "BooleanType",
    pa.int8(): "ByteType",
    pa.int16(): "ShortType",
    pa.int32(): "IntegerType",
    pa.int64(): "LongType",
    pa.float32(): "FloatType",
    pa.float64(): "DoubleType",
    pa.date32(): "DateType",
    pa.timestamp("us", "UTC"): "TimestampType",
    pa.string(): "StringType",
    pa.large_string(): "StringType",
    pa.binary(): "BinaryType",
    pa.large_binary(): "BinaryType",
}
# Spark's own default is INT96, which has no zone, and Spark 3 refuses times before 1900.
_AS_ARROW_WRITES = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
}


def parquet_bytes(
    table: pa.Table, is_read_whole: bool = False, row_group_size: int | None = None
) -> bytes:
    """Every Parquet file that Python writes. A model's arrays gain nothing from the encodings."""
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=row_group_size,
        compression="snappy" if is_read_whole else "zstd",
        use_dictionary=not is_read_whole,
        write_statistics=not is_read_whole,
        write_page_checksum=True,
    )
    return sink.getvalue().to_pybytes()


def write_tables(blocks: Blocks[pa.Table], uri: str, schema: pa.Schema) -> None:
    """Write a new Parquet folder, with at least one file."""
    engine = blocks.engine
    files = files_for(engine, uri)
    if not isinstance(files, LocalFiles):
        with engine.job(), _options_set(engine.spark, _AS_ARROW_WRITES):
            to_frame(blocks, schema, engine.spark).write.parquet(uri, compression="zstd")
        return
    folder = local_path(uri).absolute()
    written = blocks.map(_write_part, str(folder), schema).collect()
    for index, name in enumerate(filter(None, written)):
        if not (folder / name).exists():
            raise InputError(
                f"The executors do not share the driver's {folder}. Write to a shared mount, or"
                " to an hdfs:// or s3a:// path."
            )
        (folder / name).rename(folder / f"part-{index:05d}.parquet")
    for stray in folder.glob(".attempt-*"):
        stray.unlink()
    if not any(written):
        files.write_bytes(join(uri, "part-00000.parquet"), parquet_bytes(schema.empty_table()))


@contextmanager
def _options_set(spark: "SparkSession", options: dict[str, str]) -> Iterator[None]:
    """The session may be the caller's, so it is left as it was found."""
    with ExitStack() as restore:
        for key, value in options.items():
            if (given := spark.conf.get(key, None)) is None:
                restore.callback(spark.conf.unset, key)
            else:
                restore.callback(spark.conf.set, key, given)
            spark.conf.set(key, value)
        yield


def _write_part(table: pa.Table, folder: str, schema: pa.Schema) -> str | None:
    """Under a name of this attempt's own, as a task may run twice."""
    if not len(table):
        return None
    name = f".attempt-{uuid4().hex}"
    LocalFiles().write_bytes(
        join(folder, name), parquet_bytes(table.select(schema.names).cast(schema))
    )
    return name


def to_frame(blocks: Blocks[pa.Table], schema: pa.Schema, spark: "SparkSession") -> "DataFrame":
    """Lazy, like the blocks. By rows, since Spark's Arrow path needs pandas on the executors."""
    rows = blocks.map(_rows, schema.names).rdd.flatMap(iter)
    return spark.createDataFrame(rows, _sql_type(pa.struct(schema)), verifySchema=False)


def _sql_type(kind: pa.DataType) -> Any:
    """PySpark 3.5's own conversion imports distutils, which Python 3.12 lacks."""
    from pyspark.sql import types

    if pa.types.is_struct(kind):
        return types.StructType([types.StructField(f.name, _sql_type(f.type)) for f in kind])
    if pa.types.is_list(kind):
        return types.ArrayType(_sql_type(kind.value_type))
    return getattr(types, _SQL_TYPES[kind])()


def _rows(table: pa.Table, names: list[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def column(frame: "DataFrame", name: str) -> "Column":
    return frame["`" + name.replace("`", "``") + "`"]


def as_json(frame: "DataFrame", wanted: Container[object]) -> "Column":
    """Each row as an object, with null in the columns not wanted, which Spark then skips."""
    from pyspark.sql import functions

    def value(name: str, kind: str) -> "Column":
        if name not in wanted:
            return functions.lit(None).cast("string")
        return column(frame, name).cast("string") if kind == "binary" else column(frame, name)

    columns = [value(name, kind).alias(name) for name, kind in frame.dtypes]
    options = {"ignoreNullFields": "false", "timeZone": "UTC"}
    return functions.to_json(functions.struct(*columns), options)


def json_lines(engine: "Engine", frame: "DataFrame", wanted: Container[object]) -> Blocks[Lines]:
    """The blocks hold iterators: map them before anything else."""
    return _lines(engine, frame.select(as_json(frame, wanted)))


def _lines(engine: "Engine", frame: "DataFrame") -> Blocks[Lines]:
    rows = frame.toDF("line").selectExpr("cast(line as binary)").rdd
    return Blocks(engine, rows.mapPartitionsWithIndex(_partition_lines))


def _partition_lines(index: int, rows: Iterable[Any]) -> Iterator[Lines]:
    yield index, (bytes(row[0]) for row in rows)


def union(parts: Sequence[Blocks[Block]]) -> Blocks[Block]:
    if len(parts) == 1:
        return parts[0]
    engine = parts[0].engine
    return Blocks(engine, engine.context.union([part.rdd for part in parts]))
