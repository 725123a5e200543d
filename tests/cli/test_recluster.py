import json
import random
import shutil
from collections import Counter

import pytest

from commonality_spark.cli import main
from commonality_spark.engine import session
from commonality_spark.pipeline import versions
from tests.sample import (
    SAMPLE,
    clusters_of,
    digest,
    groups_of,
    largest_event,
    manifest_of,
    rows_of,
    sample_rows,
    write_rows,
)

ROWS = sample_rows()
EVENT = [row for row in ROWS if row["label"] == largest_event()]
OTHERS = [row for row in ROWS if row not in EVENT]
LAST_DAY = max(row["date"] for row in ROWS)[:10]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def recluster(commonality, store, tmp_path):
    def run(rows, *options):
        source = write_rows(tmp_path / "in.jsonl", rows)
        return commonality("recluster", source, "--store", store, *options)

    return run


def latest(store):
    return store / "runs" / (store / "LATEST").read_text().strip()


def main_id(store, rows):
    clusters = clusters_of(latest(store))
    found = Counter(clusters.get(row["id"]) for row in rows)
    del found[None]
    return found.most_common(1)[0][0]


def runs_in(store):
    return sorted(int(path.name) for path in (store / "runs").iterdir())


def test_the_clusters_are_those_of_a_run_from_nothing(commonality, recluster, store, tmp_path):
    recluster(OTHERS)
    first = digest(latest(store))
    known = {row["cluster"] for row in rows_of(latest(store), "clusters")}
    result = recluster(ROWS)
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    assert groups_of(latest(store)) == groups_of(tmp_path / "run")
    assert digest(store / "runs" / "1") == first
    assert main_id(store, EVENT) == max(known) + 1
    names = {row["cluster"]: row["name"] for row in rows_of(latest(store), "clusters")}
    assert f"New events:\n{max(known) + 1:>9}  {names[max(known) + 1]}" in result.out
    assert f"{len(EVENT)} articles added, 0 gone" in result.out


def test_the_saved_model_gives_the_carried_ids(commonality, recluster, store, tmp_path):
    recluster(OTHERS)
    recluster(ROWS)
    assert commonality("assign", store, SAMPLE, "--out", tmp_path / "again").code == 0
    assigned = clusters_of(tmp_path / "again")
    assert Counter(assigned[row["id"]] for row in EVENT).most_common(1)[0][0] == main_id(
        store, EVENT
    )


def test_an_event_that_pauses_regains_its_id_after_pruning(recluster, store):
    recluster(OTHERS + EVENT[::2])
    event = main_id(store, EVENT)
    recluster(OTHERS, "--keep", 1)
    ended = [row["previous"] for row in rows_of(latest(store), "lineage") if not row["cluster"]]
    assert event in ended
    recluster(OTHERS + EVENT[1::2], "--keep", 1)
    assert (runs_in(store), main_id(store, EVENT)) == ([3], event)
    (row,) = (row for row in rows_of(latest(store), "lineage") if row["cluster"] == event)
    assert (row["relation"], row["shared"], row["returned"]) == ("continued", 0, True)


def test_removing_a_bad_run_does_not_free_its_ids(recluster, store):
    recluster(OTHERS)
    recluster(ROWS)
    used = max(row["cluster"] for row in rows_of(latest(store), "clusters"))
    shutil.rmtree(latest(store))
    recluster(ROWS)
    assert main_id(store, EVENT) == used + 1
    assert recluster(OTHERS).code == 0


@pytest.mark.slow
def test_a_store_on_a_hadoop_file_system(recluster, spark_context, store, tmp_path):
    link = "fs.viewfs.mounttable.stores.link./data"
    spark_context._jsc.hadoopConfiguration().set(link, tmp_path.as_uri())
    root = "viewfs://stores/data"
    options = ["--store", f"{root}/far", "--keep", "1", "--summary-json", f"{root}/s.json"]
    for rows in (OTHERS, ROWS):
        recluster(rows)
        assert main(["recluster", f"{root}/in.jsonl", *options]) == 0
    assert runs_in(tmp_path / "far") == [2]
    assert clusters_of(latest(tmp_path / "far")) == clusters_of(latest(store))
    summary = json.loads((tmp_path / "s.json").read_text())
    assert summary["changes"] == manifest_of(latest(store))["changes"]


def test_an_event_outlives_all_its_first_articles_in_a_window(recluster, store):
    early = [row | {"date": "2024-01-05"} for row in EVENT[::2]]
    late = [row | {"date": "2024-02-20"} for row in EVENT[1::2]]
    rows = early + late + [row | {"date": None} for row in OTHERS]
    recluster(rows, "--window", "30d", "--as-of", "2024-01-31")
    event = main_id(store, early)
    recluster(rows, "--window", "30d", "--as-of", "2024-02-29")
    assert not set(clusters_of(latest(store))) & {row["id"] for row in early}
    assert main_id(store, late) == event


def test_an_edited_article_moves_and_the_events_stay(recluster, store):
    recluster(ROWS)
    before = clusters_of(latest(store))
    moved = next(row for row in OTHERS if before[row["id"]])
    text = {"title": EVENT[0]["title"], "text": EVENT[0]["text"], "date": EVENT[0]["date"]}
    recluster([row | text if row is moved else row for row in ROWS])
    after = clusters_of(latest(store))
    assert after[moved["id"]] == before[EVENT[0]["id"]] != before[moved["id"]]
    assert sum(after[id] == before[id] for id in before) >= len(before) - 3


