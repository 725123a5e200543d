"""One row a group, from the rows that the stretches and the run before have for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.store.folder import Folder

ROWS_A_FILE = 50_000
ROWS_A_GROUP = 4096  # of Parquet, so that reading one row decodes only so many

Tables = Callable[[list[str]], Iterable[pa.Table]]  # given the columns, of which the id is first


@dataclass(frozen=True)
class Choice:
    """For each group, the revised row that saw most of it, or else its earlier one."""

    earlier: Tables
    revised: Tables
    chosen: list[np.ndarray]  # a mask of each table's rows

    @staticmethod
    def of(earlier: Tables, revised: Tables, key: str, ids: np.ndarray) -> "Choice":
        """Only the groups in `ids` get a row."""
        old, new = list(earlier([key])), list(revised([key, "size"]))
        offered = np.concatenate([table[key].to_numpy() for table in (*old, *new)])
        seen = np.concatenate(
            [*(np.full(len(each), -1) for each in old), *(t["size"] for t in new)]
        )
        order = np.lexsort((seen, offered))[::-1]
        chosen = np.zeros(len(offered), bool)
        chosen[order[np.unique(offered[order], return_index=True)[1]]] = True
        chosen &= np.isin(offered, ids)
        ends = np.cumsum([len(table) for table in (*old, *new)])
        return Choice(earlier, revised, np.split(chosen, ends[:-1]))

    def tables(self, columns: list[str]) -> Iterator[pa.Table]:
        tables = (table for source in (self.earlier, self.revised) for table in source(columns))
        for table, chosen in zip(tables, self.chosen, strict=True):
            yield table if chosen.all() else table.filter(chosen)


def write_in_files(
    folder: Folder,
    name: str,
    tables: Iterable[pa.Table],
    schema: pa.Schema,
    order: list[tuple[str, str]],
) -> None:
    """Each file is in `order`, and only one is in memory."""

    def write(table: pa.Table, number: int) -> None:
        data = parquet_bytes(table.sort_by(order), row_group_size=ROWS_A_GROUP)
        folder.write_bytes(f"{name}/part-{number:05d}.parquet", data)

    waiting, written = schema.empty_table(), 0
    for table in tables:
        if len(waiting) and len(waiting) + len(table) > ROWS_A_FILE:
            write(waiting, written)
            waiting, written = schema.empty_table(), written + 1
        waiting = pa.concat_tables([waiting, table.cast(schema)])
    write(waiting, written)


def rows_by_id(table: pa.Table, key: str, ids: pa.ChunkedArray) -> pa.Table:
    """`table` is by rising id. A row is null for an id that it lacks."""
    known, wanted = table[key].to_numpy(), ids.fill_null(0).to_numpy()
    rows = known.searchsorted(wanted)
    return table.take(pa.array(rows, mask=np.append(known, -1)[rows] != wanted))


def with_columns(table: pa.Table, columns: dict[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def with_rows(table: pa.Table, chosen: np.ndarray, revise: Callable[[dict], dict]) -> pa.Table:
    """For a few rows, as they pass through Python."""
    if not chosen.any():
        return table
    rows = pa.Table.from_pylist([*map(revise, table.filter(chosen).to_pylist())], table.schema)
    order = np.argsort(np.append(np.flatnonzero(~chosen), np.flatnonzero(chosen)))
    return pa.concat_tables([table.filter(~chosen), rows]).take(order)
