"""Placing an archive's articles in a saved model's clusters and stories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER, PLACED
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import files_for
from commonality_spark.engine.frames import write_tables
from commonality_spark.ingest.archive import Archive
from commonality_spark.model.model import ASSIGN_REASONS, Model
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


@dataclass(frozen=True)
class _Placed:
    assignments: pa.Table
    memberships: pa.Table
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
) -> dict[str, Any]:
    """Write the result to `out`, and return its manifest, which also records `origin`."""
    model.warn_of_new_versions()
    kept = settings.input.keep_columns
    with whole_folder(files_for(engine, out), out, "assignments", overwrite) as folder:
        with engine.stage("place"):
            placed = archive.articles.map(_place, engine.share(model), kept).keep()
            *by_reason, in_story = placed.map(_counts).reduce(np.add).tolist()
        with engine.stage("write"):
            schema = assignment_schema(kept, model.labels is not None)
            write_tables(placed.map(getattr, "assignments"), folder.path("assignments"), schema)
            write_tables(
                placed.map(getattr, "memberships"), folder.path("memberships"), MEMBERSHIPS
            )
            write_rejects(archive, folder)
        folder.manifest |= (origin or {}) | input_facts(archive)
        folder.manifest["counts"] |= {
            "clusters": len(model.clusters.id),
            "stories": len(model.stories.id),
            "in_story": in_story,
            "assigned": by_reason[PLACED],
            "unassigned": archive.accepted - by_reason[PLACED],
        }
        reasons = zip(ASSIGN_REASONS, by_reason, strict=True)
        folder.manifest["reasons"] = {name: count for name, count in reasons if name and count}
        folder.manifest |= job_facts(engine, settings, model.analyser)
    return folder.manifest


def _place(articles: pa.Table, model: Model, keep_columns: Sequence[str]) -> _Placed:
    placement, ids = model.place(articles), Ids(model.clusters.id, model.stories.id)
    table = assignment_table(articles, placement, ids, model.labels, keep_columns=keep_columns)
    reasons = pa.array(ASSIGN_REASONS).take(
        pa.array(placement.reason, mask=placement.reason == PLACED)
    )
    return _Placed(
        table.set_column(table.column_names.index("reason"), "reason", reasons),
        membership_table(articles, placement, ids.clusters),
        np.bincount(placement.reason, minlength=len(ASSIGN_REASONS)),
        int(np.count_nonzero(placement.story != NO_CLUSTER)),
    )


def _counts(placed: _Placed) -> np.ndarray:
    return np.append(placed.by_reason, placed.in_story)
