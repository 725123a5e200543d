"""Clustering a DataFrame or a list of texts."""

import os
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from commonality_spark.api.data import opened
from commonality_spark.api.keywords import clustering_settings
from commonality_spark.api.result import Result, SavedRun
from commonality_spark.engine.files import files_for
from commonality_spark.model.model import Model
from commonality_spark.pipeline.cluster import temporary_run, write_run
from commonality_spark.report.tables import TablesInMemory
from commonality_spark.store.folder import whole_folder

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data

_ORDER = {
    "memberships": [("id", "ascending"), ("rank", "ascending")],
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
        folder = None
        if out is None:
            run = stack.enter_context(temporary_run(engine, archive, checked))
        else:
            uri = os.fspath(out)
            folder = stack.enter_context(
                whole_folder(files_for(engine, uri), uri, "run", overwrite)
            )
            run = write_run(engine, archive, checked, folder)
        tables = {name: run.table(name).sort_by(order) for name, order in _ORDER.items()}
        tables["assignments"] = run.table("assignments")
        tables["rejects"] = pa.concat_tables(archive.rejects.collect())
        parts = {
            name: source.in_input_order(table)
            if name == "assignments"
            else source.like_input(table)
            for name, table in tables.items()
        }
        parts["model"] = Model.load(run)
    saved = None if folder is None else SavedRun.of(uri, folder.manifest)
    return Result(saved, TablesInMemory(tables), parts)
