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
from commonality_spark.store.layout import HASHES, part_prefix
from commonality_spark.store.reading import Run


def all_assignments(draft: Draft, columns: Sequence[str]) -> Iterator[pa.Table]:
    """The run's, with their `date`, a file at a time. For use before `carry_settled`."""
    columns = list(dict.fromkeys([*columns, "date"]))
    staged = draft.staged()
    yield from staged.tables("assignments", columns)
    if run := draft.previous.run:
        for part in draft.settled_parts:
            for path in part_paths(run, "assignments", part):
                if path not in staged.manifest["files"]:  # as an edit's are
                    table = run.table(path, columns)
                    yield table.filter(~in_any(draft.reworked, days_of(table["date"])))


def carry_settled(draft: Draft, live_events: np.ndarray) -> None:
    """A file is written again only if it has rows of a reworked day, or names what is gone."""
    if (run := draft.previous.run) is None or not draft.settled_parts:
        return
    live = pa.array(live_events)
    gone = _vanished_originals(draft, run)
    for part in draft.settled_parts:
        draft.folder.carry(run, f"{MODEL}/{part_folder(part)}")
        reworked = []
        for path in part_paths(run, "assignments", part):
            table = run.table(path, ["id", "date", "nearest", "duplicate_of"])
            dropped = in_any(draft.reworked, days_of(table["date"]))
            reworked += table["id"].filter(dropped).chunks
            stale = {
                "nearest": pc.invert(pc.is_in(table["nearest"].fill_null(0), _with_0(live))),
                "duplicate_of": pc.is_in(table["duplicate_of"], gone),
            }
            if not dropped.any() and not any(pc.any(mask).as_py() for mask in stale.values()):
                draft.folder.carry(run, path)
                continue
            table = run.table(path)
            for name, mask in stale.items():
                cleared = pc.if_else(mask, None, table[name])
                table = table.set_column(table.column_names.index(name), name, cleared)
            _write(draft, path, table.filter(~dropped))
        ids = pa.chunked_array(reworked, pa.string()).combine_chunks()
        for path in (*part_paths(run, HASHES, part), *part_paths(run, STORED_SETS, part)):
            _carry_rows(draft, run, path, ["id"], ~pc.field("id").isin(ids))
        for path in part_paths(run, "memberships", part):
            kept = ~pc.field("id").isin(ids) & pc.field("cluster").isin(live)
            _carry_rows(draft, run, path, ["id", "cluster"], kept)


def part_paths(run: Run, table: str, part: int) -> list[str]:
    return [
        path for path in run.manifest["files"] if path.startswith(f"{table}/{part_prefix(part)}")
    ]


def _with_0(ids: pa.Array) -> pa.Array:
    return pa.concat_arrays([ids, pa.array([0], ids.type)])


def _vanished_originals(draft: Draft, run: Run) -> pa.Array:
    """The ids that the reworked days had, and no longer have."""
    gone = []
    present = draft.staged().table("assignments", ["id"])["id"].combine_chunks()
    for path in {
        path for span in draft.reworked for path in draft.previous.paths("assignments", span)
    }:
        table = run.table(path, ["id", "date"])
        table = table.filter(in_any(draft.reworked, days_of(table["date"])))
        gone += table.filter(~pc.field("id").isin(present))["id"].chunks
    return pa.chunked_array(gone, pa.string()).combine_chunks()


def _carry_rows(draft: Draft, run: Run, path: str, columns: list[str], kept: pc.Expression) -> None:
    keys = run.table(path, columns)
    if len(keys.filter(kept)) == len(keys):
        draft.folder.carry(run, path)
        return
    table = run.table(path).filter(kept)
    if "rank" in table.column_names:  # an article's rows are together, best first
        article = table["id"].combine_chunks().dictionary_encode().indices.to_numpy()
        ranks = pa.array(ragged.ranks(article) + 1, pa.int32())
        table = table.set_column(table.column_names.index("rank"), "rank", ranks)
    _write(draft, path, table)


def _write(draft: Draft, path: str, table: pa.Table) -> None:
    """A part keeps its first file even if empty, so that it has one to read."""
    if len(table) or path.endswith("-00000.parquet"):
        draft.folder.write_table(path, table)
