import json
import random
import subprocess
import sys
from collections import Counter

import pytest

from commonality_spark.cli import main
from commonality_spark.engine import session
from tests.sample import (
    SAMPLE,
    clusters_of,
    digest,
    manifest_of,
    reprint_of,
    rows_of,
    sample_rows,
    stories_of,
    write_rows,
)

PAPER = ["--set", "min_df=3", "--set", "min_importance=2", "--set", "min_shrink=1"]


def test_the_run_folder_agrees_with_itself_and_the_input(commonality, tmp_path):
    rows, run = [*sample_rows(), reprint_of(sample_rows()[7])], tmp_path / "run"
    source = write_rows(tmp_path / "in.jsonl", [*rows, rows[0], {"id": "blank", "text": ""}])
    source.write_text(source.read_text(encoding="utf-8") + "{broken\n", encoding="utf-8")
    result = commonality("cluster", source, "--out", run, "--summary-json", tmp_path / "s.json")
    assert result.code == 0

    assignments = {row["id"]: row for row in rows_of(run, "assignments")}
    assert len(rows_of(run, "assignments")) == len(assignments) == len(rows) + 1
    assert all(assignments[row["id"]]["title"] == row["title"] for row in rows)
    assert all((row["cluster"] is None) == bool(row["reason"]) for row in assignments.values())
    assert assignments["blank"]["reason"] == "no_text"
    copies = [row for row in assignments.values() if row["duplicate_of"]]
    assert copies
    assert all(row["cluster"] == assignments[row["duplicate_of"]]["cluster"] for row in copies)

    clusters = rows_of(run, "clusters")
    sizes = Counter(row["cluster"] for row in assignments.values() if row["cluster"])
    assert [(row["cluster"], row["size"]) for row in clusters] == sorted(sizes.items())
    assert [row["size"] for row in clusters] == sorted(sizes.values(), reverse=True)
    assert sorted(sizes) == list(range(1, len(sizes) + 1))
    assert all(row["parent"] in sizes and row["parent"] <= row["cluster"] for row in clusters)
    firsts = {row["id"]: row["cluster"] for row in rows_of(run, "memberships") if row["rank"] == 1}
    assert all(firsts[id] == row["cluster"] for id, row in assignments.items() if row["cluster"])

    counts = manifest_of(run)["counts"]
    assert (counts["read"], counts["rejected"]) == (len(rows) + 3, len(rows_of(run, "rejects")))
    assert (counts["rejected"], counts["assigned"]) == (2, sizes.total())
    assert set(manifest_of(run)["files"]) == set(digest(run)) - {"manifest.json"}
    assert f"Found {len(sizes)} clusters" in result.out
    assert "2 rejected" in result.out
    assert str(run) in result.out
    summary = json.loads((tmp_path / "s.json").read_text())
    assert (summary["status"], summary["counts"], summary["output"]) == ("ok", counts, str(run))


def test_stories_hold_their_events_and_agree_with_the_assignments(commonality, tmp_path):
    run = tmp_path / "run"
    result = commonality("cluster", SAMPLE, "--out", run)
    assignments, stories = rows_of(run, "assignments"), rows_of(run, "stories")
    events = {row["cluster"]: row for row in rows_of(run, "clusters")}

    in_event = [row for row in assignments if row["cluster"]]
    assert all(row["story"] == events[row["cluster"]]["parent"] for row in in_event)
    assert {row["reason"] for row in assignments if row["story"] and not row["cluster"]} == {
        "one_off"
    }
    sizes = Counter(row["story"] for row in assignments if row["story"])
    assert {row["story"]: row["size"] for row in stories} == sizes
    assert [row["size"] for row in stories] == sorted(sizes.values(), reverse=True)
    assert sorted(event for row in stories for event in row["events"]) == sorted(events)
    for row in stories:
        assert row["story"] == min(row["events"]) if row["events"] else row["story"] > len(events)
    counts = manifest_of(run)["counts"]
    assert (counts["stories"], counts["in_story"]) == (len(sizes), sizes.total())
    assert f"Stories: {len(sizes)}, with {sizes.total()} articles" in result.out


