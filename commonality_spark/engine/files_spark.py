"""The bytes of files on Hadoop's file systems, brought to the tasks by Spark's own readers.

The blocks hold iterators: map them before anything else.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import DataFrameReader

_GLOB_CHARACTER = re.compile(r"[\\*?\[\]{}]")
_NO_LIMIT = 1 << 42
_ROWS_A_PARTITION = 1 << 33  # the step of monotonically_increasing_id


@dataclass(frozen=True)
class FileLines:
    uri: str
    partition: int  # orders the parts of one file
    lines: Iterator[bytes]  # without their endings


def whole_files(
    engine: Engine, uris: Sequence[str], partition_bytes: int
) -> Blocks[Iterator[tuple[str, bytes]]]:
    """Each file's URI and bytes, which the executor's heap holds several times over."""
    frame = _reader(engine, partition_bytes, 0).format("binaryFile").load(_literal(uris))
    rows = frame.selectExpr("input_file_name()", "content").rdd
    return Blocks(engine, rows.mapPartitions(_contents))


def file_lines(
    engine: Engine, uris: Sequence[str], partition_bytes: int = _NO_LIMIT, ending: str = "\n"
) -> Blocks[list[FileLines]]:
    """A file, or a part of one, in each partition. Spark unpacks .gz and .bz2."""
    frame = _reader(engine, partition_bytes, partition_bytes).text(_literal(uris), lineSep=ending)
    is_first = f"monotonically_increasing_id() % {_ROWS_A_PARTITION} = 0"
    rows = frame.selectExpr("cast(value as binary)", f"if({is_first}, input_file_name(), null)").rdd
    return Blocks(engine, rows.mapPartitionsWithIndex(_lines))


def literal_pattern(uri: str) -> str:
    """Spark takes a path for a glob if it looks like one, and Hadoop's globs allow no colon."""
    name = uri.rpartition("/")[2]
    if name.startswith(("_", ".")):
        raise InputError(f"Spark does not read {uri}, as it is named _* or .*. Rename it.")
    if _GLOB_CHARACTER.search(uri) and ":" in uri.split("/", 3)[-1]:
        raise InputError(f"Spark cannot read {uri}: it has a colon and a wildcard. Rename it.")
    return _GLOB_CHARACTER.sub(r"\\\g<0>", uri)


@contextmanager
def read_failures_explained() -> Iterator[None]:
    """Around the job that reads: these come from the JVM, before a task sees the file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        text = str(error)
        named = re.search(r"while reading file (\S+)\.\s", text)  # Spark 3.5 may not say which
        if not named and "org.apache.hadoop.io.compress." not in text:
            raise
        file = unquote(named[1]) if named else "a large .gz or .bz2 file of the input"
        cause = "".join(re.findall(r"Caused by: (.*)", text)[-1:])
        raise InputError(
            f"Spark cannot read {file}: {cause}. Replace it, rename it or leave it out."
        ) from None


def _literal(uris: Sequence[str]) -> list[str]:
    return [*map(literal_pattern, uris)]


def _reader(engine: Engine, partition_bytes: int, opening_bytes: int) -> "DataFrameReader":
    """In a session of its own, so that the caller's settings stay as they are."""
    session = engine.spark.newSession()
    for name, value in {
        "files.maxPartitionBytes": partition_bytes,
        "files.openCostInBytes": opening_bytes,
        "files.minPartitionNum": 1,
        "files.ignoreCorruptFiles": "false",
        "files.ignoreMissingFiles": "false",
        "sources.parallelPartitionDiscovery.parallelism": engine.cores,  # or a task a file
    }.items():
        session.conf.set(f"spark.sql.{name}", str(value))
    return session.read


def _contents(rows: Iterable[Any]) -> Iterator[Iterator[tuple[str, bytes]]]:
    yield ((unquote(uri), bytes(content)) for uri, content in rows)


def _lines(partition: int, rows: Iterable[Any]) -> Iterator[list[FileLines]]:
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        yield []
    else:
        lines = (bytes(row[0]) for row in chain([first], rows))
        yield [FileLines(unquote(first[1]), partition, lines)]
