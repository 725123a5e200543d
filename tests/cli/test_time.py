"""The time of day, from the input to the results."""

import csv
import json
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commonality_spark.report.articles import read_articles
from commonality_spark.store.reading import open_run
from tests.sample import FORMAT_1, manifest_of, rows_of, sample_rows, write_rows

TOKYO = timezone(timedelta(hours=9))
LEVELS = {"clusters": "cluster", "stories": "story"}
EVERY_ARTICLE = ("--articles", "--by-date", "--from", "2000-01-01")


@pytest.fixture
def timed(tmp_path):
    """The sample with a time on most rows, written in another zone; and each id's time."""
    generator, rows, times = random.Random(0), sample_rows(), {}
    for row in rows:
        time = datetime.fromisoformat(row["date"]).replace(tzinfo=UTC)
        time += timedelta(seconds=generator.randrange(86_400))
        times[row["id"]] = time if generator.random() < 0.8 else None
        if times[row["id"]]:
            row["date"] = time.astimezone(TOKYO).isoformat()
        row["time"] = "a column of the input's own"
    return write_rows(tmp_path / "timed.jsonl", rows), times


def column_of(run, name):
    return {row["id"]: row[name] for row in rows_of(run, "assignments")}


def test_cluster_and_assign_keep_it_beside_the_day(commonality, timed, tmp_path):
    source, times = timed
    run, placed = tmp_path / "run", tmp_path / "placed"
    assert commonality("cluster", source, "--out", run, "--keep-columns", "time").code == 0
    assert commonality("assign", run, source, "--out", placed).code == 0
    assert column_of(run, "time") == column_of(placed, "time") == times
    days = {id: str(day) for id, day in column_of(run, "date").items()}
    assert days == {row["id"]: row["date"] for row in sample_rows()}
    assert set(column_of(run, "input_time").values()) == {"a column of the input's own"}


def test_show_and_the_report_order_a_days_articles_by_it(commonality, timed, tmp_path):
    source, times = timed
    commonality("cluster", source, "--out", tmp_path / "run")
    rows = sorted(
        sample_rows(), key=lambda row: (row["date"], str(times[row["id"]] or "last"), row["id"])
    )
    lines = commonality("show", tmp_path / "run", *EVERY_ARTICLE).out.splitlines()[1:]
    assert [line.split()[0] for line in lines] == [row["id"] for row in rows]
    assert f" {rows[0]['date']}  {times[rows[0]['id']]:%H:%M} " in lines[0]

    run = open_run(tmp_path / "run")
    listed = (run.table(name, [key, "size"]) for name, key in LEVELS.items())
    held = read_articles(run, *(table.rename_columns(["id", "size"]) for table in listed)).held
    assert held["title"].to_pylist() == [row["title"] for row in rows]


def test_the_export_has_it_in_utc_without_loading_pandas(commonality, timed, tmp_path):
    source, times = timed
    commonality("cluster", source, "--out", tmp_path / "run")
    script = """
import sys
from commonality_spark.cli import main
assert main(sys.argv[1:-2]) == main(sys.argv[1:]) == 0
assert "pandas" not in sys.modules
"""
    arguments = ["show", tmp_path / "run", *EVERY_ARTICLE, "--csv", tmp_path / "all.csv"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as export:
        found = {row["id"]: row["time"] for row in csv.DictReader(export)}
    assert found == {id: f"{time:%Y-%m-%d %H:%M:%S}" if time else "" for id, time in times.items()}


def test_a_store_takes_up_a_corrected_time(commonality, tmp_path):
    rows, store = sample_rows(), tmp_path / "store"
    day = rows[0]["date"]
    for hour in (9, 11):
        rows[0]["date"] = f"{day}T{hour:02}:00Z"
        commonality("recluster", write_rows(tmp_path / f"{hour}.jsonl", rows), "--store", store)
    assert column_of(store / "runs" / "2", "time")[rows[0]["id"]].hour == 11


@pytest.mark.parametrize("kept", [FORMAT_1, FORMAT_1.with_name("format_2")], ids=["1", "2"])
@pytest.mark.parametrize("columns", [None, ["time"]])
def test_an_older_run_has_none(kept, columns):
    time = open_run(kept).table("assignments", columns)["time"]
    assert (time.type, time.null_count) == (pa.timestamp("us", "UTC"), len(time))


def test_an_older_runs_kept_column_of_that_name_is_not_taken_for_it(commonality, timed, tmp_path):
    run = tmp_path / "run"
    commonality("cluster", timed[0], "--out", run, "--keep-columns", "time")
    manifest = manifest_of(run)
    for path in (run / "assignments").glob("*.parquet"):
        table = pq.read_table(path).drop_columns("time")
        pq.write_table(table.rename_columns({"input_time": "time"}), path)
        manifest["files"][f"assignments/{path.name}"] = path.stat().st_size
    (run / "manifest.json").write_text(json.dumps(manifest))
    table = open_run(run).table("assignments")
    assert (table["time"].null_count, table["input_time"].null_count) == (len(table), 0)
    assert commonality("show", run, *EVERY_ARTICLE).code == commonality("report", run).code == 0
