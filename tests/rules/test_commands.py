"""`rules learn`, `apply` and `show` as users run them."""

import json
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
import pytest

from commonality_spark.cli import main
from commonality_spark.pipeline.rules import load_rules

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"
SPORTS = [
    *[("baseball", "Homeruns", 15), ("baseball", "homerun ball", 15), ("baseball", "ball", 15)],
    *[("soccer", "goalkeeper", 20), ("soccer", "goalkeeper ball", 20), ("soccer", "balls", 13)],
    ("cooking", "recipe", 90),
]


def sports_rows():
    return [
        {"id": f"{label} {text} {i}", "text": f"{text} today", "label": label}
        for label, text, count in SPORTS
        for i in range(count)
    ]


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="input.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return save


@pytest.fixture
def learnt(commonality, saved, tmp_path):
    out = tmp_path / "rules"
    result = commonality(
        "rules", "learn", saved(sports_rows()), "--out", out, "--learner", "published"
    )
    assert result.code == 0, result.err
    return out


@pytest.fixture
def applied(commonality, saved, tmp_path):
    def apply(rules, *texts):
        new = saved([{"id": i, "text": text} for i, text in enumerate(texts)], "new.jsonl")
        result = commonality("rules", "apply", rules, new, "--out", tmp_path / "out", "--overwrite")
        assert result.code == 0, result.err
        return pq.read_table(tmp_path / "out/assignments").sort_by("id").to_pylist()

    return apply


def test_the_tree_shows_parents_coverage_and_precision(commonality, learnt):
    assert commonality("rules", "show", learnt).out.splitlines() == [
        "[baseball or soccer]",
        "├─ r3: ball  covers 28, 100% right",
        "├─ baseball",
        "│  └─ r1: Homeruns  covers 30, 100% right",
        "└─ soccer",
        "   └─ r2: goalkeeper  covers 40, 100% right",
        "cooking",
        "└─ r4: (default)  covers 90, 100% right",
    ]


def test_each_prediction_names_its_rule_and_kind(learnt, applied):
    rows = applied(learnt, "A homerun ball", "Balls!", "recipe", "the")
    assert [(row["label"], row["parent"], row["kind"], row["rule"]) for row in rows] == [
        ("baseball", None, "leaf", "r1"),
        ("baseball", "baseball or soccer", "parent", "r3"),
        ("cooking", None, "default", "r4"),
        ("cooking", None, "default", "r4"),
    ]
    assert rows[1]["parent_labels"] == ["baseball", "soccer"]


def test_evaluate_scores_applied_rules(commonality, learnt, tmp_path):
    given, out = tmp_path / "input.jsonl", tmp_path / "out"
    commonality("rules", "apply", learnt, given, "--out", out, "--keep-columns", "label")
    scores = json.loads(commonality("evaluate", out, given, "--json").out)
    assert scores["accuracy"] == pytest.approx(175 / 188, abs=1e-3)
    assert scores["parent_accuracy"] == 1
    assert pq.read_table(out / "assignments")["input_label"].null_count == 0


def test_rules_depend_on_neither_row_order_nor_spark(commonality, saved, tmp_path, spark_context):
    rows = [json.loads(line) for line in NEWS.read_text().splitlines()]
    commonality("rules", "learn", saved(rows), "--out", tmp_path / "a")
    Random(0).shuffle(rows)
    parts = [str(saved(rows[i::3], f"{i}.jsonl")) for i in range(3)]
    assert main(["rules", "learn", *parts, "--out", str(tmp_path / "b")]) == 0
    assert (tmp_path / "a/rules.json").read_text() == (tmp_path / "b/rules.json").read_text()
    assert main(["rules", "apply", str(tmp_path / "b"), *parts, "--out", str(tmp_path / "c")]) == 0
    assert pq.read_table(tmp_path / "c/assignments").num_rows == len(rows)


def test_a_rule_written_by_hand_is_analysed_and_chooses_within_a_parent(learnt, applied):
    rules = json.loads((learnt / "rules.json").read_text())
    rules["rules"].insert(3, {"label": "soccer", "present": ["Penalties"], "absent": ["tax"]})
    (learnt / "rules.json").write_text(json.dumps(rules), encoding="utf-8-sig")
    rows = applied(learnt / "rules.json", "a penalty", "a penalty ball", "penalty on taxes")
    assert [(row["label"], row["rule"]) for row in rows] == [
        ("soccer", "#4"),
        ("soccer", "r3"),
        ("cooking", "r4"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"label": "soccer"', '"label": "socer"', "Did you mean 'soccer'"),
        ('"label": "soccer", ', "", 'rule number 2 (r2) has no "label"'),
        ('"present": ["ball"]', '"presnt": ["ball"]', "Did you mean 'present'"),
        ('"present": ["ball"]', '"present": "ball"', '"present" must be a list'),
        ('"present": ["ball"]', '"present": [3]', '"present" must be a list'),
        ('"present": ["ball"]', '"present": ["ball",]', "line"),
        ('"present": ["ball"]', '"present": ["the"]', "stop word"),
        ('"present": ["ball"]', '"present": ["foul ball"]', "several words"),
        ('"present": ["ball"]', '"present": ["ball"], "present": ["bat"]', "twice"),
        ('"present": ["ball"]', '"present": ["ball"], "absent": ["balls"]', "both present and"),
        ('"present": ["goalkeeper"]', '"present": []', "r3 can never fire"),
        ('"parent": "baseball or soccer"', '"parent": "sport"', '"parents" lacks'),
        ('"id": "r2"', '"id": "r1"', "two rules"),
        ('"language": "en"', '"language": "english"', "unknown language"),
        ('"format_version": 2', '"format_version": 3', "version 1 to 2"),
        ('"rules": [', '"level": "stories", "rules": [', "Did you mean 'story'"),
        ('"rules": [', '"held_out": {"1": {"members": 1}}, "rules": [', 'no "matched"'),
    ],
)
def test_a_mistake_in_a_rule_file_is_named(commonality, learnt, old, new, message):
    text = (learnt / "rules.json").read_text()
    (learnt / "rules.json").write_text(text.replace(old, new))
    result = commonality("rules", "show", learnt)
    assert result.code == 2
    assert "rules.json" in result.err
    assert message in result.err


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (lambda row: {"label": None}, [], "no labels"),
        (lambda row: {"label": "news"}, [], "Every label is 'news'"),
        (lambda row: {"label": row["id"]}, [], "No two articles share"),
        (lambda row: {"text": "the of"}, [], "No word"),
        (lambda row: {}, ["--learner", "repeated"], "--parent-column"),
        (lambda row: {"parent": row["text"]}, ["--learner", "repeated"], "two parents"),
        (lambda row: {}, ["--clusters", "1"], "--from-run"),
        (lambda row: {}, ["--stories", "1"], "--from-run"),
    ],
)
def test_input_that_cannot_be_learnt_is_refused(
    commonality, saved, tmp_path, change, flags, message
):
    given = saved([row | change(row) for row in sports_rows()])
    result = commonality("rules", "learn", given, "--out", tmp_path / "rules", *flags)
    assert (result.code, message in result.err) == (2, True), result.err
    assert not (tmp_path / "rules").exists()


