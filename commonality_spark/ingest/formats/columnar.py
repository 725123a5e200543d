"""Parquet, ORC, and Arrow's files and tables."""

import os
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.formats.piece import Piece, Records
from commonality_spark.ingest.nesting import flattened_names
from commonality_spark.settings.input import InputSettings

_BATCH_ROWS = 1024
_ARROW_FILE = b"ARROW1"


def read_parquet(piece: Piece, settings: InputSettings) -> Records:
    with pq.ParquetFile(_source(piece), coerce_int96_timestamp_unit="us") as file:
        rows = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        if groups := _groups_in(piece, rows):
            names = needed_columns(file.schema_arrow, settings)
            batches = file.iter_batches(_BATCH_ROWS, groups, names, use_threads=False)
            yield from _records(batches, file.schema_arrow)


def read_orc(piece: Piece, settings: InputSettings) -> Records:
    from pyarrow import orc

    file = orc.ORCFile(_source(piece))
    names = needed_columns(file.schema, settings)
    stripes = _groups_in(piece, [1] * file.nstripes)
    yield from _records((file.read_stripe(stripe, names) for stripe in stripes), file.schema)


def read_arrow(piece: Piece, settings: InputSettings) -> Records:
    """A table in memory, or a file in either of Arrow's two formats."""
    if isinstance(piece.content, pa.Table):
        yield from _selected(piece.content.to_batches(), piece.content.schema, settings)
        return
    with _source(piece) as source:
        is_stream = source.read(len(_ARROW_FILE)) != _ARROW_FILE
        source.seek(0)
        if is_stream:
            batches = reader = pa.ipc.open_stream(source)
        else:
            reader = pa.ipc.open_file(source)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        yield from _selected(batches, reader.schema, settings)


def needed_columns(schema: pa.Schema, settings: InputSettings) -> list[str]:
    """Without a body, all: one of them may hold it under another name."""
    columns = columns_of(tuple(flattened_names(schema)), settings)
    return columns.outermost(schema.names) if columns.has_body else schema.names


def _selected(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, settings: InputSettings
) -> Records:
    names = needed_columns(schema, settings)
    return _records((batch.select(names) for batch in batches), schema)


def _source(piece: Piece) -> pa.NativeFile:
    if piece.content is None and piece.file.compression is None:
        return pa.OSFile(os.fsencode(piece.path))
    with piece.open() as stream:
        return pa.BufferReader(stream.read())


def _groups_in(piece: Piece, rows: Sequence[int]) -> list[int]:
    """Those whose middle row would be in the piece, were rows spread evenly over the file."""
    middles = (np.cumsum(rows) - np.divide(rows, 2)) * piece.file.size / (sum(rows) + 1)
    return np.flatnonzero((middles >= piece.start) & (middles < (piece.end or np.inf))).tolist()


def _records(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Records:
    """With the columns not read as nulls, for messages to list."""
    row, unread = 0, dict.fromkeys(flattened_names(schema))
    for batch in batches:
        for start in range(0, len(batch), _BATCH_ROWS):
            part = batch.slice(start, _BATCH_ROWS)
            read = part.schema.names
            for values in zip(*map(_values, part.columns), strict=True):
                row += 1
                record = unread.copy()
                record.update(zip(read, values, strict=True))
                yield row, record


def _values(column: pa.Array) -> list[object]:
    if pa.types.is_timestamp(column.type):  # nanoseconds would need pandas
        column = column.cast(pa.timestamp("us", column.type.tz and "+00:00"), safe=False)
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):
        if not pa.types.is_temporal(column.type):
            raise
        return column.cast(pa.string()).to_pylist()  # a year that Python does not have
