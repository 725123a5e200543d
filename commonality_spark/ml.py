"""Clustering as a stage of a pyspark.ml Pipeline."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd
from pyspark import Broadcast, keyword_only
from pyspark.ml import Estimator
from pyspark.ml import Model as SparkModel
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasPredictionCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
    MLReadable,
    MLWritable,
)
from pyspark.sql import DataFrame, functions

from commonality_spark.api.data import opened
from commonality_spark.api.keywords import clustering_settings
from commonality_spark.engine import frames, session
from commonality_spark.engine.files import files_for, join
from commonality_spark.errors import InputError
from commonality_spark.ingest.sources import frame_columns
from commonality_spark.model.model import Model
from commonality_spark.model.schemas import MODEL
from commonality_spark.pipeline.cluster import temporary_run
from commonality_spark.settings.load import load_settings

_READ = ("title", "text", "sentences", "date")
_ANSWER = "_commonality_answer"


class _Params(HasInputCol, HasPredictionCol):
    scoreCol: Param[str] = Param(
        Params._dummy(), "scoreCol", "similarity column name.", TypeConverters.toString
    )
    nameCol: Param[str] = Param(
        Params._dummy(), "nameCol", "cluster name column name.", TypeConverters.toString
    )
    storyCol: Param[str] = Param(
        Params._dummy(),
        "storyCol",
        "story column name; by default predictionCol with _story after it.",
        TypeConverters.toString,
    )
    settings: Param[dict[str, Any]] = Param(
        Params._dummy(), "settings", "any settings of the command, by name."
    )

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(
            predictionCol="cluster", scoreCol="score", nameCol="cluster_name", settings={}
        )

    def _keywords(self) -> dict[str, Any]:
        column = {"text_column": self.getInputCol()} if self.isSet(self.inputCol) else {}
        return self.getOrDefault(self.settings) | column


class CommonalityClustering(
    Estimator["CommonalityModel"], _Params, DefaultParamsReadable, DefaultParamsWritable
):
    """Finds a DataFrame's events. Its columns are found as the command finds a file's."""

    @keyword_only
    def __init__(
        self,
        *,
        inputCol: str | None = None,
        predictionCol: str = "cluster",
        scoreCol: str = "score",
        nameCol: str = "cluster_name",
        storyCol: str | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        given = self._input_kwargs  # type: ignore[attr-defined]
        self._set(**{name: value for name, value in given.items() if value is not None})

    def _fit(self, dataset: DataFrame) -> "CommonalityModel":
        settings = clustering_settings(dataset, None, self._keywords())
        with (
            opened(dataset, settings.input, None) as source,
            temporary_run(source.engine, source.archive, settings, lambda *_: None) as run,
        ):
            model = Model.load(run)
        return self._copyValues(CommonalityModel(model))


class CommonalityModel(SparkModel, _Params, MLReadable, MLWritable):
    """Adds each row's cluster, its name, the score and the story, as `assign` gives them."""

    def __init__(self, model: Model) -> None:
        """`model` may be a run's, from `Model.load`."""
        super().__init__()
        self.model = model

    def _transform(self, dataset: DataFrame) -> DataFrame:
        settings = load_settings(values=self._keywords()).input
        # Not plain "story", which is a usual name for the text itself.
        story = f"{self.getPredictionCol()}_story"
        added = {
            self.getPredictionCol(): "cluster",
            self.getOrDefault(self.scoreCol): "score",
            self.getOrDefault(self.nameCol): "name",
            self.getOrDefault(self.storyCol) if self.isSet(self.storyCol) else story: "story",
        }
        if taken := {name.lower() for name in added} & {name.lower() for name in dataset.columns}:
            raise InputError(
                f"The DataFrame already has a column {min(taken)}. "
                "Choose other names with predictionCol, scoreCol, nameCol and storyCol."
            )
        read = frame_columns(dataset, settings, "The DataFrame").outermost(dataset.columns, _READ)
        shared = self._broadcast(dataset)

        @functions.pandas_udf("cluster long, score double, name string, story long")  # type: ignore[call-overload]
        def answer(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
            for rows in batches:
                assignments = shared.value.assign(map(json.loads, rows), settings)
                frame = pd.DataFrame(map(asdict, assignments), columns=[*added.values()])
                yield frame.astype({"cluster": "Int64", "story": "Int64"})

        answered = dataset.withColumn(_ANSWER, answer(frames.as_json(dataset, read)))
        columns = {name: answered[_ANSWER][field] for name, field in added.items()}
        return answered.withColumns(columns).drop(_ANSWER)

    def _broadcast(self, dataset: DataFrame) -> Broadcast[Model]:
        """Once a Spark context. It must outlive this call, as the result is lazy."""
        with session.open_engine(spark=dataset.sparkSession, progress=False) as engine:
            context = engine.context
        if context.applicationId not in self._broadcasts:
            self._broadcasts[context.applicationId] = context.broadcast(self.model)
        return self._broadcasts[context.applicationId]

    @cached_property
    def _broadcasts(self) -> dict[str, Broadcast[Model]]:
        return {}

    def write(self) -> "_Writer":
        return _Writer(self)

    @classmethod
    def read(cls) -> "_Reader":
        return _Reader(cls)  # type: ignore[arg-type]


class _Writer(DefaultParamsWriter):
    instance: CommonalityModel

    def saveImpl(self, path: str) -> None:
        """The metadata goes last, so that half a model never loads."""
        with session.open_engine(spark=self.sparkSession, progress=False) as engine:
            files = files_for(engine, path)
            if files.exists(path):
                raise InputError(f"{path} already exists. Use write().overwrite().save(path).")
            for name, data in self.instance.model.files():
                files.write_bytes(join(path, MODEL, name), data)
        super().saveImpl(path)


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> CommonalityModel:
        metadata = self.loadMetadata(path, self.sc)
        with session.open_engine(spark=self.sparkSession, progress=False) as engine:
            files = files_for(engine, path)
            model = Model.from_files(lambda name: files.read_bytes(join(path, MODEL, name)), path)
        instance = CommonalityModel(model)
        instance._resetUid(metadata["uid"])
        self.getAndSetParams(instance, metadata)
        return instance
