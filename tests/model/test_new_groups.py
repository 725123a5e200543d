"""`assign` groups the articles that fit no saved cluster."""

import json

import pytest

from commonality_spark import Model
from commonality_spark.ingest.reading import read_archive
from commonality_spark.pipeline import assign
from commonality_spark.settings.load import Settings
from tests.sample import FORMAT_1, SAMPLE, clusters_of, groups_of, manifest_of, rows_of

REPORTS = {
    "volcano-1": (
        "Mount Kessara erupts, ash grounds flights",
        "Mount Kessara erupted on Tuesday and sent ash nine kilometres high. Lava ran down the "
        "volcano towards Port Ellim, whose airport grounded all flights.",
    ),
    "volcano-2": (
        "Ash from Kessara volcano shuts Port Ellim airport",
        "Flights were grounded at Port Ellim after Mount Kessara erupted. Geologists said that "
        "the volcano could throw out ash and lava for weeks.",
    ),
    "volcano-3": (
        "Villagers flee lava as Mount Kessara erupts",
        "Thousands fled the slopes of the Kessara volcano as it erupted. Ash fell on Port Ellim, "
        "and lava cut the coastal road.",
    ),
    "violin-1": (
        "Stolen Guarneri violin found in Brindle pawnshop",
        "A Guarneri violin that was stolen from the soloist Ana Torvik has been found in a "
        "pawnshop in Brindle. Detectives said the violin was undamaged.",
    ),
    "violin-2": (
        "Soloist Torvik gets her stolen Guarneri violin back",
        "Ana Torvik wept as detectives returned her Guarneri violin. The stolen instrument was "
        "found at a Brindle pawnshop, whose owner had paid very little.",
    ),
    "alone": (
        "Beekeepers report a record honey harvest",
        "Warm weather and clover gave the valley's hives more honey than in any year before.",
    ),
}
BREAKING = [
    {"id": id, "title": title, "text": text, "date": "2024-04-27"}
    for id, (title, text) in REPORTS.items()
]
EXPECTED = {id: {"vol": "new-1", "vio": "new-2"}.get(id[:3]) for id in REPORTS}


def test_the_command_names_each_breaking_event(commonality, sample_run, jsonl, tmp_path):
    out, summary = tmp_path / "out", tmp_path / "summary.json"
    options = ["--out", out, "--summary-json", summary]
    printed = commonality("assign", sample_run(), jsonl(BREAKING), *options).out
    assert clusters_of(out, "new_group") == EXPECTED
    assert set(clusters_of(out).values()) == {None}
    volcano, violin = rows_of(out, "new_groups")
    assert (volcano["new_group"], volcano["size"], violin["size"]) == ("new-1", 3, 2)
    assert "Kessara" in volcano["name"] and "violin" in violin["name"]
    assert f"5 form 2 provisional groups:\n    new-1  {volcano['name']} (3 articles)\n" in printed
    assert json.loads(summary.read_text())["largest_new_groups"][1]["name"] == violin["name"]


def test_the_model_gives_the_same_without_spark_but_only_if_asked(sample_run):
    model = Model.load(sample_run())
    answers = model.assign(BREAKING, group=True)
    assert [each.new_group for each in answers] == list(EXPECTED.values())
    assert "Kessara" in answers[0].new_group_name
    assert {each.new_group for each in model.assign(BREAKING)} == {None}


@pytest.mark.parametrize("run", ["paper", "format 1"])
def test_other_models_group_too(sample_run, run):
    model = Model.load(sample_run(run) if run == "paper" else FORMAT_1)
    answers = model.assign(BREAKING[3:], group=True)
    assert [each.new_group for each in answers] == ["new-1", "new-1", None]


@pytest.mark.parametrize(
    "ids, expected",
    [
        ([], []),
        (["volcano-1"], [None]),
        (["volcano-1", "volcano-2"], ["new-1", "new-1"]),
        (["volcano-1", "violin-1"], [None, None]),
        (["volcano-1", "alone", "volcano-1"], ["new-1", None, "new-1"]),
    ],
)
def test_a_handful_of_texts(sample_run, ids, expected):
    texts = [BREAKING[list(REPORTS).index(id)] for id in ids]
    answers = Model.load(sample_run()).assign(texts, group=True)
    assert [each.new_group for each in answers] == expected


def test_the_runs_own_articles_form_none(commonality, sample_run, tmp_path):
    assert "provisional" not in commonality("assign", sample_run(), SAMPLE, "--out", tmp_path).out
    assert manifest_of(tmp_path)["reasons"]["new"] > 1
    assert rows_of(tmp_path, "new_groups") == []


def test_a_second_report_joins_the_runs_one_off(commonality, sample_rows, jsonl, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out"
    commonality("cluster", jsonl([*sample_rows, BREAKING[0]], "before.jsonl"), "--out", run)
    commonality("assign", run, jsonl([*sample_rows, *BREAKING[:2]]), "--out", out)
    assert groups_of(out, "new_group") == {frozenset(["volcano-1", "volcano-2"])}


@pytest.mark.slow
def test_many_articles_are_grouped_on_spark_alike(engine, sample_run, jsonl, tmp_path, monkeypatch):
    monkeypatch.setattr(assign, "MOST_GROUPED_HERE", 0)
    # The sample's file makes blocks that have no new article.
    archive = read_archive(engine, [str(jsonl(BREAKING)), str(SAMPLE)], Settings().input)
    out = tmp_path / "out"
    assign.assign_archive(engine, archive, Model.load(sample_run()), Settings(), str(out))
    assert {id: group for id, group in clusters_of(out, "new_group").items() if group} == {
        id: group for id, group in EXPECTED.items() if group
    }
