import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from sklearn import metrics

SAMPLE = Path(__file__).parents[2] / "examples" / "news.jsonl"
NEWS = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
TRUTH = {row["id"]: row["label"] for row in NEWS}


@pytest.fixture
def written(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / name

    return write


def test_a_run_is_scored_on_the_labelled_articles_that_it_has(commonality, written, tmp_path):
    run = tmp_path / "run"
    commonality("cluster", written("in.jsonl", NEWS[5:]), "--out", run, "--keep-columns", "label")
    labels = {row["id"]: row["source"] for row in NEWS[:-10]}
    truth = written("truth.jsonl", [row | {"label": labels.get(row["id"])} for row in NEWS[::-1]])

    scores = json.loads(commonality("evaluate", run, truth, "--json").out)

    rows = [row for row in pq.read_table(run / "assignments").to_pylist() if row["id"] in labels]
    expected = metrics.adjusted_rand_score(
        [labels[row["id"]] for row in rows], [str(row["cluster"] or row["id"]) for row in rows]
    )
    assert scores["ari"] == pytest.approx(expected)
    assert (scores["articles"], scores["without_label"], scores["not_in_result"]) == (83, 10, 5)
    assert f"{scores['bcubed_f1']:.4f}" in commonality("evaluate", run, truth).out

    for rows, message in [
        ([row | {"label": None} for row in NEWS], "--label-column"),
        ([row | {"id": "other-" + row["id"]} for row in NEWS], "--id-column"),
    ]:
        result = commonality("evaluate", run, written("wrong.jsonl", rows))
        assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    ("learn", "apply"), [(["train"], ["assign"]), (["rules", "learn"], ["rules", "apply"])]
)
def test_predicted_labels_are_scored_as_labels(commonality, written, tmp_path, learn, apply):
    events = [row for row in NEWS if not row["label"].startswith("one-off")]
    assert commonality(*learn, written("in.jsonl", events), "--out", tmp_path / "model").code == 0
    assert commonality(*apply, tmp_path / "model", SAMPLE, "--out", tmp_path / "out").code == 0

    scores = json.loads(commonality("evaluate", tmp_path / "out", SAMPLE, "--json").out)

    rows = pq.read_table(tmp_path / "out" / "assignments").to_pylist()
    right = sum(row["label"] == TRUTH[row["id"]] for row in rows)
    assert 0.5 < scores["accuracy"] == right / len(NEWS) and "bcubed_f1" not in scores
    assert (scores["parent_share"] is None) == (learn == ["train"])


def test_rules_from_a_run_are_scored_as_clusters(commonality, tmp_path):
    run, rules, out = (tmp_path / name for name in ("run", "rules", "out"))
    assert commonality("cluster", SAMPLE, "--out", run).code == 0
    learn = ["rules", "learn", SAMPLE, "--from-run", run, "--level", "event"]
    assert commonality(*learn, "--out", rules).code == 0
    assert commonality("rules", "apply", rules, SAMPLE, "--out", out).code == 0

    scores = json.loads(commonality("evaluate", out, SAMPLE, "--json").out)

    found = pq.read_table(out / "assignments")["cluster"].drop_null().unique()
    assert scores["clusters"] == len(found) > 0
    refused = commonality("evaluate", out, SAMPLE, "--level", "story")
    assert (refused.code, "no stories" in refused.err) == (2, True)


def test_searches_for_stories_are_scored_as_stories(commonality, tmp_path):
    run, rules, out = (tmp_path / name for name in ("run", "rules", "out"))
    commonality("cluster", SAMPLE, "--out", run)
    commonality("rules", "learn", SAMPLE, "--from-run", run, "--out", rules)
    commonality("rules", "apply", rules, SAMPLE, "--out", out)

    scores = json.loads(commonality("evaluate", out, SAMPLE, "--level", "story", "--json").out)

    found = pq.read_table(out / "assignments")["story"].drop_null().unique()
    assert scores["clusters"] == len(found) > 0
    refused = commonality("evaluate", out, SAMPLE)
    assert (refused.code, "Add --level story" in refused.err) == (2, True)


def test_stories_are_scored_against_the_parent_or_else_the_label(commonality, written, tmp_path):
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    rows = pq.read_table(tmp_path / "run" / "assignments").to_pylist()
    expected = metrics.adjusted_rand_score(
        [TRUTH[row["id"]] for row in rows], [str(row["story"] or row["id"]) for row in rows]
    )
    nested = [
        row
        if row["label"].startswith("one-off")
        else row | {"label": row["id"], "parent": row["label"]}
        for row in NEWS
    ]
    for truth in (SAMPLE, written("nested.jsonl", nested)):
        out = commonality("evaluate", tmp_path / "run", truth, "--level", "story", "--json").out
        assert json.loads(out)["ari"] == pytest.approx(expected) and expected > 0.9
