"""What the caller gives is neither ignored nor given back in another type."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import commonality_spark as cs


@pytest.mark.parametrize(
    ("call", "settings", "message"),
    [
        (cs.cluster, {"window": "14d", "as_of": "2024-03-20"}, "store.window .* store.as_of does"),
        (cs.cluster, {"paper": {"alpha": 9}}, 'without method="paper"'),
        (cs.cluster, {"method": "paper", "granularity": 0.5}, 'without method="auto"'),
        (cs.cluster, {"max_conditions": 2}, "outside Rules.learn"),
        (cs.cluster, {"encoding": "cp1252"}, "unless the data is a path"),
        (cs.Rules.learn, {"granularity": 0.5}, "in Rules.learn"),
    ],
)
def test_a_setting_that_does_nothing_is_refused(no_spark, call, settings, message):
    with pytest.raises(cs.InputError, match=message):
        call(["A text."], **settings)


def test_a_shared_file_may_hold_any_setting(no_spark, sample_rows, tmp_path):
    (tmp_path / "a.toml").write_text('[store]\nwindow = "1d"\n')
    assert len(cs.cluster(sample_rows[:9], config=tmp_path / "a.toml").assignments) == 9


def test_integer_ids_merge_with_the_callers(no_spark, sample_rows):
    frame = pd.DataFrame(sample_rows).assign(id=[*range(2**60, 2**60 + 97), 2**60 + 5])
    result = cs.cluster(pd.concat([frame, frame[:1]], ignore_index=True))
    assert result.assignments["id"].sort_values().tolist() == sorted(frame["id"])
    assert len(frame[:5].merge(result.assignments, on="id")) == 5
    others = [
        *result.assignments["duplicate_of"].dropna(),
        *result.memberships["id"],
        *result.clusters["representative_ids"].explode(),
        *(each["id"] for each in result.clusters["representatives"].explode()),
    ]
    assert set(others) <= set(frame["id"]) and result.rejects["id"].tolist() == [2**60]


@pytest.mark.slow
def test_integer_ids_of_a_spark_frame(spark, sample_rows):
    frame = spark.createDataFrame([row | {"id": n} for n, row in enumerate(sample_rows[:30])])
    assert sorted(row.id for row in cs.cluster(frame).assignments.collect()) == [*range(30)]


def test_nested_rows_and_headlines(no_spark, sample_rows):
    rows = sample_rows[:20]
    nested = [{"id": row["id"], "fields": {"headline": row["title"]}} for row in rows]
    assert cs.cluster(nested).assignments["title"].to_pylist() == [row["title"] for row in rows]
    with pytest.raises(cs.InputError, match="--text-column story"):
        cs.cluster(pd.DataFrame(rows).rename(columns={"text": "story"}))


@pytest.mark.parametrize("null", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, pa.scalar(None)])
def test_assign_takes_any_null(null, sample_rows, sample_run):
    model, text = cs.Model.load(sample_run()), sample_rows[0]["text"]
    given = [null, {"text": null}, {"text": text, "title": null, "date": null, "sentences": null}]
    assert model.assign(given) == model.assign([None, None, text])


def test_assign_takes_numpys_values(sample_rows, sample_run):
    model, row = cs.Model.load(sample_run()), sample_rows[0]
    given = {"text": np.array([row["text"]]), "date": np.datetime64(row["date"], "s")}
    assert model.assign([given]) == model.assign([{"text": row["text"], "date": row["date"]}])
