"""Opening a finished run, or a store's latest. A local one needs no JVM."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from commonality_spark.engine.files import Files, files_at, join
from commonality_spark.errors import InputError
from commonality_spark.store.layout import MANIFEST, REPORT, run_numbers, run_uri
from commonality_spark.store.manifest import damaged, read_manifest
from commonality_spark.store.schemas import ASSIGNMENTS

_ADDED_LATER = ("nearest", "time")  # to the assignments
_BATCH_ROWS = 16_384
REWRITING = "rewriting"  # in a manifest while `forget` replaces files: their old sizes


@dataclass(frozen=True)
class Where:
    """A choice of rows: `test` is given a table of `columns`, and returns a mask."""

    columns: Sequence[str]
    test: Callable[[pa.Table], pa.ChunkedArray]


@dataclass(frozen=True)
class Run:
    """A complete result folder. Names are relative to it: `clusters`, `model/model.json`."""

    uri: str
    manifest: dict[str, Any]
    files: Files

    def has(self, name: str) -> bool:
        return bool(self.paths(name))

    def paths(self, name: str) -> list[str]:
        """Of a file, or of a folder's files; none if the run has no such thing."""
        return [path for path in self.manifest["files"] if f"{path}/".startswith(f"{name}/")]

    def columns(self, name: str) -> list[str]:
        with self._opened(self._parquet_paths(name)[0]) as file:
            return file.schema_arrow.names

    def read_bytes(self, name: str) -> bytes:
        self._require(name)
        return self.files.read_bytes(join(self.uri, name))

    def tables(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A Parquet file, or those of a folder, one at a time."""
        for path in self._parquet_paths(name):
            with self._opened(path) as file:
                table = self._completed(name, file.read(columns), columns)
            yield table

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.tables(name, columns))

    def batches(self, name: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        """Some thousand rows at a time, whatever the files' sizes. There is at least one batch."""
        for path in self._parquet_paths(name):
            with self._opened(path) as file:
                if not file.metadata.num_rows:
                    yield self._completed(name, file.read(columns), columns)
                for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                    yield self._completed(name, pa.Table.from_batches([batch]), columns)

    def rows(self, name: str, columns: Sequence[str] | None, where: Where) -> pa.Table:
        """Of a row group with no chosen row, only the columns of `where` are read."""
        parts = []
        for path in self._parquet_paths(name):
            with self._opened(path) as file:
                for group in range(file.num_row_groups):
                    chosen = where.test(file.read_row_group(group, where.columns))
                    if pc.any(chosen).as_py():
                        parts.append(file.read_row_group(group, columns).filter(chosen))
                if not parts:  # an empty result still has its columns
                    parts.append(file.read_row_groups([], columns))
        return self._completed(name, pa.concat_tables(parts), columns)

    @contextmanager
    def _opened(self, path: str) -> Iterator[pq.ParquetFile]:
        source = self.files.open(join(self.uri, path))
        try:
            with source:
                yield pq.ParquetFile(source, page_checksum_verification=True)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise damaged(self.uri, f"{path} cannot be read") from error

    def _completed(self, name: str, table: pa.Table, columns: Sequence[str] | None) -> pa.Table:
        if name.startswith("assignments") and self.manifest["kind"] != "rules":
            for added in _ADDED_LATER:
                if not columns or added in columns:
                    table = _with_column(table, ASSIGNMENTS.field(added))
        return table.select(columns) if columns else table

    def _parquet_paths(self, name: str) -> list[str]:
        self._require(name)
        return [path for path in self.paths(name) if path.endswith(".parquet")]

    def _require(self, name: str) -> None:
        if not self.has(name):
            raise InputError(
                f"{self.uri} holds {self.manifest['kind']} output, which has no {name}. "
                "Name a folder written by cluster, recluster or train."
            )


def _with_column(table: pa.Table, added: pa.Field) -> pa.Table:
    """Null, if the file is older. Text of that name was kept from the input, and gets a prefix."""
    if added in table.schema:
        return table
    names = [f"input_{added.name}" if n.lower() == added.name else n for n in table.column_names]
    return table.rename_columns(names).append_column(added, pa.nulls(len(table), added.type))


def open_run(uri: str | os.PathLike[str], files: Files | None = None) -> Run:
    """The run at `uri`, or the latest run of the store there. A job passes its own `files`."""
    uri = os.fspath(uri)
    files = files or files_at(uri)
    if not files.exists(uri):
        raise InputError(f"{uri} does not exist. Name a run folder or a store.")
    if not files.is_dir(uri):
        raise InputError(f"{uri} is a file. Name a run folder or a store.")
    if not files.exists(join(uri, MANIFEST)):
        numbers = run_numbers(files, uri)
        if not numbers:
            raise InputError(
                f"{uri} is neither a finished run (it has no {MANIFEST}) nor a store with one. "
                "Name the --out or --store of a job that succeeded."
            )
        uri = run_uri(uri, numbers[-1])
    return open_folder(uri, files)


def open_folder(uri: str, files: Files) -> Run:
    """Exactly this folder, once its files are seen to be those that its manifest lists."""
    manifest, sizes = read_manifest(files, uri), files.sizes(uri)
    for path, size in manifest["files"].items():
        allowed = size, manifest.get(REWRITING, {}).get(path, size)
        if path != REPORT and sizes.get(path) not in allowed:  # the report may be written again
            raise damaged(uri, f"{path} {'has changed' if path in sizes else 'is missing'}")
    return Run(uri, manifest, files)
