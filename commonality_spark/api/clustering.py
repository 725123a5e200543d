"""Clustering a DataFrame or a list of texts."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from commonality_spark.api.data import opened
from commonality_spark.api.keywords import clustering_settings
from commonality_spark.engine.files import files_for
from commonality_spark.model.model import Model
from commonality_spark.pipeline import writing
from commonality_spark.pipeline.cluster import describe, find_clusters
from commonality_spark.store.folder import whole_folder

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A run's tables: Spark or pandas DataFrames if the data was one, and else Arrow tables."""

    assignments: Any  # one row an accepted article, in the order of data that was in memory
    memberships: Any
    clusters: Any  # largest first
    rejects: Any
    model: Model
    stories: Any  # largest first

    def __repr__(self) -> str:
        clusters, stories = len(self.model.clusters.id), len(self.model.stories.id)
        return f"Result({clusters:,} clusters, {stories:,} stories)"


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
        if out is not None:
            uri = os.fspath(out)
            folder = stack.enter_context(
                whole_folder(files_for(engine, uri), uri, "run", overwrite)
            )
        described = describe(engine, find_clusters(engine, archive, checked))
        if folder is not None:
            writing.write_run(engine, described, checked, folder)
        assignments = writing.assignments(engine, described, source.keep_columns).collect()
        memberships = pa.concat_tables(writing.memberships(engine, described).collect())
        return Result(
            source.in_input_order(pa.concat_tables(assignments)),
            source.like_input(memberships.sort_by([("id", "ascending"), ("rank", "ascending")])),
            source.like_input(described.clusters.sort_by("cluster")),
            source.like_input(pa.concat_tables(archive.rejects.collect())),
            writing.model_of(described),
            source.like_input(writing.largest_first(described.stories, "story")),
        )
