"""`explain`."""

import json
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from commonality_spark.model import explanation
from commonality_spark.model.explanation import Match, explain
from commonality_spark.settings.paper import PaperSettings
from commonality_spark.store.reading import open_run
from tests.paper import dense
from tests.paper.generated import event_articles, rows_of
from tests.sample import reprint_of


@pytest.mark.parametrize("method", ["auto", "paper", "linear"])
def test_shares_add_up_to_the_recorded_score(sample_run, by_id, method):
    run, rows = open_run(sample_run(method)), list(by_id(sample_run(method)).values())
    for row in rows[::7] + [row for row in rows if row["duplicate_of"] or row["reason"]][:8]:
        found = explain(run, row["id"])
        if found.match is None:
            assert (row["score"], found.runner_up) == (0, None)
            continue
        assert sum(each.share for each in found.match.shares) == pytest.approx(row["score"])
        assert row["cluster"] in (None, found.match.cluster)
        if found.runner_up:
            assert found.runner_up.cluster != found.match.cluster
            total = sum(each.share for each in found.runner_up.shares)
            assert total == pytest.approx(found.runner_up.score)


def test_shares_and_the_runner_up_equal_the_reference(commonality, jsonl, tmp_path):
    articles = event_articles(2)
    rows = [row | {"label": "abc"[n % 3]} for n, row in enumerate(rows_of(articles))]
    arguments = ["--out", tmp_path / "run", "--method", "paper", "--set", "min_df=3"]
    assert commonality("train", jsonl(rows[::-1]), *arguments).code == 0
    corpus = dense.Corpus(articles, PaperSettings(min_df=3))
    profiles = [corpus.profile(range(label, len(rows), 3)) for label in range(3)]
    scores = np.array([corpus.similarities(profile) for profile in profiles])
    article = np.sort(scores, axis=0)[1].argmax()

    printed = json.loads(commonality("explain", tmp_path / "run", f"{article:04}", "--json").out)

    for key, label in zip(["match", "runner_up"], np.argsort(-scores[:, article]), strict=False):
        assert printed[key]["name"] == "abc"[label]
        products = profiles[label] * corpus.S[article] / np.linalg.norm(profiles[label])
        expected = {}
        for m, n in np.argwhere(products):
            words = frozenset([corpus.terms[m], corpus.terms[n]])
            expected[words] = expected.get(words, 0) + products[m, n] / corpus.norms[article]
        shares = {frozenset(each["words"]): each["share"] for each in printed[key]["shares"]}
        assert shares == pytest.approx(expected)


def test_the_story_is_explained_too(sample_run, by_id):
    run = open_run(sample_run())
    for row in [row for row in by_id(sample_run()).values() if row["story"]][::7]:
        found = explain(run, row["id"])
        assert found.story == found.story_match.cluster == row["story"]
        total = sum(each.share for each in found.story_match.shares)
        assert total == pytest.approx(found.story_match.score) and total > 0
        assert found.story_runner_up is None or found.story_runner_up.cluster != row["story"]


def test_a_runner_up_is_of_the_articles_time(commonality, sample_rows, jsonl, by_id, tmp_path):
    def next_year(row):
        day = date.fromisoformat(row["date"][:10]) + timedelta(365)
        return row | {"date": day.isoformat()}

    rows = [next_year(row) if n % 2 else row for n, row in enumerate(sample_rows)]
    assert commonality("cluster", jsonl(rows), "--out", tmp_path / "run").code == 0
    run, placed = open_run(tmp_path / "run"), by_id(tmp_path / "run")
    placed = {id: row for id, row in placed.items() if not row["duplicate_of"]}
    years = {row["cluster"]: row["date"].year for row in placed.values()}

    found = {id: explain(run, id) for id in list(placed)[::3]}

    offered = [
        (years[match.cluster], placed[id]["date"].year)
        for id, each in found.items()
        for match in (each.match, each.runner_up)
        if match
    ]
    assert offered and all(its == own for its, own in offered)


@pytest.mark.parametrize(
    ("cluster", "score", "rival", "said"),
    [
        (1, 0.05, 0.01, ["It stays although"]),
        (1, 0.2, 0.3, ["also weighed neighbours"]),
        (None, 0.2, 0.01, ["It stays out although"]),
        (1, 0.2, 0.01, []),
    ],
)
def test_it_says_where_the_scores_did_not_decide(
    commonality, sample_run, monkeypatch, cluster, score, rival, said
):
    found = replace(
        explain(open_run(sample_run()), "news-001"),
        cluster=cluster,
        match=Match(1, "Own", score, 0.1, []),
        runner_up=Match(2, "Other", rival, 0.1, []),
        story_match=None,
    )
    monkeypatch.setattr(explanation, "explain", lambda *_: found)
    out = commonality("explain", sample_run(), "news-001").out
    notes = ["It stays although", "also weighed neighbours", "It stays out although"]
    assert [note for note in notes if note in out] == said


def test_what_a_reader_sees(commonality, sample_rows, jsonl, by_id, tmp_path):
    run = tmp_path / "run"
    commonality("cluster", jsonl([*sample_rows, reprint_of(sample_rows[7])]), "--out", run)
    copy = next(row for row in by_id(run).values() if row["duplicate_of"])
    out = commonality("explain", run, copy["id"], "--top", 3).out
    assert f"\nCluster {copy['cluster']}: " in out and f"\nStory {copy['story']}: " in out
    assert out.startswith(f"{copy['id']}: {copy['title']}\nIt is a copy of {copy['duplicate_of']}")
    table = out.split("term or pair\n")[1].splitlines()[:4]
    assert table[3].endswith(" more")
    assert sum(float(line.split()[0]) for line in table) == pytest.approx(copy["score"], abs=3e-4)


def test_an_article_without_text(commonality, jsonl, tmp_path):
    rows = [{"id": "a", "text": ""}, {"id": "b", "title": "Red \x1b[31m", "text": "Alone."}]
    assert commonality("cluster", jsonl(rows), "--out", tmp_path / "run").code == 0
    assert "it has no text" in commonality("explain", tmp_path / "run", "a").out
    other = commonality("explain", tmp_path / "run", "b")
    assert other.code == 0
    assert "\x1b" not in other.out


def test_an_unknown_id_is_refused(commonality, sample_run):
    result = commonality("explain", sample_run(), "nobody")
    assert result.code == 2
    assert 'has no article "nobody"' in result.err