@pytest.mark.parametrize("learner", ["auto", "flat", "published", "repeated"])
def test_a_tiny_class_is_named_and_the_rest_learnt(commonality, saved, applied, tmp_path, learner):
    rows = [row | {"parent": row["label"][-1] in "lr"} for row in sports_rows()]
    rows += [{"id": "x", "text": "checkmate", "label": "chess"}, {"id": "y", "text": "homerun"}]
    out = tmp_path / "rules"
    result = commonality("rules", "learn", saved(rows), "--out", out, "--learner", learner)
    assert "learn a rule for: chess (1)." in result.out
    assert "without a label, and so not learnt from: 1." in result.out
    labels = [row["label"] for row in applied(out, "homerun", "goalkeeper", "recipe")]
    assert labels == ["baseball", "soccer", "cooking"]


def test_past_the_limit_a_sample_is_learnt_and_all_are_counted(commonality, saved, tmp_path):
    rows = sports_rows() + [{"id": i, "text": "checkmate", "label": "chess"} for i in range(4)]
    flags = ["--out", tmp_path / "rules", "--set", "max_articles=100"]
    out = commonality("rules", "learn", saved(rows), *flags).out
    assert "Learnt from 100 of 192" in out
    assert "recipe  covers 90," in out
    assert "checkmate  covers 4," in out


def test_rules_from_a_run_stand_alone(commonality, applied, tmp_path):
    run, out = tmp_path / "run", tmp_path / "rules"
    commonality("cluster", NEWS, "--out", run)
    learn = ["rules", "learn", NEWS, "--from-run", run, "--out", out, "--clusters"]
    assert "has no event 999" in commonality(*learn, "999").err
    assert commonality(*learn, "1,2").code == 0
    rules = load_rules(out).rules
    one, two = (next(" ".join(r.words) for r in rules if r.label == c) for c in "12")
    rows = applied(out, one, two, f"{one} {two}", "Knitting for beginners")
    assert [sorted(row["labels"]) for row in rows] == [["1"], ["2"], ["1", "2"], []]
    assert [(row["cluster"], row["kind"]) for row in rows[::3]] == [(1, "leaf"), (None, "none")]


def test_rules_of_version_1_answer_as_they_did(applied):
    """The folder was written by the last release that wrote that version. Never remake it."""
    folder = Path(__file__).with_name("version_1")
    cases = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    rows = applied(folder, *(case["text"] for case in cases))
    found = {row["id"]: {key: row[key] for key in cases[0]["answer"]} for row in rows}
    assert found == {case["answer"]["id"]: case["answer"] for case in cases}


def test_the_us_is_not_the_pronoun(commonality, saved, applied, tmp_path):
    texts = {"america": "US", "other": "Rain"}
    rows = [
        {"id": f"{k}{i}", "text": f"{t} {k}{i}", "label": k}
        for k, t in texts.items()
        for i in range(20)
    ]
    commonality("rules", "learn", saved(rows), "--out", tmp_path / "rules")
    found = applied(tmp_path / "rules", "the US", "the U.S.", "Rain on us", "About Us")
    assert [row["label"] for row in found if row["kind"] == "leaf"] == [
        "america",
        "america",
        "other",
    ]
    assert found[3]["kind"] == "default"


def test_japanese_rules_are_of_nouns(commonality, saved, applied, tmp_path):
    pytest.importorskip("sudachipy")
    texts = {"災害": "激しく揺れる地震が起きた。", "料理": "おいしく煮る野菜を選んだ。"}
    rows = [{"id": f"{k}{i}", "text": t, "label": k} for k, t in texts.items() for i in range(20)]
    commonality("rules", "learn", saved(rows), "--out", tmp_path / "rules")
    assert set(json.loads((tmp_path / "rules/rules.json").read_text())["words"]) == {"地震", "野菜"}
    assert applied(tmp_path / "rules", "大きな地震だ")[0]["label"] == "災害"
