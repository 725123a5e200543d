"""After `forget`, no file of the store says what only the article said."""

import shutil

import pytest

from commonality_spark import Model
from tests.corrections.conftest import ROWS
from tests.corrections.decoding import files_with
from tests.sample import FORMAT_1, SAMPLE, clusters_of, digest, manifest_of, rows_of, write_rows
from tests.stretches.generated import check_tables, day

ID = "https://news.example/withdrawn-report"
(TEMPLATE,) = [row for row in ROWS if row["id"] == "e4-0"]
SECRET = TEMPLATE | {
    "id": ID,
    "url": ID,
    "title": "Quillfeather " + " ".join(reversed(TEMPLATE["title"].split())),
    "text": " ".join(
        f"{' '.join(row['title'].split()[::-1]).capitalize()} said Zanzibarous."
        for row in ROWS
        if row["label"] == "e4"
    ),
}
TRACES = ("withdrawn-report", "quillfeath", "zanzibar")


def forget(desk, *arguments):
    result = desk.commonality("forget", desk.store, *arguments)
    assert result.code == 0, result.err
    return result.out


@pytest.mark.slow
def test_it_leaves_every_file_and_does_not_return(empty_desk, short_stretches):
    desk = empty_desk
    short_stretches()
    older = SECRET | {"text": SECRET["text"] + " Retracted Obsolescine.", "date": day(7)}
    rows = [*ROWS, older, SECRET]
    desk.recluster([*ROWS, older])
    desk.edit("split", desk.event(ID), ID, "e4-1", "--name", "What Quillfeather did")
    desk.edit("move", ID, "--to", desk.event("e9-0"))
    source = write_rows(desk.store.parent / "in.jsonl", rows)
    source.write_text(source.read_text() + f'{{"id": "{ID}", "title": "{SECRET["title"]}", "te\n')
    command = "recluster", source, "--store", desk.store
    assert desk.commonality(*command).code == 0
    shutil.copytree(desk.run, desk.store / ".staging/9/killed")
    shutil.copytree(desk.run / "assignments", desk.store / "runs/5/assignments")
    holders = files_with(desk.store, *TRACES, "obsolescin")
    for name in ("rejects/", "corrections/", "corrected_articles/", "vocabulary", "report.html"):
        assert any(name in each for each in holders)
    others, before = {k: v for k, v in desk.places().items() if k != ID}, digest(desk.store)
    assert SECRET["title"] in forget(desk, ID, "--dry-run") and digest(desk.store) == before

    assert "in 4 runs" in forget(desk, ID)
    assert files_with(desk.store, *TRACES, "obsolescin") == []
    assert desk.places() == others
    for run in (desk.store / "runs").iterdir():
        check_tables(run)
        assert desk.commonality("explain", run, "e4-1").code == 0
    assert "any more" in forget(desk, ID)

    assert "Left out 1 forgotten article" in desk.commonality(*command).out
    assert files_with(desk.store, *TRACES) == []
    for changed in ({"id": "other"}, {"id": None}, {"id": None, "text": "Zanzibarous, reworded."}):
        desk.recluster([*ROWS, SECRET | changed], "--rebuild")
        assert files_with(desk.store, *TRACES) == []
    desk.edit("undo", 2)


def test_the_model_no_longer_knows_it(desk):
    desk.edit("move", "e4-0", "--out")
    assert Model.load(desk.store).assign([TEMPLATE])[0].cluster is None
    forget(desk, "e4-0")
    assert Model.load(desk.store).assign([TEMPLATE])[0].cluster == desk.event("e4-1")


def test_a_whole_event_goes_with_its_name_and_words(desk):
    own = [row for row in ROWS if row["label"] == "e4"]
    event, events = desk.event("e4-0"), {desk.event(row["id"]) for row in own} - {None}
    elsewhere = " ".join(f"{row['title']} {row['text']}" for row in ROWS if row not in own).lower()
    words = {word for row in own for word in row["title"].split() if word not in elsewhere}
    assert words and files_with(desk.store, desk.names()[event])
    forget(desk, *(row["id"] for row in own))
    assert files_with(desk.store, *words) == []
    check_tables(desk.run)
    assert "has no articles" in desk.commonality("edit", desk.store, "rename", event, "x").err
    source = write_rows(desk.store.parent / "in.jsonl", ROWS)
    assert desk.commonality("recluster", source, "--store", desk.store).code == 0
    assert {r["previous"] for r in rows_of(desk.run, "lineage") if not r["cluster"]} == events


def test_a_reprint_stays_and_is_named_until_it_is_forgotten_too(desk):
    reprint = SECRET | {"id": "reprint", "url": "https://other.example/1", "source": "Other"}
    desk.recluster(rows := [*ROWS, SECRET, reprint])
    assert "unless you name them too: reprint" in forget(desk, ID)
    assert files_with(desk.store, "withdrawn-report") == []
    check_tables(desk.run)
    desk.recluster(rows)
    assert "reprint" in clusters_of(desk.run)
    forget(desk, "reprint")
    assert files_with(desk.store, *TRACES) == []


