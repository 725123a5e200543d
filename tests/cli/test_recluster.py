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
    largest_story,
    manifest_of,
    rows_of,
    sample_rows,
    stories_of,
    write_rows,
)

ROWS = sample_rows()
STORY = [row for row in ROWS if row["label"] == largest_story()]
OTHERS = [row for row in ROWS if row not in STORY]
LAST_DAY = max(row["date"] for row in ROWS)[:10]
LEVELS = [("cluster", "lineage", "events"), ("story", "story_lineage", "story_history")]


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
    """Of the story that has most of the rows."""
    stories = stories_of(latest(store))
    found = Counter(stories.get(row["id"]) for row in rows)
    del found[None]
    return found.most_common(1)[0][0]


def runs_in(store):
    return sorted(int(path.name) for path in (store / "runs").iterdir())


def test_the_clusters_are_those_of_a_run_from_nothing(commonality, recluster, store, tmp_path):
    recluster(OTHERS)
    first = digest(latest(store))
    highest = manifest_of(latest(store))["highest_id"]
    result = recluster(ROWS)
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    for level in ("cluster", "story"):
        assert groups_of(latest(store), level) == groups_of(tmp_path / "run", level)
    assert digest(store / "runs" / "1") == first
    event = main_id(store, STORY)  # a new story has the id of its largest event
    assert event > highest
    names = {row["cluster"]: row["name"] for row in rows_of(latest(store), "clusters")}
    assert f"\n{event:>9}  {names[event]}" in result.out.partition("New events:")[2]
    assert f"{len(STORY)} articles added, 0 gone" in result.out


def test_the_saved_model_gives_the_carried_ids(commonality, recluster, store, tmp_path):
    recluster(OTHERS)
    recluster(ROWS)
    assert commonality("assign", store, SAMPLE, "--out", tmp_path / "again").code == 0
    assert clusters_of(tmp_path / "again") == clusters_of(latest(store))
    assert stories_of(tmp_path / "again") == stories_of(latest(store))


def test_a_first_run_has_the_ids_of_a_plain_run(commonality, recluster, store, tmp_path):
    recluster(ROWS)
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    assert clusters_of(latest(store)) == clusters_of(tmp_path / "run")
    assert stories_of(latest(store)) == stories_of(tmp_path / "run")


def test_as_the_days_pass_no_id_is_handed_out_twice(recluster, store):
    seen, story = {"cluster": set(), "story": set()}, set()
    for day in ("2024-03-10", "2024-03-20", "2024-04-01", "2024-04-10", LAST_DAY):
        result = recluster(ROWS, "--as-of", day)
        run, used = latest(store), seen["cluster"] | seen["story"]
        for key, lineage, history in LEVELS:
            rows = rows_of(run, lineage)
            fresh = {row[key] for row in rows if row["relation"] in ("new", "split")}
            assert not fresh & used
            seen[key] |= fresh
            assert [row[key] for row in rows_of(run, history)] == sorted(seen[key])
            assert {row[key] for row in rows} - {None} == set(clusters_of(run, key).values()) - {
                None
            }
        story.add(main_id(store, STORY))
    assert len(story) == 1
    assert f"Stories: {manifest_of(run)['changes']['stories']['continued']} continued" in result.out


@pytest.mark.parametrize("fields", [("title", "text", "date", "url"), ("text",)])
def test_row_numbers_as_ids_pass_no_id_to_another_happening(recluster, store, fields):
    def by_content(rows):
        recluster([{"id": n} | {name: row[name] for name in fields} for n, row in enumerate(rows)])
        placed = {row["id"]: row for row in rows_of(latest(store), "assignments")}
        return {row["id"]: placed[str(n)] for n, row in enumerate(rows)}

    labels = {row["id"]: row["label"] for row in ROWS}
    before = by_content(sorted(ROWS[10:], key=lambda row: row["label"]))
    after = by_content(sorted(ROWS, key=lambda row: row["label"], reverse=True))

    for level in ("cluster", "story"):
        was = commonest_labels(before, labels, level)
        now = commonest_labels(after, labels, level)
        kept = was.keys() & now.keys()
        assert len(kept) > len(was) / 2
        assert all(was[id] == now[id] for id in kept)
    articles = manifest_of(latest(store))["changes"]["articles"]
    assert (articles["added"], articles["removed"]) == (10, 0)