def test_ids_survive_new_settings_and_new_article_ids(recluster, store):
    recluster(OTHERS)
    recluster(ROWS)
    event = main_id(store, EVENT)
    recluster(ROWS, "--language", "de")
    assert (runs_in(store), main_id(store, EVENT)) == ([1, 2, 3], event)
    renamed = [row | {"id": f"new-{row['id']}"} for row in EVENT]
    recluster(OTHERS + renamed, "--language", "de")
    assert main_id(store, renamed) == event


def test_a_window_holds_both_its_ends_and_the_undated(recluster, store):
    days = ["2024-03-03", "2024-03-04", "2024-03-10", "2024-03-11", None]
    rows = [row | {"date": day} for row, day in zip(EVENT, days, strict=False)]
    recluster(rows, "--window", "1w", "--as-of", "2024-03-10")
    assert set(clusters_of(latest(store))) == {rows[kept]["id"] for kept in (1, 2, 4)}


def test_a_window_does_not_open_older_partitions(commonality, store, tmp_path):
    write_rows(tmp_path / "in" / f"date={LAST_DAY}" / "a.jsonl", ROWS)
    old = write_rows(tmp_path / "in" / "date=2020-01-01" / "a.jsonl", [])
    old.write_text("{reading this would fail the run\n")
    window = ["--window", "90d", "--as-of", LAST_DAY]
    assert commonality("recluster", tmp_path / "in", "--store", store, *window).code == 0
    assert manifest_of(latest(store))["counts"]["read"] == len(ROWS)


def test_unchanged_files_need_no_spark_and_repair_the_pointer(commonality, store, monkeypatch):
    commonality("recluster", SAMPLE, "--store", store)
    (store / "LATEST").write_text("99\n")
    monkeypatch.setattr(session, "open_engine", lambda *_, **__: pytest.fail("Spark started"))
    assert main(["recluster", str(SAMPLE), "--store", str(store)]) == 0
    assert (runs_in(store), (store / "LATEST").read_text()) == ([1], "1\n")


def test_only_a_real_change_makes_a_run(recluster, store, tmp_path, monkeypatch):
    recluster(ROWS)
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    result = recluster(shuffled, "--summary-json", tmp_path / "s.json")
    summary = json.loads((tmp_path / "s.json").read_text())
    assert (result.code, runs_in(store), summary["changed"]) == (0, [1], False)
    edited = [ROWS[0] | {"url": "https://example.org/moved"}, *ROWS[1:]]
    recluster(edited)
    recluster(edited, "--granularity", 0.1)
    monkeypatch.setattr(versions, "version", lambda name: "99")
    recluster(edited, "--granularity", 0.1)
    assert runs_in(store) == [1, 2, 3, 4]


def test_a_dry_run_foretells_the_changes_and_writes_nothing(recluster, store, tmp_path):
    assert (recluster(OTHERS, "--dry-run").code, store.exists()) == (0, False)
    recluster(OTHERS)
    before = digest(store)
    result = recluster(ROWS, "--dry-run", "--keep", 1, "--summary-json", tmp_path / "s.json")
    assert (digest(store), "keep their cluster id" in result.out) == (before, True)
    recluster(ROWS)
    foretold = json.loads((tmp_path / "s.json").read_text())["changes"]
    assert foretold == manifest_of(latest(store))["changes"]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], [], "holds no article"),
        (ROWS[::2], [], "has shrunk to 49"),
        (ROWS[::2], ["--window", "90d", "--as-of", LAST_DAY], "in this window"),
        ([row | {"title": "", "text": ""} for row in ROWS[9:]] + ROWS[:9], [], "has shrunk to 9"),
        (ROWS, ["--window", "30d"], "today by default"),
        ([*ROWS, {"id": "undated", "text": "Rain."}], ["--window", "30d"], "today by default"),
        ([row | {"date": None} for row in ROWS], ["--window", "30d"], "No article has a date"),
        (ROWS, ["--window", "30d", "--as-of", "2024-03-20"], f"before {LAST_DAY}"),
        (ROWS, ["--as-of", "2024-03-20"], f"before {LAST_DAY}"),
    ],
)
def test_accidents_end_no_event_unless_forced(recluster, store, rows, options, message):
    recluster(ROWS)
    before, clusters = digest(store), clusters_of(latest(store))
    refused = recluster(rows, *options)
    assert (refused.code, digest(store)) == (2, before)
    assert message in refused.err
    assert "--force" in refused.err
    assert (recluster(rows, *options, "--force").code, runs_in(store)) == (0, [1, 2])
    assert recluster(ROWS).code == 0
    assert main_id(store, EVENT) == clusters[EVENT[1]["id"]]


def test_what_a_window_leaves_behind_is_no_accident(recluster, store):
    recluster(ROWS)
    assert recluster(ROWS, "--window", "1w", "--as-of", LAST_DAY).code == 0
    assert len(clusters_of(latest(store))) < len(ROWS) / 2


def test_stores_and_runs_are_not_mistaken_for_each_other(commonality, store, tmp_path):
    commonality("recluster", SAMPLE, "--store", store)
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    before = digest(tmp_path)
    for arguments in (
        ["recluster", SAMPLE, "--store", tmp_path / "run"],
        ["recluster", tmp_path, "--store", store],
        ["cluster", SAMPLE, "--out", store, "--overwrite"],
        ["cluster", SAMPLE, "--out", latest(store), "--overwrite"],
        ["cluster", tmp_path, "--out", tmp_path / "run", "--overwrite"],
    ):
        assert commonality(*arguments).code == 2
    assert digest(tmp_path) == before


def test_a_new_events_name_cannot_command_a_terminal(recluster):
    recluster([ROWS[0] | {"id": "first"}])
    result = recluster([row | {"title": "\x1b[2J" + row["title"]} for row in ROWS], "--force")
    assert "[2J" in result.out and "\x1b" not in result.out
