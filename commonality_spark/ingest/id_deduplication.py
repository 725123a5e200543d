"""Within a range of ids: the one row that is kept for each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.ingest.article_blocks import KEPT_ROWS, LOCATED_KEYS

# `renamed` is any id that differs from the one read; `separated`, one that two articles had.
RANGE_KEYS = pa.schema([*LOCATED_KEYS, ("renamed", pa.bool_()), ("separated", pa.bool_())])
# Newest, then longest; the hashes only make the choice the same in any order.
_BEST_FIRST = [
    ("id", "ascending"),
    *((name, "descending") for name in ("version", "date", "length", "content_hash", "other_hash")),
    *((name, "ascending") for name in ("file", "row")),
]


@dataclass(frozen=True)
class RowKeys:
    number: int  # of the range
    rows: pa.Table  # RANGE_KEYS, by id and newest first
    newest: np.ndarray  # for each row, the first with its id

    @cached_property
    def kept(self) -> np.ndarray:
        return np.flatnonzero(self._is_newest & ~self.column("outside"))

    @cached_property
    def dropped(self) -> np.ndarray:
        return np.flatnonzero(~self._is_newest & ~self.column("outside"))

    @property
    def _is_newest(self) -> np.ndarray:
        return self.newest == np.arange(len(self.newest))

    def column(self, name: str) -> np.ndarray:
        return self.rows[name].to_numpy()

    def same_as_newest(self, name: str) -> np.ndarray:
        values = self.column(name)
        return values == values[self.newest]

    def kept_rows(self) -> pa.Table:
        return self.rows.select(KEPT_ROWS.names).take(self.kept)


def deduplicate(number: int, rows: pa.Table) -> RowKeys:
    for name in ("renamed", "separated"):
        rows = rows.append_column(name, pa.array(np.zeros(len(rows), bool)))
    keys = grouped(number, rows)
    # Without ids, equal rows are copies of an article and not deliveries of one.
    copies = keys.dropped[keys.column("made_id")[keys.dropped]]
    counts = copies - keys.newest[copies] + 1
    return _with_suffixes(keys, copies, [str(count) for count in counts], ["renamed"])


def separate_articles(keys: RowKeys, newest_versions: np.ndarray) -> RowKeys:
    """Where articles share an id, the oldest keeps it, as it had it in earlier runs.

    The others add the hash of their oldest version, which their later edits do not change.
    """
    oldest_first = np.arange(len(keys.rows))[::-1]

    def oldest_of(groups: np.ndarray) -> np.ndarray:
        _, first, inverse = np.unique(groups[oldest_first], return_index=True, return_inverse=True)
        return oldest_first[first[inverse]]

    oldest = oldest_of(newest_versions)
    later = oldest != oldest_of(keys.newest)
    suffixes = [f"{hash:016x}" for hash in keys.column("content_hash")[oldest[later]].tolist()]
    return _with_suffixes(keys, oldest_first[later], suffixes, ["renamed", "separated"])


def _with_suffixes(
    keys: RowKeys, rows: np.ndarray, suffixes: list[str], marks: list[str]
) -> RowKeys:
    if not suffixes:
        return keys
    positions = np.full(len(keys.rows), -1)
    positions[rows] = np.arange(len(rows))
    suffix = pa.array(suffixes).take(pa.array(positions, mask=positions < 0))
    columns = {name: keys.rows[name] for name in RANGE_KEYS.names}
    columns["id"] = pc.binary_join_element_wise(columns["id"], suffix, "-", null_handling="skip")
    columns |= {mark: pa.array(keys.column(mark) | (positions >= 0)) for mark in marks}
    return grouped(keys.number, pa.table(columns))


def grouped(number: int, rows: pa.Table) -> RowKeys:
    rows = rows.sort_by(_BEST_FIRST)
    leads = np.ones(len(rows), bool)
    leads[1:] = pc.not_equal(rows["id"][1:], rows["id"][:-1]).to_numpy()
    return RowKeys(number, rows, np.maximum.accumulate(np.where(leads, np.arange(len(rows)), 0)))