def test_ids_that_are_row_numbers_forget_one_article(empty_desk):
    def numbered(rows):
        return [row | {"id": str(number)} for number, row in enumerate(rows)]

    desk, rows = empty_desk, [*ROWS[:60], SECRET | {"url": None}]
    for order in (rows, rows[::-1]):
        source = write_rows(desk.store.parent / "in.jsonl", numbered(order))
        assert desk.commonality("recluster", source, "--store", desk.store).code == 0
    assert "same articles: 60" in forget(desk, "0")
    source = write_rows(desk.store.parent / "in.jsonl", numbered([*rows[30:], *rows[:30]]))
    assert desk.commonality("recluster", source, "--store", desk.store).code == 0
    assert files_with(desk.store, *TRACES) == []
    assert [len(clusters_of(run)) for run in (desk.store / "runs").iterdir()] == [60] * 3


def test_the_name_of_an_event_whose_articles_are_in_no_kept_run(desk):
    name = desk.names()[desk.event("e4-0")]
    source = write_rows(desk.store.parent / "in.jsonl", [r for r in ROWS if r["label"] != "e4"])
    desk.commonality("recluster", source, "--store", desk.store, "--keep", 1)
    refused = desk.commonality("forget", desk.store, "e4-0")
    assert refused.code == 2 and "--name" in refused.err and files_with(desk.store, name)
    forget(desk, "--name", name)
    assert files_with(desk.store, name) == []


def test_one_run_of_a_store_is_refused(desk):
    result = desk.commonality("forget", desk.run, "e4-0")
    assert result.code == 2 and "the folder above runs/" in result.err


def quoted_article(run):
    """One whose headline is an event's name, with the longest word that only it has."""
    names = {row["name"] for row in rows_of(run, "clusters")}
    articles = rows_of(run, "assignments")
    titles = [row["title"] for row in articles]
    article = next(r for r in articles if r["title"] in names and titles.count(r["title"]) == 1)
    lines = SAMPLE.read_text(encoding="utf-8").lower().splitlines()
    (own,) = [line for line in lines if f'"{article["id"]}"' in line]
    others = " ".join(line for line in lines if line != own)
    words = [word for word in own.split() if word.isalpha() and word[:5] not in others]
    words = [word for word in words if files_with(run / "model", word)] or [article["title"]]
    return article["id"], article["title"], max(words, key=len)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_store_of_each_format(commonality, tmp_path, version):
    store = shutil.copytree(FORMAT_1.with_name(f"format_{version}"), tmp_path / "store")
    run = store / "runs/2"
    id, title, word = quoted_article(run)
    assert all(files_with(store, text) for text in (id, title, word))
    last = max(key for key, cluster in clusters_of(run).items() if cluster)
    explained = commonality("explain", store, last, "--json").out

    assert commonality("forget", store, id).code == 0
    assert files_with(store, id, title, word) == []
    assert manifest_of(run)["format_version"] == version
    assert manifest_of(run)["counts"]["accepted"] == len(clusters_of(run))
    now = commonality("explain", store, last, "--json").out
    assert [line for line in now.splitlines() if '"score"' in line] == [
        line for line in explained.splitlines() if '"score"' in line
    ]
    assert commonality("show", store).code == 0
    assert commonality("recluster", SAMPLE, "--store", store).code == 0
    assert files_with(store, id, title, word) == []


@pytest.mark.parametrize("command", [("cluster",), ("cluster", "--method", "paper"), ("train",)])
def test_a_single_run(commonality, tmp_path, command):
    run = tmp_path / "run"
    source = write_rows(tmp_path / "in.jsonl", [*ROWS[:60], SECRET])
    assert commonality(*command, source, "--out", run).code == 0
    (run / "mine.csv").write_text("id")
    assert files_with(run, *TRACES)
    assert "mine.csv" in commonality("forget", run, ID).out
    assert files_with(run, *TRACES) == []
    assert commonality("explain", run, "e4-1").code == 0


def test_an_article_that_only_a_correction_still_names(desk):
    desk.edit("move", "e4-0", "--out")
    source = write_rows(desk.store.parent / "in.jsonl", ROWS)
    window = "--window", "30d", "--as-of", day(60), "--keep", 1
    assert desk.commonality("recluster", source, "--store", desk.store, *window).code == 0
    assert files_with(desk.store, "e4-0") == ["runs/3/corrected_articles/part-00000.parquet"]
    forget(desk, "e4-0")
    desk.recluster()
    assert files_with(desk.store, "e4-0") == [] and "e4-1" in desk.places()


def test_the_output_of_assign_is_refused(desk, tmp_path):
    source = write_rows(tmp_path / "new.jsonl", ROWS[:3])
    assert desk.commonality("assign", desk.store, source, "--out", tmp_path / "out").code == 0
    result = desk.commonality("forget", tmp_path / "out", ROWS[0]["id"])
    assert result.code == 2 and "Delete it" in result.err


@pytest.mark.parametrize("whole_store", [True, False])
def test_assign_rejects_a_forgotten_article(empty_desk, tmp_path, whole_store):
    desk = empty_desk
    desk.recluster([*ROWS[:40], SECRET])
    forget(desk, ID)
    others = ROWS[:3] if whole_store else []
    source, out = write_rows(tmp_path / "new.jsonl", [SECRET, *others]), tmp_path / "out"
    result = desk.commonality(
        "assign", desk.store if whole_store else desk.run, source, "--out", out
    )
    assert result.code == 0 and "Left out 1 forgotten article" in result.out
    assert files_with(out, *TRACES) == []
    assert sorted(clusters_of(out)) == sorted(row["id"] for row in others)
    assert [row["reason"] for row in rows_of(out, "rejects")] == ["forgotten"]
    counts = manifest_of(out)["counts"]
    assert (counts["read"], counts["rejected"]) == (len(others) + 1, 1)
