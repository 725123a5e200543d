"""Texts given in Python, as the tables that the reader makes of files."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice, repeat
from typing import Any

import pyarrow as pa

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.ingest.column_names import ROLES
from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.formats.piece import BadRow
from commonality_spark.ingest.nesting import flattened
from commonality_spark.ingest.rows import Row, row_of
from commonality_spark.settings.input import InputSettings

# A string, or an input row: `text` or `sentences`, and maybe `title`, `date` and the rest.
Text = str | Mapping[str, Any] | None

_BATCH = 5000


def records_of(texts: Iterable[Text]) -> Iterator[dict[str, Any]]:
    # These iterate too, but over characters or column names.
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
        raise InputError(f"Pass a list of texts or of rows, not one {type(texts).__name__}.")
    return (dict(text) if isinstance(text, Mapping) else {"text": text} for text in texts)


def article_batches(
    texts: Iterable[Text], settings: InputSettings | None = None
) -> Iterator[pa.Table]:
    rows = map(_row, count(), records_of(texts), repeat(settings or InputSettings()))
    schema = ARTICLE_SCHEMA.remove(ARTICLE_SCHEMA.get_field_index("number"))
    while batch := list(islice(rows, _BATCH)):
        yield pa.table(
            [[getattr(row, name) for row in batch] for name in schema.names], schema=schema
        )


def _row(position: int, record: dict[str, Any], settings: InputSettings) -> Row:
    record = flattened(record)
    columns = columns_of(tuple(map(str, record)), settings)
    if not columns.has_text and not columns.candidates("title"):
        raise InputError(f'Row {position} has no "text"; it has: {", ".join(map(str, record))}.')
    record = {name: _builtin(record[name]) for name in columns.candidates(*ROLES)}
    try:
        row = row_of(record, columns.layout(record), settings)
    except BadRow as problem:
        raise InputError(f"Text {position} cannot be read: {problem.detail}.") from None
    return row._replace(id=str(position)) if row.made_id else row


def _builtin(value: Any) -> Any:
    """As `cluster` gets it through Arrow, which knows the nulls and arrays of NumPy and pandas."""
    if type(value).__module__.partition(".")[0] not in ("numpy", "pandas", "pyarrow"):
        return value
    try:
        return pa.scalar(value, from_pandas=True).as_py()
    except pa.ArrowException:
        return value