@pytest.mark.parametrize("options", [["--granularity", -1], ["--method", "paper"]])
def test_with_one_level_each_cluster_is_its_own_story(commonality, tmp_path, options):
    assert commonality("cluster", SAMPLE, "--out", tmp_path / "run", *options, *PAPER).code == 0
    assert clusters_of(tmp_path / "run") == stories_of(tmp_path / "run")
    assert len(rows_of(tmp_path / "run", "stories")) > 3


def test_progress_names_each_stage_once(commonality, tmp_path, caplog):
    caplog.set_level("INFO", "commonality_spark")
    assert commonality("cluster", SAMPLE, "--out", tmp_path / "run").code == 0
    logged = [message.partition(":")[0] for message in caplog.messages]
    assert logged == list(manifest_of(tmp_path / "run")["seconds"])


def test_ids_depend_on_neither_row_order_nor_engine(commonality, spark_context, tmp_path):
    rows = sample_rows()
    random.Random(0).shuffle(rows)
    for part in range(3):
        write_rows(tmp_path / "parts" / f"{part}.jsonl", rows[part::3])
    assert commonality("cluster", SAMPLE, "--out", tmp_path / "inline").code == 0
    assert main(["cluster", str(tmp_path / "parts"), "--out", str(tmp_path / "spark")]) == 0
    assert clusters_of(tmp_path / "inline") == clusters_of(tmp_path / "spark")
    assert stories_of(tmp_path / "inline") == stories_of(tmp_path / "spark")
    for table in ("clusters", "stories"):
        assert rows_of(tmp_path / "inline", table) == rows_of(tmp_path / "spark", table)


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(
    "texts", [["A river flooded the town."], ["A river flooded the town."] * 20, ["", "the"]]
)
def test_degenerate_archives_are_valid_runs(commonality, tmp_path, method, texts):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    source, run = write_rows(tmp_path / "in.jsonl", rows), tmp_path / "run"
    assert commonality("cluster", source, "--out", run, "--method", method).code == 0
    assert set(clusters_of(run)) == {row["id"] for row in rows}
    assert commonality("show", run).code == commonality("show", run, "--stories").code == 0


