import csv
import io
import subprocess
import sys
from collections import Counter
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.replicated_run import replicate
from commonality_spark.report.listing import as_csv
from tests.report.conftest import STORIES_AS_CLUSTERS, with_many_events
from tests.sample import FORMAT_1, rows_of, sample_rows, write_rows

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

    assert listed_ids(commonality("show", run, "--search", "PETREL fire").out) == [ferry["cluster"]]
    assert "No cluster" in commonality("show", run, "--search", "Petrel measles").out

    full = " ".join(commonality("show", run, ferry["cluster"]).out.split())
    assert all(text in full for text in ferry["key_sentences"] + ferry["representative_ids"])

    header, *articles = csv_rows(
        commonality("show", run, ferry["cluster"], "--articles", "--csv").out
    )
    scores = [float(row[header.index("score")]) for row in articles]
    assert len(scores) == ferry["size"] and scores == sorted(scores, reverse=True)


def listed_ids(text):
    return [int(line.split()[0]) for line in text.splitlines() if line.split()[0].isdigit()]


def test_stories_and_one_storys_timeline(commonality, run_of, tmp_path):
    run = run_of(rows=with_many_events())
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
        ([10**30], "no cluster 1000"),
        (["--search", "a" * 1001], "up to 1,000 characters"),
        (["--search", '","'], "needs a word"),
        ([1, "--search", "fire"], "Add --articles"),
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
    ["--search", "fire", "--articles"],
    ["--stories", "--from", "2024-03-06"], ["--story", "1"], ["--story", "1", "--articles"],
):
    assert main(["show", sys.argv[1], *extra]) == 0
print(sorted({"numba", "pandas", "pyspark", "scipy"} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script, run_of()])
    assert output.splitlines()[-1] == b"[]"


def test_a_replicated_run_reads_as_one_of_several_parts(commonality, run_of, tmp_path):
    run, twice = run_of(), tmp_path / "twice"
    replicate(run, twice, 2)
    clusters = sorted(rows_of(twice, "clusters"), key=lambda row: (-row["size"], row["cluster"]))
    assert len(clusters) == 2 * len(rows_of(run, "clusters"))
    listed = listed_ids(commonality("show", twice, "--limit", 0).out)
    assert listed == [row["cluster"] for row in clusters]
    copy = max(clusters, key=lambda row: row["cluster"])
    articles = commonality("show", twice, copy["cluster"], "--articles").out
    assert articles.count("~") == copy["size"]
    assert copy["name"] in commonality("show", twice, "--story", copy["parent"]).out


def test_an_events_articles_by_date_are_all_listed_with_links(commonality, tmp_path):
    run, rows = tmp_path / "run", sample_rows()
    model = next(row for row in rows if "Petrel" in row["title"])
    copies = [
        model
        | {"id": f"copy-{n}", "date": f"2024-03-{28 - n % 9}", "url": f"https://a.example/{n}"}
        for n in range(50)
    ]
    commonality("cluster", write_rows(tmp_path / "in.jsonl", rows + copies), "--out", run)
    members = [row for row in rows_of(run, "assignments") if row["cluster"] == 1]
    members.sort(key=lambda row: (row["date"], row["id"]))

    lines = commonality("show", run, 1, "--articles", "--by-date").out.splitlines()[1:]

    assert len(members) > 50
    assert [(line.split()[0], line.split()[-1]) for line in lines] == [
        (row["id"], row["url"]) for row in members
    ]
    assert f"40 of {len(members)}" in commonality("show", run, 1, "--articles").out


def test_any_headline_finds_its_event(commonality, run_of):
    """Also one that is not a representative's, whose word is no term."""
    marks = {row["id"]: f"mark{number}" for number, row in enumerate(sample_rows())}
    run = run_of(
        lambda row: row | {"title": f"{row['title']} {marks[row['id']]}"},
        options=STORIES_AS_CLUSTERS,
    )
    members = [row for row in rows_of(run, "assignments") if row["cluster"] == 1]
    assert len(members) > 10
    for row in members:
        assert listed_ids(commonality("show", run, "--search", marks[row["id"]]).out) == [1]
    last = max(members, key=lambda row: row["date"])
    before = ["--to", min(row["date"] for row in members)]
    assert "No cluster" in commonality("show", run, "--search", marks[last["id"]], *before).out


def test_a_search_gives_a_timeline_and_leads_to_articles_in_no_event(commonality, run_of):
    run = run_of(rows=with_many_events())
    holding = [row for row in rows_of(run, "assignments") if "to" in row["title"].lower().split()]
    expected = Counter(row["cluster"] for row in holding)
    unplaced = expected.pop(None)

    def listed(*options):
        header, *rows = csv_rows(commonality("show", run, "--search", "to", "--csv", *options).out)
        return [dict(zip(header, row, strict=True)) for row in rows]

    ranked = listed()
    assert {int(row["cluster"]): int(row["matches"]) for row in ranked} == expected
    assert [int(row["matches"]) for row in ranked] == sorted(expected.values(), reverse=True)
    best = sorted(ranked[:4], key=lambda row: (row["first_date"], row["last_date"]))
    assert listed("--by-date", "--limit", 4) == best != ranked[:4]
    assert f"in {unplaced} headlines with no" in commonality("show", run, "--search", "to").out
    assert sorted(row["id"] for row in listed("--articles")) == sorted(row["id"] for row in holding)
    header = commonality("show", run, "--search", "to", "--articles").out.splitlines()[0]
    assert header.split() == ["id", "cluster", "nearest", "date", "title"]


def test_without_titles_key_sentences_are_searched(commonality, run_of):
    run = run_of(lambda row: {name: row[name] for name in ("id", "text")})
    largest = rows_of(run, "clusters")[0]
    assert listed_ids(commonality("show", run, "--search", largest["key_sentences"][-1]).out) == [1]


def test_a_lost_id_says_what_became_of_it(commonality, tmp_path):
    store, rows = tmp_path / "store", with_many_events()
    ended = rows[0]["label"]
    rest = write_rows(tmp_path / "rest.jsonl", [row for row in rows if row["label"] != ended])
    commonality("recluster", write_rows(tmp_path / "all.jsonl", rows), "--store", store)
    result = commonality("recluster", rest, "--store", store, "--force", *STORIES_AS_CLUSTERS)
    assert result.code == 0, result.err
    lineage = {row["relation"]: row for row in rows_of(store / "runs" / "2", "lineage")}
    merged, gone = lineage["merged"], lineage["ended"]

    result = commonality("show", store, merged["previous"], "--articles")
    assert result.code == 2 and f"merged into cluster {merged['cluster']}," in result.err
    result = commonality("show", store, gone["previous"])
    assert result.code == 2 and gone["previous_name"] in result.err and "runs/1" in result.err
    assert commonality("show", store / "runs" / "1", gone["previous"]).code == 0


def test_format_1_is_searched_at_both_levels(commonality):
    largest = rows_of(FORMAT_1 / "runs" / "2", "clusters")[0]
    words = largest["representatives"][-1]["headline"]
    for level in ([], ["--stories"]):
        found = commonality("show", FORMAT_1, *level, "--search", words).out
        assert listed_ids(found) == [largest["cluster"]]
