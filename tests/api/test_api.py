"""The names at the top of the package."""

import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

import commonality_spark as cs
from tests.model.conftest import SAMPLE
from tests.paper import dense
from tests.sample import rows_of


def test_importing_the_package_imports_nothing_heavy():
    script = "import commonality_spark, sys; print(*{'numpy', 'pyspark'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
    assert all(getattr(cs, name) for name in dir(cs))


@pytest.mark.parametrize("kind", [list, pa.Table.from_pylist])
def test_rows_give_the_commands_clusters_in_their_own_order(
    no_spark, sample_rows, sample_run, by_id, kind
):
    rows, run = sample_rows[::-1], by_id(sample_run())
    result = cs.cluster(kind(rows))
    assert result.assignments.to_pylist() == [run[row["id"]] for row in rows]
    assert sum(result.clusters["size"].to_pylist()) == len(
        result.assignments["cluster"].drop_null()
    )
    assert result.model.assign(rows) == cs.Model.load(sample_run()).assign(rows)


def test_stories_are_given_and_scored(no_spark, commonality, sample_rows, sample_run):
    result = cs.cluster(sample_rows)
    assert result.stories.to_pylist() == rows_of(sample_run(), "stories")
    for level in ("event", "story"):
        printed = commonality("evaluate", sample_run(), SAMPLE, "--level", level, "--json").out
        assert cs.evaluate(sample_run(), sample_rows, level=level) == json.loads(printed)
    with pytest.raises(cs.InputError, match="level must be one of event, story; got 'topic'"):
        cs.evaluate(sample_run(), sample_rows, level="topic")


def test_a_path_is_read_and_a_run_written(no_spark, sample_run, by_id, tmp_path):
    result = cs.cluster(SAMPLE, out=tmp_path / "run")
    assert by_id(tmp_path / "run") == by_id(sample_run())
    assert result.assignments.to_pylist() == [row for _, row in sorted(by_id(sample_run()).items())]
    with pytest.raises(cs.InputError, match="already exists"):
        cs.cluster(SAMPLE, out=tmp_path / "run")


def test_a_written_run_has_only_the_callers_columns(
    no_spark, sample_rows, sample_run, by_id, tmp_path
):
    cs.cluster(sample_rows, out=tmp_path / "run")
    assert by_id(tmp_path / "run") == by_id(sample_run())


def test_every_string_has_its_row(no_spark, sample_rows):
    texts = [row["text"] for row in sample_rows]
    rows = cs.cluster([*texts, texts[0], None, float("nan")]).assignments.to_pylist()
    assert [row["id"] for row in rows] == [str(position) for position in range(len(texts) + 3)]
    assert rows[-3]["cluster"] == rows[0]["cluster"]
    assert [row["reason"] for row in rows[-2:]] == ["no_text"] * 2


def test_pandas_keeps_its_index(no_spark, sample_rows, sample_run, by_id):
    frame = (
        pd.DataFrame(sample_rows).rename(columns={"text": "story"}).sample(frac=1, random_state=0)
    )
    frame["date"] = pd.to_datetime(frame["date"])
    frame["unread"] = [object()] * len(frame)
    frame["desk"] = "world"
    before = frame.copy()

    result = cs.cluster(frame, text_column="story", keep_columns=["desk"])

    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_index_equal(result.assignments.index, frame.index)
    expected = [by_id(sample_run())[id]["cluster"] for id in frame["id"]]
    assert result.assignments["cluster"].array.equals(pd.array(expected, "Int64"))
    assert set(result.assignments["desk"]) == {"world"}
    assert cs.cluster(frame["story"]).assignments.index.equals(frame.index)


def test_a_rejected_row_is_in_the_rejects(no_spark, sample_rows):
    result = cs.cluster(pd.DataFrame([*sample_rows, sample_rows[3]]))
    assert len(result.assignments) == len(sample_rows)
    assert result.rejects["id"].tolist() == [sample_rows[3]["id"]]


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        ("archive.jsonl", {}, "pathlib.Path"),
        ([], {}, "no articles"),
        ([{"words": "Elsewhere."}], {}, 'no column "text"; it has: words'),
        (["A text.", 7], {}, "one type"),
        (["A text."], {"granularty": 1}, "Did you mean auto.granularity"),
    ],
)
def test_mistakes_are_refused(no_spark, data, settings, message):
    with pytest.raises(cs.InputError, match=message):
        cs.cluster(data, **settings)


@pytest.mark.slow
def test_a_spark_session_is_left_as_it_was_found(spark, sample_rows, sample_run, by_id):
    def state():
        context = spark.sparkContext
        cached = {
            number
            for number, rdd in context._jsc.getPersistentRDDs().items()
            if not rdd.isCheckpointed()  # the result's own tables
        }
        properties = [context.getLocalProperty(f"spark.{name}") for name in ("job.description",)]
        return (
            spark.conf.get("spark.sql.shuffle.partitions"),
            cached,
            properties,
            spark.catalog.listTables(),
        )

    frame, before = spark.createDataFrame(sample_rows).repartition(3), state()

    result = cs.cluster(frame)

    assert state() == before
    assert {row.id: row.asDict() for row in result.assignments.collect()} == by_id(sample_run())
    largest = result.clusters.first()
    assert largest.size == result.assignments.where("cluster = 1").count()
    assert largest.representatives[0].id == largest.representative_ids[0]
    assert result.rejects.count() == 0
    assert result.memberships.where("rank = 1 and cluster = 1").count() == largest.size
    assert str(result.show(1, articles=True)) == str(
        cs.Result.load(sample_run()).show(1, articles=True)
    )


def test_the_commonality_of_texts():
    texts = ["Storms flood the coast. The storm weakens.", "A storm floods towns on the coast."]
    documents = [
        [["storm", "flood", "coast"], ["storm", "weak"]],
        [["storm", "flood", "town", "coast"]],
    ]
    terms = ["storm", "flood", "coast", "weak", "town"]
    matrices = [dense.matrix(document, terms) for document in documents]
    assert cs.commonality(texts) == pytest.approx(dense.cosine(*matrices))
    assert cs.commonality(texts, linear=True) == pytest.approx(dense.commonality(matrices, True))
    assert cs.commonality({"sentences": each} for each in documents) == pytest.approx(
        dense.cosine(*matrices)
    )
    assert cs.commonality([texts[0]] * 3) == pytest.approx(1)
    assert cs.commonality([*texts, "Banks raise rates."]) == cs.commonality(["", ""]) == 0
    with pytest.raises(cs.InputError, match="two texts or more; got 1"):
        cs.commonality(texts[:1])


def test_rules_are_learnt_saved_and_applied(no_spark, tmp_path):
    words = {"sport": "goal", "money": "bank"}
    rows = [
        {"text": f"The {word} was news in town{number}.", "label": label}
        for label, word in words.items()
        for number in range(20)
    ]
    rules = cs.Rules.learn(rows)
    rules.save(tmp_path / "rules.json")
    answers = cs.Rules.load(tmp_path / "rules.json").apply(["A late goal.", "Two banks merge."])
    assert [answer["label"] for answer in answers] == ["sport", "money"]
    assert "sport" in str(rules)
    assert "'money'" in rules.to_sql()
