"""`assign`, by the command and by the loaded model."""

import json
from datetime import date

import pyarrow.parquet as pq
import pytest

from commonality_spark import InputError, Model
from commonality_spark.cli import main
from commonality_spark.core.limits import MOST_TERMS_A_SENTENCE
from commonality_spark.model.explanation import explain
from commonality_spark.store.reading import open_run
from tests.sample import rows_of


@pytest.mark.parametrize("method", ["auto", "paper", "linear"])
def test_a_runs_own_articles_go_where_they_were(sample_run, sample_rows, by_id, method):
    run = by_id(sample_run(method))
    assert len({row["cluster"] for row in run.values()}) > 3
    names = {row["story"]: row["name"] for row in rows_of(sample_run(method), "stories")}
    assigned = Model.load(sample_run(method)).assign(sample_rows)
    for row, again in zip(sample_rows, assigned, strict=True):
        assert (again.cluster, again.story) == (run[row["id"]]["cluster"], run[row["id"]]["story"])
        assert again.story_name == names.get(again.story)
        if run[row["id"]]["duplicate_of"] is None:
            assert again.score == run[row["id"]]["score"]


def test_unseen_articles_join_their_story_or_are_new(
    commonality, sample_rows, jsonl, by_id, tmp_path
):
    labels = [row["label"] for row in sample_rows]
    known, unknown = sorted(set(labels), key=lambda label: (-labels.count(label), label))[:2]
    of_known = [row for row in sample_rows if row["label"] == known]
    unseen = of_known[::5] + [row for row in sample_rows if row["label"] == unknown]
    seen = [row for row in sample_rows if row not in unseen]
    assert commonality("cluster", jsonl(seen), "--out", tmp_path / "run").code == 0
    new = jsonl(
        [*unseen, {"id": "empty", "text": ""}, {"id": "odd", "text": "Zzyzx."}], "new.jsonl"
    )

    result = commonality("assign", tmp_path / "run", new, "--out", tmp_path / "out")

    assert result.code == 0, result.err
    placed = by_id(tmp_path / "out")
    home = by_id(tmp_path / "run")[of_known[1]["id"]]["story"]
    assert {placed[row["id"]]["story"] for row in of_known[::5]} == {home}
    strangers = [placed[row["id"]]["reason"] for row in unseen if row["label"] == unknown]
    assert strangers.count("new") > len(strangers) / 2
    assert (placed["empty"]["reason"], placed["odd"]["reason"]) == ("no_text", "no_terms")
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    new_ones = sum(row["reason"] == "new" for row in placed.values())
    assert manifest["reasons"] == {"no_text": 1, "no_terms": 1, "new": new_ones}
    assert f"{new_ones} new" in result.out
    assert manifest["counts"]["in_story"] == sum(bool(row["story"]) for row in placed.values())


@pytest.mark.slow
def test_the_spark_path_agrees_with_the_loaded_model(
    spark_context, sample_run, sample_rows, jsonl, by_id, tmp_path
):
    rows = [row | {"text": row["text"][: len(row["text"]) // 2]} for row in sample_rows]
    out = tmp_path / "out"
    assert main(["assign", str(sample_run()), str(jsonl(rows)), "--out", str(out)]) == 0
    on_spark = by_id(out)
    for row, local in zip(rows, Model.load(sample_run()).assign(rows), strict=True):
        there = on_spark[row["id"]]
        assert (there["cluster"], there["score"]) == (local.cluster, local.score)
        assert (there["reason"], there["story"]) == (local.reason, local.story)
    best = [row for row in pq.read_table(out / "memberships").to_pylist() if row["rank"] == 1]
    placed = {id: row["cluster"] for id, row in on_spark.items() if row["cluster"]}
    assert placed and {row["id"]: row["cluster"] for row in best} == placed


def test_nearest_is_the_cluster_that_an_unplaced_articles_score_refers_to(sample_run, by_id):
    rows, run = by_id(sample_run()).values(), open_run(sample_run())
    assert any(row["nearest"] for row in rows)
    for row in rows:
        match = None if row["cluster"] else explain(run, row["id"]).match
        assert row["nearest"] == (match and match.cluster)


def test_a_result_does_not_depend_on_the_batch(sample_run, sample_rows):
    model = Model.load(sample_run())
    rows = [row | {"date": date.fromisoformat(row["date"][:10])} for row in sample_rows[:12]]
    assert [model.assign([row])[0] for row in rows] == model.assign(iter(sample_rows[:12]))
    assert model.assign([]) == []
    assert [each.reason for each in model.assign([None, "", float("nan")])] == ["no_text"] * 3


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("One text.", "not one str"),
        ({"text": "One row."}, "not one dict"),
        (["Fine.", 7], "Text 1 cannot be read"),
        ([{"words": "Elsewhere."}], 'Row 0 has no "text"; it has: words'),
    ],
)
def test_mistaken_texts_are_refused(sample_run, texts, message):
    with pytest.raises(InputError, match=message):
        Model.load(sample_run()).assign(texts)


def test_a_paper_model_refuses_a_huge_sentence(commonality, jsonl, tmp_path):
    words = [f"w{number}" for number in range(MOST_TERMS_A_SENTENCE + 1)]
    rows = [{"sentences": [[word] for word in words]}]
    arguments = ["--out", tmp_path / "run", "--method", "paper", "--set", "min_df=1"]
    assert commonality("cluster", jsonl(rows), *arguments).code == 0
    with pytest.raises(InputError, match='"long" has a sentence of over'):
        Model.load(tmp_path / "run").assign([{"id": "long", "sentences": [words]}])


def test_assign_never_replaces_a_run(commonality, sample_run, sample_rows, jsonl):
    run = sample_run()
    result = commonality("assign", run, jsonl(sample_rows), "--out", run, "--overwrite")
    assert result.code == 2
    assert (run / "model").exists()
