import csv
import io
import subprocess
import sys
from collections import Counter
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commonality_spark.report.listing import as_csv, in_full
from tests.report.conftest import STORIES_AS_CLUSTERS
from tests.sample import rows_of

EVERY_VIEW = [
    [],
    [1],
    [1, "--articles"],
    ["--stories"],
    ["--story", 1],
    ["--story", 1, "--articles"],
]


def csv_rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=delimiter))


def test_listing_searching_and_one_cluster(commonality, run_of):
    run = run_of(options=STORIES_AS_CLUSTERS)
    clusters = pq.read_table(run / "clusters").to_pylist()
    ferry = next(row for row in clusters if "Petrel" in row["terms"])

    listed = commonality("show", run).out.splitlines()[1:]
    assert [line.split(None, 4)[4] for line in listed] == [row["name"] for row in clusters]
    assert f"2 of {len(clusters)}" in commonality("show", run, "--limit", 2).out

    found = commonality("show", run, "--search", "PETREL fire").out.splitlines()[1:]
    assert [int(line.split()[0]) for line in found] == [ferry["cluster"]]
    assert "No cluster" in commonality("show", run, "--search", "Petrel measles").out

    full = " ".join(commonality("show", run, ferry["cluster"]).out.split())
    assert all(text in full for text in ferry["key_sentences"] + ferry["representative_ids"])

    header, *articles = csv_rows(
        commonality("show", run, ferry["cluster"], "--articles", "--csv").out
    )
    scores = [float(row[header.index("score")]) for row in articles]
    assert len(scores) == ferry["size"] and scores == sorted(scores, reverse=True)


def listed_ids(text):
    return [int(line.split()[0]) for line in text.splitlines()[1:]]


def test_stories_and_one_storys_timeline(commonality, run_of, tmp_path):
    run = run_of()
    stories = rows_of(run, "stories")
    story = max(stories, key=lambda row: len(row["events"]))
    assert listed_ids(commonality("show", run, "--stories").out) == [
        row["story"] for row in stories
    ]
    assert len(listed_ids(commonality("show", run, "--stories", "--search", "petrel").out)) == 1

    head, timeline = commonality("show", run, "--story", story["story"]).out.split("\n\n")
    assert head.startswith(f"Story {story['story']}: {story['name']}\n")
    assert sorted(listed_ids(timeline)) == sorted(story["events"])
    days = [line.split()[2] for line in timeline.splitlines()[1:]]
    assert days == sorted(days) and len(days) > 1
    assert f"{story['story']}: {story['name']}" in commonality("show", run, story["events"][0]).out

    out = commonality("show", run, "--story", story["story"], "--articles", "--csv").out
    header, *articles = csv_rows(out)
    days = [row[header.index("date")] for row in articles]
    assert len(days) == story["size"] and days == sorted(days)
    for _ in range(2):  # an earlier export may be replaced
        assert commonality("show", run, "--stories", "--csv", tmp_path / "out.csv").code == 0
    assert len(csv_rows((tmp_path / "out.csv").read_text(encoding="utf-8"))) == len(stories) + 1


@pytest.mark.parametrize(("key", "options"), [("cluster", []), ("story", ["--stories"])])
def test_days_choose_and_rank(commonality, run_of, key, options):
    run, first, last = run_of(), date(2024, 3, 6), date(2024, 3, 28)
    inside = [row for row in rows_of(run, "assignments") if first <= row["date"] <= last]
    expected = Counter(row[key] for row in inside if row[key])

    header, *rows = csv_rows(
        commonality("show", run, *options, "--from", first, "--to", last, "--csv").out
    )

    found = {int(row[0]): int(row[header.index("in_range")]) for row in rows}
    assert found == expected and list(found.values()) == sorted(expected.values(), reverse=True)
    assert "in those days" in commonality("show", run, *options, "--from", "2030-01-01").out


def test_csv_holds_every_cluster(commonality, run_of, tmp_path):
    run = run_of()
    assert commonality("show", run, "--csv", tmp_path / "out.csv").code == 0

    header, *rows = csv_rows((tmp_path / "out.csv").read_text(encoding="utf-8"))

    stored = pq.read_table(run / "clusters")
    assert [row[header.index("name")] for row in rows] == stored["name"].to_pylist()


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_no_text_starts_a_formula(text, delimiter):
    data = as_csv(pa.table({"name": [text], "terms": [[text, "b"]], "score": [-1.5]}))

    cells = [cell for row in csv_rows(data.decode(), delimiter)[1:] for cell in row]

    assert data.startswith(b"\xef\xbb\xbf") and data.endswith(b",-1.5\r\n")
    assert not any(cell.strip().startswith(tuple("=+-@＝")) for cell in cells if cell != "-1.5")


def test_text_cannot_command_a_terminal(commonality, run_of):
    run = run_of(lambda row: row | {"title": "\x1b[2J" + row["title"], "source": "\x07\x9b"})
    shown = [commonality("show", run, *extra).out for extra in EVERY_VIEW]
    assert "[2J" in shown[1] and not set("\x1b\x07\x9b") & set("".join(shown))


def test_mistakes_get_one_line(commonality, run_of, tmp_path):
    run = run_of()
    for arguments, message in [
        ([999], "no cluster 999"),
        (["--articles"], "Give its id"),
        (["--story", 999], "no story 999"),
        ([1, "--stories"], "only one of"),
        ([1, "--from", "2024-03-01"], "Add --articles"),
        (["--from", "2024-03-02", "--to", "2024-03-01"], "is after"),
        (["--from", "March"], "a date like"),
        (["--limit", -1], "--limit must be"),
        (["--csv", 3], "ends in .csv"),
        (["--csv", tmp_path / "no" / "such.csv"], "Cannot write"),
    ]:
        result = commonality("show", run, *arguments)
        assert (result.code, result.err.count("\n")) == (2, 1) and message in result.err


def test_show_loads_nothing_slow(run_of):
    script = """
import sys
from commonality_spark.cli import main
for extra in (
    [], ["1"], ["1", "--articles"], ["--search", "fire", "--csv"],
    ["--stories", "--from", "2024-03-06"], ["--story", "1"], ["--story", "1", "--articles"],
):
    assert main(["show", sys.argv[1], *extra]) == 0
print(sorted({"numba", "pandas", "pyspark", "scipy"} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script, run_of()])
    assert output.splitlines()[-1] == b"[]"


def test_a_large_parent_says_how_many_clusters_are_not_listed(run_of):
    row = pq.read_table(run_of() / "clusters").to_pylist()[0]
    siblings = pa.table({"cluster": range(100, 145), "name": ["Sibling"] * 45})

    shown = in_full(row, siblings.slice(0, 0), siblings, 40)

    assert shown.count("Sibling") == 40 and "and 5 more" in shown
    assert "more;" not in in_full(row, siblings.slice(0, 0), siblings, 45)
