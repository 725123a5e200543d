"""Placing an archive's articles in a saved model's clusters and stories, and grouping the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_CLUSTER, ONE_OFF, PLACED
from commonality_spark.corrections.recognition import FORGOTTEN, Forgotten, without_forgotten
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import files_for
from commonality_spark.engine.frames import write_tables
from commonality_spark.ingest.archive import REJECT_SCHEMA, Archive
from commonality_spark.model.model import ASSIGN_REASONS, Model
from commonality_spark.model.new_groups import (
    NEW_GROUP,
    NewGroups,
    group_articles,
    group_here,
    unplaced,
)
from commonality_spark.pipeline.assignments import (
    assignment_schema,
    assignment_table,
    membership_table,
)
from commonality_spark.pipeline.facts import input_facts, job_facts
from commonality_spark.pipeline.finishing import write_rejects
from commonality_spark.pipeline.numbering import Ids
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.schemas import MEMBERSHIPS

MOST_GROUPED_HERE = 10_000  # articles; so few are grouped sooner by the driver than by Spark's jobs
_LISTED = 10  # new groups in the manifest


@dataclass(frozen=True)
class _Placed:
    assignments: pa.Table
    memberships: pa.Table
    unplaced: pa.Table
    by_reason: np.ndarray
    in_story: int


def assign_archive(
    engine: Engine,
    archive: Archive,
    model: Model,
    settings: Settings,
    out: str,
    overwrite: bool = False,
    origin: dict[str, Any] | None = None,
    forgotten: Forgotten | None = None,
) -> dict[str, Any]:
    """Write the result to `out`, and return its manifest, which also records `origin`."""
    model.warn_of_new_versions()
    kept, read = settings.input.keep_columns, archive.accepted
    if forgotten:
        archive = without_forgotten(engine, archive, forgotten)
    with whole_folder(files_for(engine, out), out, "assignments", overwrite) as folder:
        with engine.stage("place"):
            placed = archive.articles.map(_place, engine.share(model), kept).keep()
            *by_reason, in_story = placed.map(_counts).reduce(np.add).tolist()
        with engine.stage("group"):
            groups = _new_groups(engine, placed, by_reason[ONE_OFF], model)
        with engine.stage("write"):
            schema = assignment_schema(kept, model.labels is not None).append(NEW_GROUP)
            assignments = placed.map(_with_new_group, engine.share(groups.members))
            write_tables(assignments, folder.path("assignments"), schema)
            folder.write_table("new_groups/part-00000.parquet", groups.table)
            write_tables(
                placed.map(getattr, "memberships"), folder.path("memberships"), MEMBERSHIPS
            )
            write_rejects(archive, folder)
            if left_out := read - archive.accepted:
                rows = pa.Table.from_pylist([{"reason": FORGOTTEN}] * left_out, REJECT_SCHEMA)
                folder.write_table("rejects/part-forgotten.parquet", rows)
                archive = replace(archive, rejected=archive.rejected + left_out)
        folder.manifest |= (origin or {}) | input_facts(archive)
        folder.manifest["counts"] |= {
            "clusters": len(model.clusters.id),
            "stories": len(model.stories.id),
            "in_story": in_story,
            "assigned": by_reason[PLACED],
            "unassigned": archive.accepted - by_reason[PLACED],
            "new_groups": len(groups.table),
            "in_new_group": len(groups.members),
        }
        largest = groups.table.select(["new_group", "name", "size"]).slice(0, _LISTED)
        folder.manifest["largest_new_groups"] = largest.to_pylist()
        reasons = zip(ASSIGN_REASONS, by_reason, strict=True)
        folder.manifest["reasons"] = {name: count for name, count in reasons if name and count}
        folder.manifest |= job_facts(engine, settings, model.analyser)
    return folder.manifest


def _place(articles: pa.Table, model: Model, keep_columns: Sequence[str]) -> _Placed:
    placement, known = model.place(articles)
    ids = Ids(model.clusters.id, model.stories.id)
    table = assignment_table(articles, placement, ids, model.labels, keep_columns=keep_columns)
    reasons = pa.array(ASSIGN_REASONS).take(
        pa.array(placement.reason, mask=placement.reason == PLACED)
    )
    return _Placed(
        table.set_column(table.column_names.index("reason"), "reason", reasons),
        membership_table(articles, placement, ids.clusters),
        unplaced(articles, placement, known),
        np.bincount(placement.reason, minlength=len(ASSIGN_REASONS)),
        int(np.count_nonzero(placement.story != NO_CLUSTER)),
    )


def _new_groups(engine: Engine, placed: Blocks[_Placed], count: int, model: Model) -> NewGroups:
    articles = placed.map(getattr, "unplaced")
    if count <= MOST_GROUPED_HERE:
        return group_here(pa.concat_tables(articles.collect()), model.newest_part)
    with engine.scope():
        return group_articles(engine, articles.keep(), model.newest_part)


def _with_new_group(placed: _Placed, members: pa.Table) -> pa.Table:
    rows = pc.index_in(placed.assignments["id"], members["id"].combine_chunks())
    return placed.assignments.append_column(NEW_GROUP, members["new_group"].take(rows))


def _counts(placed: _Placed) -> np.ndarray:
    return np.append(placed.by_reason, placed.in_story)
