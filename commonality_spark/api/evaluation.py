"""Scoring a run against labels."""

import os
from typing import TYPE_CHECKING, Any

from commonality_spark.api.data import opened
from commonality_spark.api.keywords import input_settings
from commonality_spark.pipeline import evaluate as scoring
from commonality_spark.store.reading import open_run

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data


def evaluate(
    run: str | os.PathLike[str],
    data: "Data",
    *,
    level: str = "event",
    spark: "SparkSession | None" = None,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """The scores that `commonality evaluate --json` prints, at the level "event" or "story"."""
    checked, result = input_settings(data, config, settings), open_run(run)
    scoring.check_level(result, level)
    with opened(data, checked.input, spark) as source:
        return scoring.evaluate(result, source.archive, level).as_dict()
