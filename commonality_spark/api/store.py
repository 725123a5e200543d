"""A store in Python: adding a run, correcting it, and forgetting articles."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from commonality_spark.api.result import Result
from commonality_spark.corrections.edits import Edits, Id, article_ids
from commonality_spark.engine.files import files_at

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data
    from commonality_spark.corrections.forgetting import Forgetting


@dataclass(frozen=True)
class Reclustered:
    run: int | None  # the store's latest; None after a dry run
    changes: dict[str, Any] | None  # as in the manifest; None if nothing had changed
    result: Result | None  # of `run`


def recluster(
    data: "Data",
    store: str | os.PathLike[str],
    *,
    spark: "SparkSession | None" = None,
    rebuild: bool = False,
    force: bool = False,
    dry_run: bool = False,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Reclustered:
    """Add a run to a store, as `commonality recluster` does. `data` is the whole archive as it is.

    `settings` are those of `cluster`, and `window`, `as_of` and `keep`.
    """
    from commonality_spark.api.data import is_from, opened
    from commonality_spark.api.keywords import clustering_settings
    from commonality_spark.engine.files import files_for
    from commonality_spark.pipeline.recluster import recluster_archive
    from commonality_spark.pipeline.schedule import plan_run, window_of
    from commonality_spark.store.runs import Store

    checked, uri = clustering_settings(data, config, settings, in_store=True), os.fspath(store)
    inputs = [os.fspath(data)] if isinstance(data, os.PathLike) else []
    with opened(data, checked.input, spark, window := window_of(checked.store)) as source:
        plan = plan_run(Store(files_for(source.engine, uri), uri), checked, force, dry_run, rebuild)
        outcome = recluster_archive(
            source.engine, source.archive, replace(plan, window=window), inputs
        )
        changes = outcome.manifest["changes"] if outcome.changed else None
        if outcome.uri is None:
            return Reclustered(None, changes, None)
        result = Result.load(outcome.uri, pandas=is_from(data, "pandas"))
    return Reclustered(outcome.manifest["run"], changes, result)


def edit(store: str | os.PathLike[str]) -> Edits:
    """Its methods are the actions of `commonality edit`. A local store needs no Spark."""
    return Edits(files_at(uri := os.fspath(store)), uri)


def forget(
    run_or_store: str | os.PathLike[str],
    ids: Id | Iterable[Id] = (),
    *,
    names: str | Iterable[str] = (),
    dry_run: bool = False,
) -> "Forgetting":
    """Remove articles for good, as `commonality forget` does. A local folder needs no Spark."""
    from commonality_spark.corrections import forgetting

    uri = os.fspath(run_or_store)
    return forgetting.forget(files_at(uri), uri, article_ids(ids), article_ids(names), dry_run)
