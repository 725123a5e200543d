"""Bringing the days that a run did not rework over from the run before."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.spans import days_of, in_any
from commonality_spark.model.schemas import MODEL, part_folder
from commonality_spark.model.stored_sets import STORED_SETS
from commonality_spark.pipeline.draft import Draft
from commonality_spark.pipeline.group_rows import with_rows
from commonality_spark.store.layout import HASHES, part_prefix
from commonality_spark.store.reading import Run


def all_assignments(draft: Draft, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The run's, with their `date`, a file at a time. For use before `carry_settled`."""
    columns = list(dict.fromkeys([*columns, "date", *(["id"] if draft.amended else [])]))
    staged = draft.staged()
    for table in staged.tables("assignments", columns):
        yield _amended(draft, table)
    if run := draft.previous.run:
        for part in draft.settled_parts:
            for path in part_paths(run, "assignments", part):
                if path not in staged.manifest["files"]:  # as an edit's are
                    table = run.table(path, columns)
                    table = table.filter(~in_any(draft.reworked, days_of(table["date"])))
                    yield _amended(draft, table)


def carry_settled(draft: Draft, live_events: np.ndarray) -> None:
    """A file is written again only if it has reworked or amended rows, or names what is gone."""
    if (run := draft.previous.run) is None:
        return
    live = pa.array(live_events)
    alone = pa.array([id for id, row in draft.amended.items() if "cluster" in row], pa.string())
    is_member = pc.field("cluster").isin(live) & ~pc.field("id").isin(alone)
    if draft.amended:
        _amend_reworked(draft, live, is_member)
    for part in draft.settled_parts:
        draft.folder.carry(run, f"{MODEL}/{part_folder(part)}")
        reworked = []
        for path in part_paths(run, "assignments", part):
            table = run.table(path, ["id", "date", "nearest"])
            dropped = in_any(draft.reworked, days_of(table["date"]))
            reworked += table["id"].filter(dropped).chunks
            if dropped.any() or _is_stale(draft, table, live):
                _write(draft, path, _up_to_date(draft, run.table(path).filter(~dropped), live))
            else:
                draft.folder.carry(run, path)
        ids = pa.chunked_array(reworked, pa.string()).combine_chunks()
        for path in (*part_paths(run, HASHES, part), *part_paths(run, STORED_SETS, part)):
            _carry_rows(draft, run, path, ["id"], ~pc.field("id").isin(ids))
        for path in part_paths(run, "memberships", part):
            _carry_rows(draft, run, path, ["id", "cluster"], ~pc.field("id").isin(ids) & is_member)


def part_paths(run: Run, table: str, part: int) -> list[str]:
    return [
        path for path in run.manifest["files"] if path.startswith(f"{table}/{part_prefix(part)}")
    ]


def _amend_reworked(draft: Draft, live: pa.Array, is_member: pc.Expression) -> None:
    staged = draft.staged()
    for path in staged.paths("assignments"):
        if _is_stale(draft, staged.table(path, ["id", "nearest"]), live):
            draft.folder.write_table(path, _up_to_date(draft, staged.table(path), live))
    for path in staged.paths("memberships"):
        table = staged.table(path)
        if len(kept := table.filter(is_member)) < len(table):
            draft.folder.write_table(path, _ranked(kept))


def _is_amended(draft: Draft, table: pa.Table) -> np.ndarray:
    return pc.is_in(table["id"], pa.array(list(draft.amended), pa.string())).to_numpy()


def _amended(draft: Draft, table: pa.Table) -> pa.Table:
    if not draft.amended:
        return table
    return with_rows(table, _is_amended(draft, table), lambda row: row | draft.amended[row["id"]])


def _is_near_ended(table: pa.Table, live: pa.Array) -> np.ndarray:
    return table["nearest"].is_valid().to_numpy() & ~pc.is_in(table["nearest"], live).to_numpy()


def _is_stale(draft: Draft, table: pa.Table, live: pa.Array) -> bool:
    return bool(_is_near_ended(table, live).any() or _is_amended(draft, table).any())


def _up_to_date(draft: Draft, table: pa.Table, live: pa.Array) -> pa.Table:
    nearest = pc.if_else(_is_near_ended(table, live), None, table["nearest"])
    table = table.set_column(table.column_names.index("nearest"), "nearest", nearest)
    return _amended(draft, table)


def _carry_rows(draft: Draft, run: Run, path: str, columns: list[str], kept: pc.Expression) -> None:
    keys = run.table(path, columns)
    if len(keys.filter(kept)) == len(keys):
        draft.folder.carry(run, path)
        return
    table = run.table(path).filter(kept)
    _write(draft, path, _ranked(table) if "rank" in table.column_names else table)


def _ranked(memberships: pa.Table) -> pa.Table:
    """An article's rows are together, best first."""
    article = memberships["id"].combine_chunks().dictionary_encode().indices.to_numpy()
    ranks = pa.array(ragged.ranks(article) + 1, pa.int32())
    return memberships.set_column(memberships.column_names.index("rank"), "rank", ranks)


def _write(draft: Draft, path: str, table: pa.Table) -> None:
    """A part keeps its first file even if empty, so that it has one to read."""
    if len(table) or path.endswith("-00000.parquet"):
        draft.folder.write_table(path, table)
