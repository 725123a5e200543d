"""Clustering a DataFrame or a list of texts."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from commonality_spark.api.data import Opened, is_from, opened
from commonality_spark.api.frame_tables import Checkpoints, TablesOnExecutors
from commonality_spark.api.keywords import clustering_settings
from commonality_spark.api.result import Result, SavedRun
from commonality_spark.engine.files import files_for
from commonality_spark.ingest.archive import REJECT_SCHEMA
from commonality_spark.model.model import Model
from commonality_spark.pipeline.cluster import temporary_run, write_run
from commonality_spark.report.tables import TablesInMemory
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.reading import Run

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data

_ORDER = {
    "clusters": [("cluster", "ascending")],
    "stories": [("size", "descending"), ("story", "ascending")],
}


def cluster(
    data: "Data",
    *,
    spark: "SparkSession | None" = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Find the events and stories in a DataFrame, a list of texts or rows, or a `Path`'s files.

    `settings` are those of the command, such as `method="paper"` or `text_column="body"`. With
    `out`, the run folder is written too. A running Spark session is left as it was found; one
    that is started here is stopped.
    """
    checked = clustering_settings(data, config, settings)
    with opened(data, checked.input, spark) as source, ExitStack() as stack:
        engine, archive = source.engine, source.archive
        folder, checkpoints = None, Checkpoints() if is_from(data, "pyspark") else None
        receiver = checkpoints.add if checkpoints else None
        if out is None:
            run = stack.enter_context(temporary_run(engine, archive, checked, receiver))
        else:
            uri = os.fspath(out)
            folder = stack.enter_context(
                whole_folder(files_for(engine, uri), uri, "run", overwrite)
            )
            run = write_run(engine, archive, checked, folder, receiver)
        tables, parts = _as_frames(source, run, checkpoints) if checkpoints else _whole(source, run)
        parts["model"] = Model.load(run)
    saved = None if folder is None else SavedRun.of(uri, folder.manifest)
    return Result(saved, tables, parts)


def _whole(source: Opened, run: Run) -> tuple[TablesInMemory, dict[str, Any]]:
    """The tables as views read them, and as the caller is given them."""
    tables = _groups(run) | {
        "memberships": run.table("memberships").sort_by(
            [("id", "ascending"), ("rank", "ascending")]
        ),
        "rejects": pa.concat_tables(source.archive.rejects.collect()),
    }
    parts = {name: source.like_input(table) for name, table in tables.items()}
    tables["assignments"] = run.table("assignments")
    return TablesInMemory(tables), parts | {
        "assignments": source.in_input_order(tables["assignments"])
    }


def _as_frames(
    source: Opened, run: Run, checkpoints: Checkpoints
) -> tuple[TablesInMemory, dict[str, Any]]:
    checkpoints.add("rejects", source.archive.rejects, REJECT_SCHEMA)
    tables = _groups(run)
    parts = {name: source.like_input(table) for name, table in tables.items()}
    for name, schema in checkpoints.schemas.items():
        parts[name] = source.frame_of(checkpoints.blocks(name), schema)
    return TablesOnExecutors(tables, checkpoints), parts


def _groups(run: Run) -> dict[str, pa.Table]:
    return {name: run.table(name).sort_by(order) for name, order in _ORDER.items()}
