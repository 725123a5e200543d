"""`train`, and then `assign` and `evaluate`."""

import json

import numpy as np
import pytest

from benchmarks.corpora import article_table, index_table
from commonality_spark import Model
from commonality_spark.clustering.supervised import train_auto
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.settings.paper import PaperSettings
from tests.paper import dense
from tests.paper.generated import event_articles, rows_of


def test_labels_of_unseen_articles(commonality, sample_rows, jsonl, by_id, tmp_path):
    events = [row for row in sample_rows if not row["label"].startswith("one-off")]
    events.sort(key=lambda row: row["label"])
    unlabelled = {"id": "x", "text": "An article that nobody labelled."}
    seen, unseen = jsonl([*events[::2], unlabelled]), jsonl(events[1::2], "unseen.jsonl")

    trained = commonality("train", seen, "--out", tmp_path / "run")
    assigned = commonality("assign", tmp_path / "run", unseen, "--out", tmp_path / "out")
    scored = commonality("evaluate", tmp_path / "out", unseen, "--json")

    assert (trained.code, assigned.code, scored.code) == (0, 0, 0)
    assert "without a label, and so in no profile: 1." in trained.out
    given = [by_id(tmp_path / "out")[row["id"]]["label"] for row in events[1::2]]
    right = np.mean([label == row["label"] for label, row in zip(given, events[1::2], strict=True)])
    assert right >= 0.95
    assert json.loads(scored.out)["accuracy"] == pytest.approx(right, abs=1e-4)
    assert [each.label for each in Model.load(tmp_path / "run").assign(events[1::2])] == given


def test_one_short_example_a_label_is_enough(commonality, jsonl, tmp_path):
    examples = {"sport": "Late goal wins the cup", "money": "Bank raises rates", "blank": ""}
    rows = [{"label": label, "text": text} for label, text in examples.items()]
    result = commonality("train", jsonl(rows), "--out", tmp_path / "run")
    assert "will never be given: blank." in result.out
    answers = Model.load(tmp_path / "run").assign(["Rates fall", "A goal at last"])
    assert [each.label for each in answers] == ["money", "sport"]


def test_the_papers_training_equals_the_reference(commonality, jsonl, by_id, tmp_path):
    articles = event_articles(3)
    labels = np.arange(len(articles)) % 4  # 3 is no label
    rows = [
        row | {"label": "abc"[label] if label < 3 else None}
        for row, label in zip(rows_of(articles), labels, strict=True)
    ]
    arguments = ["--method", "paper", "--set", "min_df=3", "--set", "alpha=1.4"]
    assert commonality("train", jsonl(rows), "--out", tmp_path / "run", *arguments).code == 0

    corpus = dense.Corpus(articles, PaperSettings(min_df=3, alpha=1.4))
    profiles = [corpus.profile(np.flatnonzero(labels == label)) for label in range(3)]
    scores = np.array([corpus.similarities(profile) for profile in profiles])
    found = [by_id(tmp_path / "run")[row["id"]] for row in rows[::4]]
    expected = [[*"abc", None][label] for label in dense.exclusive(scores)[::4]]
    assert [row["label"] for row in found] == expected
    np.testing.assert_allclose([row["score"] for row in found], scores.max(axis=0)[::4], atol=1e-8)


def profiles_on(engine, blocks):
    table = article_table(rows_of(event_articles(5)))
    labels = np.arange(len(table), dtype=np.int32) % 4 - 1
    return train_auto(engine, index_table(engine, table, blocks), labels).profiles.columns()


def test_unlabelled_articles_change_no_score(commonality, sample_rows, jsonl, by_id, tmp_path):
    labelled = sample_rows[:40]
    mixed = labelled + [row | {"label": None} for row in sample_rows[40:]]
    for name, rows in {"alone": labelled, "mixed": mixed}.items():
        assert commonality("train", jsonl(rows), "--out", tmp_path / name).code == 0
    alone, beside = by_id(tmp_path / "alone"), by_id(tmp_path / "mixed")
    assert {id: beside[id]["score"] for id in alone} == pytest.approx(
        {id: row["score"] for id, row in alone.items()}, rel=1e-4
    )


def test_training_does_not_depend_on_the_partitioning():
    for blocks in (4, 5):  # with 4, one block has no label at all
        found = profiles_on(InlineEngine(3), blocks)
        np.testing.assert_equal(found, profiles_on(InlineEngine(1), 1))


@pytest.mark.slow
def test_training_on_spark(engine):
    np.testing.assert_equal(profiles_on(engine, 3), profiles_on(InlineEngine(1), 1))


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([None, None], [], "no labels to train on"),
        (["a", "a"], [], "Every label is 'a'"),
        (["a", "b"], ["--method", "paper"], "No label has a profile"),
    ],
)
def test_what_cannot_be_trained_is_refused(commonality, jsonl, tmp_path, labels, options, message):
    rows = [{"text": f"Text number {n}.", "label": label} for n, label in enumerate(labels)]
    result = commonality("train", jsonl(rows), "--out", tmp_path / "run", *options)
    assert result.code == 2
    assert message in result.err
    assert not (tmp_path / "run").exists()