def commonest_labels(placed, labels, level):
    counts = Counter((row[level], labels[id]) for id, row in placed.items() if row[level])
    return dict(pair for pair, _ in reversed(counts.most_common()))


def test_a_story_that_pauses_regains_its_id_after_pruning(recluster, store):
    recluster(OTHERS + STORY[::2])
    event = main_id(store, STORY)
    recluster(OTHERS, "--keep", 1)
    ended = [row["previous"] for row in rows_of(latest(store), "story_lineage") if not row["story"]]
    assert event in ended
    recluster(OTHERS + STORY[1::2], "--keep", 1)
    assert (runs_in(store), main_id(store, STORY)) == ([3], event)
    (row,) = (row for row in rows_of(latest(store), "story_lineage") if row["story"] == event)
    assert (row["relation"], row["shared"], row["returned"]) == ("continued", 0, True)


def test_removing_a_bad_run_does_not_free_its_ids(recluster, store):
    recluster(OTHERS)
    recluster(ROWS)
    used = manifest_of(latest(store))["highest_id"]
    assert used >= main_id(store, STORY)
    shutil.rmtree(latest(store))
    recluster(ROWS)
    assert main_id(store, STORY) > used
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


@pytest.mark.parametrize(("day", "continues"), [("2024-02-03", True), ("2024-02-27", False)])
def test_a_story_outlives_its_first_articles_but_not_a_pause_of_weeks(
    recluster, store, day, continues
):
    early = [row | {"date": "2024-01-29"} for row in STORY[::2]]
    late = [row | {"date": day} for row in STORY[1::2]]
    rows = early + late + [row | {"date": None} for row in OTHERS]
    recluster(rows, "--window", "30d", "--as-of", "2024-01-31")
    event = main_id(store, early)
    recluster(rows, "--window", "30d", "--as-of", "2024-02-29")
    assert not set(clusters_of(latest(store))) & {row["id"] for row in early}
    assert (main_id(store, late) == event) == continues


def test_an_edited_article_moves_and_the_stories_stay(recluster, store):
    recluster(ROWS)
    before = stories_of(latest(store))
    moved = next(row for row in OTHERS if before[row["id"]])
    text = {"title": STORY[0]["title"], "text": STORY[0]["text"], "date": STORY[0]["date"]}
    recluster([row | text if row is moved else row for row in ROWS])
    after = stories_of(latest(store))
    assert after[moved["id"]] == before[STORY[0]["id"]] != before[moved["id"]]
    assert sum(after[id] == before[id] for id in before) >= len(before) - 3


def test_ids_survive_new_settings_and_new_article_ids(recluster, store):
    recluster(OTHERS)
    recluster(ROWS)
    event = main_id(store, STORY)
    recluster(ROWS, "--language", "de")
    assert (runs_in(store), main_id(store, STORY)) == ([1, 2, 3], event)
    renamed = [row | {"id": f"new-{row['id']}"} for row in STORY]
    recluster(OTHERS + renamed, "--language", "de")
    assert main_id(store, renamed) == event


def test_a_window_holds_both_its_ends_and_the_undated(recluster, store):
    days = ["2024-03-03", "2024-03-04", "2024-03-10", "2024-03-11", None]
    rows = [row | {"date": day} for row, day in zip(STORY, days, strict=False)]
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
        ([row | {"text": " "} for row in ROWS], [], "0 articles with more than a title"),
        (
            ROWS + [{"id": n, "title": f"News {n}", "date": "2024-05-30"} for n in range(10)],
            [],
            "empty body",
        ),
        (ROWS, ["--window", "30d"], "today by default"),
        ([*ROWS, {"id": "undated", "text": "Rain."}], ["--window", "30d"], "today by default"),
        ([row | {"date": None} for row in ROWS], ["--window", "30d"], "No article has a date"),
        (ROWS, ["--window", "30d", "--as-of", "2024-03-20"], f"before {LAST_DAY}"),
        (ROWS, ["--as-of", "2024-03-20"], f"before {LAST_DAY}"),
    ],
)
def test_accidents_end_no_event_unless_forced(recluster, store, rows, options, message):
    recluster(ROWS)
    before, story = digest(store), main_id(store, STORY)
    refused = recluster(rows, *options)
    assert (refused.code, digest(store)) == (2, before)
    assert message in refused.err
    assert "--force" in refused.err
    assert recluster(rows, *options, "--force").code == 0
    assert runs_in(store) == [1, 2]
    assert recluster(ROWS).code == 0
    assert main_id(store, STORY) == story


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
