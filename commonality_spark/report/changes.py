"""The page's tables of what a store's run changed, and of the ids that are no longer in use."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.lineage.schemas import CONTINUED
from commonality_spark.report.budget import descending, first_within
from commonality_spark.report.levels import batches_of
from commonality_spark.store.levels import Level
from commonality_spark.store.reading import Run

MOST_CHANGED = 10_000  # groups that are listed ahead of larger ones
LINEAGE_BYTES, FORMER_BYTES = 3_000_000, 1_000_000


def has_changes(run: Run, level: Level) -> bool:
    """In a store's first run everything is new, which tells nothing."""
    return run.manifest.get("run", 1) > 1 and run.has(level.lineage)


def most_changed(run: Run, level: Level) -> pa.ChunkedArray:
    """The ids of the groups that gained most articles, or are not simply continued."""
    if not has_changes(run, level):
        return pa.chunked_array([], pa.int64())
    batches = (
        batch.filter(
            pc.or_(pc.not_equal(batch["relation"], CONTINUED), pc.greater(batch["added"], 0))
        ).drop_null()
        for batch in batches_of(run, level, level.lineage, ["relation", "added"])
    )
    changed = first_within(batches, MOST_CHANGED, descending("added"), lambda t: np.ones(len(t)))
    return changed["id"]


def lineage(run: Run, level: Level, listed: pa.Table) -> pa.Table:
    """Where the listed groups came from."""
    columns = ["previous", "relation", "shared", "previous_name", "previous_size", "added"]
    ids, order = listed["id"].combine_chunks(), descending("added", "shared", "previous")
    batches = (
        batch.filter(pc.is_in(batch["id"], ids))
        for batch in batches_of(run, level, level.lineage, columns)
    )
    table = first_within(batches, LINEAGE_BYTES, order)
    return table.take(order(table))


def former(run: Run, level: Level) -> pa.Table:
    """The groups that only earlier runs had, the latest first: an old link may name one."""
    columns, order = ["name", "size", "last_run", "merged_into"], descending("last_run", "size")
    batches = (
        batch.filter(pc.less(batch["last_run"], run.manifest["run"]))
        for batch in batches_of(run, level, level.history, columns)
    )
    table = first_within(batches, FORMER_BYTES, order)
    return table.take(order(table))
