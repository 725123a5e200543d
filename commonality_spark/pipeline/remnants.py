"""What a removed article leaves on other days: copies with no original, and groups of one."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import ONE_OFF, REASONS
from commonality_spark.core.spans import days_of, in_any
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.pipeline.draft import Draft
from commonality_spark.pipeline.settled import all_assignments
from commonality_spark.store.levels import EVENTS, LEVELS, Level
from commonality_spark.store.reading import Run

_COPIES = ["id", "date", "duplicate_of", "cluster", "story"]


def amend_remnants(draft: Draft) -> None:
    """Before anything is counted."""
    if run := draft.previous.run:
        if draft.settled_parts:
            _pass_on_originals(draft, run)
        for level in LEVELS:
            _end_groups_of_one(draft, level)


def _pass_on_originals(draft: Draft, run: Run) -> None:
    """The original that the reworked copies now have takes over, or else the earliest copy."""
    now = draft.staged().table("assignments", _COPIES)
    paths = {path for span in draft.reworked for path in draft.previous.paths("assignments", span)}
    before = pa.concat_tables(run.table(path, _COPIES) for path in sorted(paths))
    before = before.filter(in_any(draft.reworked, days_of(before["date"])))
    gone = before.filter(~pc.field("id").isin(now["id"].combine_chunks()))["id"].combine_chunks()
    if len(gone) == 0:
        return
    orphaned = pc.field("duplicate_of").isin(gone)
    copied = {row["id"]: row["duplicate_of"] for row in before.filter(orphaned).to_pylist()}
    heirs: dict[tuple, str] = {}
    reworked = now.filter(pc.is_in(now["id"], pa.array(list(copied), pa.string())))
    for row in _earliest_first(reworked):
        family = copied[row["id"]], row["cluster"], row["story"]
        heirs.setdefault(family, row["duplicate_of"] or row["id"])
    settled = pa.concat_tables(each.filter(orphaned) for each in all_assignments(draft, _COPIES))
    for row in _earliest_first(settled):
        heir = heirs.setdefault((row["duplicate_of"], row["cluster"], row["story"]), row["id"])
        draft.amended[row["id"]] = {"duplicate_of": None if heir == row["id"] else heir}


def _earliest_first(rows: pa.Table) -> list[dict]:
    return rows.sort_by([("date", "ascending"), ("id", "ascending")]).to_pylist()


def _end_groups_of_one(draft: Draft, level: Level) -> None:
    """Only a group that some stretch saw in part can have been left so."""
    key, partial = level.key, np.setdiff1d(draft.partial_ids[level], NO_GROUP)
    if len(partial) == 0:
        return
    tables = all_assignments(draft, ["id", key])
    members = pa.concat_tables(table.filter(pc.field(key).isin(partial)) for table in tables)
    ids, first, sizes = np.unique(members[key].to_numpy(), return_index=True, return_counts=True)
    alone: dict = {key: None}
    if level == EVENTS:
        alone |= {"reason": REASONS[ONE_OFF], "score": 0.0}
    for id in members["id"].take(first[sizes == 1]).to_pylist():
        draft.amended[id] = draft.amended.get(id, {}) | alone
    draft.moves[level] = [
        replace(moves, now=np.where(np.isin(moves.now, ids[sizes == 1]), NO_GROUP, moves.now))
        for moves in draft.moves[level]
    ]