def test_kept_columns_never_hide_a_result(commonality, tmp_path):
    rows = [
        row | {"Desk": row["id"][-1], "score": "high", "Story": "mine"} for row in sample_rows()
    ]
    source, run = write_rows(tmp_path / "in.jsonl", rows), tmp_path / "run"
    commonality("cluster", source, "--out", run, "--keep-columns", "Desk,score,Story,label,title")
    written = {row["id"]: row for row in rows_of(run, "assignments")}
    for row in rows:
        kept = written[row["id"]]
        assert (kept["Desk"], kept["input_score"]) == (row["Desk"], "high")
        assert (kept["input_story"], kept["story"] != "mine") == ("mine", True)
        assert (kept["label"], type(kept["score"])) == (row["label"], float)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl", "--out", "run"], "missing.jsonl does not exist"),
        ([SAMPLE, "--out", "taken"], "--overwrite never replaces"),
        ([SAMPLE, "--out", "taken", "--overwrite"], "--overwrite never replaces"),
        ([SAMPLE, "--out", "taken/notes.txt", "--overwrite"], "is a file"),
        ([SAMPLE, "--out", "", "--overwrite"], "A path is empty"),
        ([SAMPLE, "--out", "run", "--set", "alpha=-1", "--granularity", "9"], "2 settings"),
        ([SAMPLE, "--out", "run", "--set", "alpha"], "NAME=VALUE"),
        ([SAMPLE, "--out", "run", "--config", "absent.toml"], "absent.toml"),
        ([SAMPLE, "--out", "run", "--keep", "3"], "unrecognized arguments: --keep"),
        ([SAMPLE], "required: --out"),
    ],
)
def test_mistakes_exit_2_before_spark_starts(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "open_engine", lambda *_, **__: pytest.fail("Spark started"))
    write_rows(tmp_path / "taken" / "notes.txt", ["mine"])
    before = digest(tmp_path)
    assert main(["cluster", *map(str, arguments), "--summary-json", "s.json"]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "Traceback" not in error
    summary = json.loads((tmp_path / "s.json").read_text())
    assert (summary["status"], summary["exit_code"]) == ("failed", 2)
    assert message in summary["error"]
    (tmp_path / "s.json").unlink()
    assert digest(tmp_path) == before


def test_a_missing_text_column_leaves_no_folder(commonality, tmp_path):
    source = write_rows(tmp_path / "in.jsonl", [{"id": "1", "story": "A river flooded."}])
    result = commonality("cluster", source, "--out", tmp_path / "run")
    assert (result.code, "--text-column" in result.err) == (2, True)
    assert not (tmp_path / "run").exists()


def test_overwrite_replaces_a_run_only_once_the_new_one_is_complete(
    commonality, tmp_path, monkeypatch
):
    run, fewer = tmp_path / "run", write_rows(tmp_path / "in.jsonl", sample_rows()[:50])
    commonality("cluster", SAMPLE, "--out", run)
    (run / "notes.txt").write_text("mine")
    before = digest(run)
    refused = commonality("cluster", fewer, "--out", run)
    assert (refused.code, "Pass --overwrite" in refused.err) == (2, True)
    with monkeypatch.context() as patch:
        patch.setattr("commonality_spark.pipeline.finishing.write_report", lambda *_: 1 / 0)
        summary = ["--summary-json", tmp_path / "s.json"]
        assert commonality("cluster", fewer, "--out", run, "--overwrite", *summary).code == 1
    assert "ZeroDivisionError" in json.loads((tmp_path / "s.json").read_text())["error"]
    assert digest(run) == before
    assert commonality("cluster", fewer, "--out", run, "--overwrite").code == 0
    assert (len(clusters_of(run)), (run / "notes.txt").read_text()) == (50, "mine")


def test_a_flag_wins_over_set_and_that_over_the_config(commonality, tmp_path):
    config, run = tmp_path / "settings.toml", tmp_path / "run"
    config.write_text("[auto]\ngranularity = 0.1\n[paper]\nalpha = 2\nbeta = 0.5\n")
    given = ["--set", "auto.granularity=0.9", "--set", "granularity=0.2", "--set", "alpha=3"]
    result = commonality(
        "cluster", SAMPLE, "--out", run, "--granularity", "-0.3", *given, "--config", config
    )
    settings = manifest_of(run)["settings"]
    assert settings["auto"]["granularity"] == -0.3
    assert (settings["paper"]["alpha"], settings["paper"]["beta"]) == (3, 0.5)
    assert "paper.* settings do nothing without --method paper" in result.err


def test_help_and_opening_a_run_import_nothing_heavy(commonality, tmp_path):
    commonality("cluster", SAMPLE, "--out", tmp_path / "run")
    program = (
        "import sys\n"
        "from commonality_spark.cli.command import build_parser\n"
        "build_parser()\n"
        "print(sorted({'numpy', 'pyarrow'} & set(sys.modules)))\n"
        "from commonality_spark.store.reading import open_run\n"
        "open_run(sys.argv[1]).table('clusters')\n"
        "print(sorted({'numba', 'pandas', 'pyspark', 'pyarrow.dataset'} & set(sys.modules)))\n"
    )
    command = [sys.executable, "-c", program, tmp_path / "run"]
    assert subprocess.check_output(command, text=True, cwd=SAMPLE.parents[1]) == "[]\n[]\n"
