import csv
import io
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commonality_spark.report.listing import as_csv, in_full


def csv_rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=delimiter))


def test_listing_searching_and_one_cluster(commonality, run_of):
    run = run_of()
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
    shown = [commonality("show", run, *extra).out for extra in ([], [1], [1, "--articles"])]
    assert "[2J" in shown[1] and not set("\x1b\x07\x9b") & set("".join(shown))


def test_mistakes_get_one_line(commonality, run_of, tmp_path):
    run = run_of()
    for arguments, message in [
        ([999], "no cluster 999"),
        (["--articles"], "Give its id"),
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
for extra in [], ["1"], ["1", "--articles"], ["--search", "fire", "--csv"]:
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
