"""On the driver: one row kept for each id, and every kept row's number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest.chunk import Summary
from commonality_spark.ingest.findings import Place
from commonality_spark.settings.input import AUTO, InputSettings

# Newest, then longest; the hashes only make the choice the same in any order.
_BEST_FIRST = [
    ("id", "ascending"),
    *((name, "descending") for name in ("version", "date", "length", "content_hash", "other_hash")),
]
_FEW_UNRELATED = 10


@dataclass(frozen=True)
class RowKeys:
    """Every readable row, in the order of the chunks."""

    rows: pa.Table  # the chunks' keys, with final ids and `place` indexing `places`
    places: list[Place]
    renamed: bool  # whether any id differs from the chunk's
    by_number: np.ndarray  # the kept rows
    dropped: np.ndarray  # the others
    kept_instead: np.ndarray  # for each of those

    def column(self, name: str) -> np.ndarray:
        return self.rows[name].to_numpy()

    def numbers(self) -> np.ndarray:
        """Each row's article number, -1 if it is dropped."""
        numbers = np.full(len(self.rows), -1, np.int32)
        numbers[self.by_number] = np.arange(len(self.by_number))
        return numbers

    def same_as_kept(self, name: str) -> np.ndarray:
        values = self.column(name)
        return values[self.dropped] == values[self.kept_instead]


def deduplicate(summaries: Sequence[Summary]) -> RowKeys:
    places: list[Place] = []
    parts = []
    for summary in summaries:
        shifted = summary.keys["place"].to_numpy() + len(places)
        parts.append(summary.keys.drop_columns("place").append_column("place", pa.array(shifted)))
        places += summary.places
    rows = pa.concat_tables(parts).combine_chunks()

    order, leader = _grouped(rows)
    copies = (leader < np.arange(len(rows))) & rows["made_id"].to_numpy()[order]
    if copies.any():
        # Without ids, equal rows are copies of an article and not deliveries of one.
        ranks = np.zeros(len(rows), np.int64)
        ranks[order[copies]] = (np.arange(len(rows)) - leader + 1)[copies]
        suffix = pa.array(ranks, mask=ranks == 0).cast(pa.string())
        ids = pc.binary_join_element_wise(rows["id"], suffix, "-", null_handling="skip")
        rows = rows.drop_columns("id").append_column("id", ids)
        order, leader = _grouped(rows)
    leads = leader == np.arange(len(rows))
    return RowKeys(rows, places, copies.any(), order[leads], order[~leads], order[leader[~leads]])


def _grouped(rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of id, and for each position the first one with the same id."""
    order = pc.sort_indices(rows, _BEST_FIRST).to_numpy().astype(np.int64)
    ids = rows["id"].take(order)
    leads = np.ones(len(rows), bool)
    leads[1:] = pc.not_equal(ids[1:], ids[:-1]).to_numpy()
    return order, np.maximum.accumulate(np.where(leads, np.arange(len(rows)), 0))


def check_ids(keys: RowKeys, column: str, settings: InputSettings) -> None:
    """A feed may deliver every article many times, edited; but not as another article."""
    titled = keys.column("title_hash")[keys.dropped] != 0
    related = keys.same_as_kept("opening_hash") | (titled & keys.same_as_kept("title_hash"))
    unrelated = len(np.unique(keys.column("content_hash")[keys.dropped[~related]]))
    share = unrelated / max(1, unrelated + len(keys.by_number))
    named = settings.id_column != AUTO
    one_value = len(keys.by_number) == 1 and unrelated >= 4
    if not one_value and (unrelated < _FEW_UNRELATED or share <= (0.75 if named else 0.25)):
        return
    example = keys.rows["id"][int(keys.dropped[~related][0])].as_py()
    insist = f" If they are rewrites, pass --id-column {column}." if share <= 0.75 else ""
    raise InputError(
        f'The column "{column}" is not an id: {unrelated:,} of {len(keys.rows):,} rows share a'
        f' value, such as "{example[:60]}", with an unrelated article, and would be dropped. Pass'
        f" --id-column with another column, or --id-column none to have ids made.{insist}"
    )
