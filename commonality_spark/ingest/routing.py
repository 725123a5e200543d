"""Shuffling a table's rows to chosen partitions. Each gets a block, so the result can be zipped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Routed:
    target: int
    rows: pa.Table | None  # an empty table would cost its schema


def route(table: pa.Table, targets: np.ndarray, count: int) -> list[Routed]:
    """The pieces for `Blocks.exchange`."""
    order = np.argsort(targets, kind="stable")
    rows = np.split(order, np.searchsorted(targets[order], np.arange(1, count)))
    return [Routed(at, table.take(its) if len(its) else None) for at, its in enumerate(rows)]


def route_by(table: pa.Table, count: int, column: str) -> list[Routed]:
    return route(table, table[column].to_numpy() % count, count)


def gathered(pieces: Sequence[Routed], schema: pa.Schema) -> pa.Table:
    tables = [piece.rows for piece in pieces if piece.rows is not None]
    return pa.concat_tables(tables or [schema.empty_table()]).combine_chunks()
