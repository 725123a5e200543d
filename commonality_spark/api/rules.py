"""Readable rules that label articles."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from commonality_spark.api.data import opened
from commonality_spark.api.keywords import rule_settings
from commonality_spark.engine.files import LocalFiles, local_path
from commonality_spark.model.texts import Text, article_batches
from commonality_spark.pipeline import rules
from commonality_spark.rules.applying import predict
from commonality_spark.rules.lucene import to_lucene
from commonality_spark.rules.ruleset import RuleSet
from commonality_spark.rules.sql import to_sql
from commonality_spark.rules.storage import to_json
from commonality_spark.rules.tree import to_tree
from commonality_spark.store.own_files import RULE_FILE, check_replaceable
from commonality_spark.store.reading import open_run

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from commonality_spark.api.data import Data


@dataclass(frozen=True, repr=False)
class Rules:
    """Printing them shows their tree. Only `learn` needs Spark."""

    ruleset: RuleSet

    @staticmethod
    def learn(
        data: "Data",
        *,
        from_run: str | os.PathLike[str] | None = None,
        spark: "SparkSession | None" = None,
        config: str | os.PathLike[str] | None = None,
        **settings: Any,
    ) -> "Rules":
        """For the data's `label` column, or searches for the stories that a run found in it."""
        checked = rule_settings(data, config, settings)
        run = None if from_run is None else open_run(from_run)
        with opened(data, checked.input, spark) as source:
            return Rules(rules.learn(source.engine, source.archive, checked, run))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Rules":
        """From a rule file, or the folder that `commonality rules learn` wrote."""
        return Rules(rules.load_rules(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a rule file, which `commonality rules apply` takes too."""
        check_replaceable(LocalFiles(), os.fspath(path), RULE_FILE)
        local_path(os.fspath(path)).write_text(to_json(self.ruleset), encoding="utf-8")

    def apply(self, texts: Iterable[Text]) -> list[dict[str, Any]]:
        """For each text, a row of the assignments that `commonality rules apply` writes."""
        tables = (predict(articles, self.ruleset) for articles in article_batches(texts))
        return [row for table in tables for row in table.to_pylist()]

    def to_sql(self) -> str:
        return to_sql(self.ruleset)

    def to_lucene(self) -> str:
        return to_lucene(self.ruleset)

    def __repr__(self) -> str:
        return to_tree(self.ruleset)
