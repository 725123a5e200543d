"""The pyspark.ml stages."""

import shutil

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import SQLTransformer

from commonality_spark import InputError, Model
from commonality_spark.ml import CommonalityClustering, CommonalityModel
from tests.sample import FORMAT_1, clusters_of

pytestmark = pytest.mark.slow


def test_a_pipeline_fits_saves_loads_and_transforms(spark, sample_rows, sample_run, tmp_path):
    frame = spark.createDataFrame(sample_rows).withColumnRenamed("text", "raw")
    renaming = SQLTransformer(statement="SELECT *, raw AS `the.story` FROM __THIS__")
    clustering = CommonalityClustering(
        inputCol="the.story", predictionCol="event", settings={"granularity": 0}
    )
    Pipeline(stages=[renaming, clustering]).save(str(tmp_path / "pipeline"))

    fitted = Pipeline.load(str(tmp_path / "pipeline")).fit(frame)
    fitted.save(str(tmp_path / "fitted"))
    placed = PipelineModel.load(str(tmp_path / "fitted")).transform(frame)

    assert placed.columns == [
        *frame.columns,
        "the.story",
        "event",
        "score",
        "cluster_name",
        "event_story",
    ]
    expected = Model.load(sample_run()).assign(sample_rows)
    assert [
        (row.event, row.score, row.cluster_name, row.event_story) for row in placed.collect()
    ] == [(each.cluster, each.score, each.name, each.story) for each in expected]


def test_a_stage_saved_with_a_format_1_model_loads(spark, sample_rows, sample_run, tmp_path):
    path = tmp_path / "stage"
    CommonalityModel(Model.load(sample_run())).save(str(path))
    shutil.rmtree(path / "model")
    shutil.copytree(FORMAT_1 / "runs" / "2" / "model", path / "model")
    stage = CommonalityModel.load(str(path))

    placed = stage.transform(
        spark.createDataFrame(sample_rows), {stage.storyCol: "story"}
    ).collect()

    expected = clusters_of(FORMAT_1 / "runs" / "2")
    assert {row.id: row.cluster for row in placed} == expected
    assert {row.id: row.story for row in placed} == expected


def test_a_runs_model_is_a_stage(spark, sample_rows, sample_run, tmp_path):
    model, path = Model.load(sample_run()), str(tmp_path / "model")
    CommonalityModel(model).save(path)
    with pytest.raises(Exception, match="already exists"):
        CommonalityModel(model).save(path)
    CommonalityModel.load(path).write().overwrite().save(path)
    stage, texts = CommonalityModel.load(path), [sample_rows[1]["text"], None]
    frame = spark.createDataFrame([(text,) for text in texts], "text string")

    placed = stage.transform(frame)

    assert [row.cluster for row in placed.collect()] == [to.cluster for to in model.assign(texts)]
    with pytest.raises(InputError, match="already has a column cluster"):
        stage.transform(placed)
    with pytest.raises(InputError, match='no column "text"'):
        stage.transform(frame.toDF("words"))
