"""Choosing the rows that fit the page, in memory that does not grow with the run."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_ROW_BYTES = 24  # a row's numbers, and the lengths of its texts

Order = Callable[[pa.Table], np.ndarray]
Cost = Callable[[pa.Table], np.ndarray]


def text_bytes(table: pa.Table) -> np.ndarray:
    """What each row takes in the page, before compression."""
    total = np.full(len(table), _ROW_BYTES)
    for column in table.columns:
        if pa.types.is_string(column.type):
            total += pc.binary_length(column).fill_null(0).to_numpy()
    return total


def descending(*columns: str) -> Order:
    """Ties go by id."""
    keys = [*((name, "descending") for name in columns), ("id", "ascending")]
    return lambda table: pc.sort_indices(table, keys).to_numpy()


def first_within(
    batches: Iterable[pa.Table], budget: int, order: Order, cost: Cost = text_bytes
) -> pa.Table:
    """The first rows by `order`, up to the one that spends the budget; they come in any order.

    That row is kept, so that no later and cheaper one takes its place: the result is the same
    however the rows are batched. There must be a batch, if only an empty one.
    """

    def trimmed() -> pa.Table:
        table = pa.concat_tables(held)
        if spent <= budget:
            return table
        rows = order(table)
        costs = cost(table)[rows]
        return table.take(rows[np.cumsum(costs) - costs < budget])

    held, spent = [], 0
    for batch in batches:
        held.append(batch)
        spent += cost(batch).sum()
        if spent > 2 * budget:
            held = [trimmed()]
            spent = cost(held[0]).sum()
    return trimmed()
