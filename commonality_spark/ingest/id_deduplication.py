"""On the driver: one row kept for each id, and every kept row's number."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest.chunk import Summary
from commonality_spark.ingest.findings import Place
from commonality_spark.settings.input import AUTO, InputSettings
from commonality_spark.text.display import counted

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
    order: np.ndarray  # the rows by id, newest first, less those of rejected files
    newest: np.ndarray  # for each row, the first in that order with its id
    renamed: bool = False  # whether any id differs from the chunk's

    @cached_property
    def by_number(self) -> np.ndarray:
        """The kept rows."""
        return self._inside[self.newest[self._inside] == self._inside]

    @cached_property
    def dropped(self) -> np.ndarray:
        return self._inside[self.newest[self._inside] != self._inside]

    @cached_property
    def _inside(self) -> np.ndarray:
        return self.order[~self.column("outside")[self.order]]

    def column(self, name: str) -> np.ndarray:
        return self.rows[name].to_numpy()

    def numbers(self) -> np.ndarray:
        """Each row's article number, -1 if it is not kept."""
        numbers = np.full(len(self.rows), -1, np.int32)
        numbers[self.by_number] = np.arange(len(self.by_number))
        return numbers

    def same_as_newest(self, name: str) -> np.ndarray:
        values = self.column(name)
        return values == values[self.newest]


def deduplicate(summaries: Sequence[Summary], rejected_files: Collection[str] = ()) -> RowKeys:
    places: list[Place] = []
    parts = []
    for summary in summaries:
        shifted = summary.keys["place"].to_numpy() + len(places)
        parts.append(summary.keys.drop_columns("place").append_column("place", pa.array(shifted)))
        places += summary.places
    rows = pa.concat_tables(parts).combine_chunks()
    rejected = np.array([uri in rejected_files for uri, _ in places], bool)
    keys = _grouped(rows, places, np.flatnonzero(~rejected[rows["place"].to_numpy()]))

    # Without ids, equal rows are copies of an article and not deliveries of one.
    copies = keys.dropped[keys.column("made_id")[keys.dropped]]
    ranks = np.zeros(len(rows), np.int64)
    ranks[keys.order] = np.arange(len(keys.order))
    counts = ranks[copies] - ranks[keys.newest[copies]] + 1
    return _with_suffixes(keys, copies, [str(count) for count in counts])


def separate_articles(keys: RowKeys, newest_versions: np.ndarray) -> RowKeys:
    """Where articles share an id, the oldest keeps it, as it had it in earlier runs.

    The others add the hash of their oldest version, which their later edits do not change.
    """
    if np.array_equal(newest_versions, keys.newest):
        return keys
    oldest_first = keys.order[::-1]

    def oldest_of(groups: np.ndarray) -> np.ndarray:
        _, first, inverse = np.unique(groups[oldest_first], return_index=True, return_inverse=True)
        return oldest_first[first[inverse]]

    oldest = oldest_of(newest_versions)
    later = oldest != oldest_of(keys.newest)
    hashes = keys.column("content_hash")[oldest[later]]
    return _with_suffixes(keys, oldest_first[later], [f"{hash:016x}" for hash in hashes.tolist()])


def _with_suffixes(keys: RowKeys, rows: np.ndarray, suffixes: list[str]) -> RowKeys:
    if not suffixes:
        return keys
    positions = np.full(len(keys.rows), -1)
    positions[rows] = np.arange(len(rows))
    suffix = pa.array(suffixes).take(pa.array(positions, mask=positions < 0))
    ids = pc.binary_join_element_wise(keys.rows["id"], suffix, "-", null_handling="skip")
    table = keys.rows.drop_columns("id").append_column("id", ids)
    return replace(_grouped(table, keys.places, keys.order), renamed=True)


def _grouped(rows: pa.Table, places: list[Place], wanted: np.ndarray) -> RowKeys:
    order = pc.sort_indices(rows, _BEST_FIRST).to_numpy().astype(np.int64)
    if len(wanted) < len(order):
        order = order[np.isin(order, wanted)]
    ids = rows["id"].take(order)
    leads = np.ones(len(order), bool)
    leads[1:] = pc.not_equal(ids[1:], ids[:-1]).to_numpy()
    newest = np.arange(len(rows))
    newest[order] = order[np.maximum.accumulate(np.where(leads, np.arange(len(order)), 0))]
    return RowKeys(rows, places, order, newest)


def ids_newer_outside(summaries: Sequence[Summary]) -> frozenset[str]:
    """The ids in the window that a row outside it may supersede."""
    outside = pa.concat_tables(summary.outside for summary in summaries)
    if not len(outside):
        return frozenset()
    outside = outside.sort_by([("version", "descending")])
    inside = pa.concat_tables(summary.keys for summary in summaries)
    rival = outside["version"].take(pc.index_in(inside["id"], outside["id"]))
    return frozenset(inside["id"].filter(pc.greater_equal(rival, inside["version"])).to_pylist())


def check_ids(keys: RowKeys, column: str, settings: InputSettings) -> None:
    """A feed may deliver every article many times, edited; but not as another article."""
    same_title = (keys.column("title_hash") != 0) & keys.same_as_newest("title_hash")
    related = same_title | keys.same_as_newest("opening_hash")
    related |= keys.column("outside")[keys.newest]  # the window's own rows must show it
    others = keys.dropped[~related[keys.dropped]]
    unrelated = len(np.unique(keys.column("content_hash")[others]))
    share = unrelated / max(1, unrelated + len(keys.by_number))
    named = settings.id_column != AUTO
    one_value = len(keys.by_number) == 1 and unrelated >= 4
    if not one_value and (unrelated < _FEW_UNRELATED or share <= (0.75 if named else 0.25)):
        return
    example = keys.rows["id"][int(others[0])].as_py()
    insist = f" If they are rewrites, pass --id-column {column}." if share <= 0.75 else ""
    raise InputError(
        f'The column "{column}" is not an id: {unrelated:,} of {len(keys.rows):,} rows share a'
        f' value, such as "{example[:60]}", with an unrelated article. Pass'
        f" --id-column with another column, or --id-column none to have ids made.{insist}"
    )


def id_notes(given: RowKeys, final: RowKeys) -> list[str]:
    if final is given:
        return []
    ids = final.rows["id"].take(final.by_number)
    renamed = ids.filter(pc.not_equal(ids, given.rows["id"].take(final.by_number)))
    return [
        f"Kept {counted(len(renamed), 'article')} with the id of an unrelated one, under a longer"
        f' id such as "{example[:80]}". If another column holds the ids, pass --id-column.'
        for example in renamed[:1].to_pylist()
    ]
