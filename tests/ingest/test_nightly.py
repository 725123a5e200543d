"""A little damage in a large feed is rejected and reported, and the job goes on."""

import gzip
import json

import pytest

from commonality_spark.errors import InputError
from commonality_spark.ingest.formats import piece
from tests.sample import SAMPLE, sample_rows

BAD_FILES = {
    "cut.jsonl": '{"id":"x","text":"abc',
    "cut.json": '[{"id":"x","text":"abc',
    "cut.jsonl.gz": gzip.compress(b'{"text": "abc"}\n')[:-12],
    "cut.parquet": "PAR1",
    "cut.arrow": "ARROW1",
    "cut.xlsx": "PK\x03\x04",
    "cut.warc": "WAR",
    "prices.csv": "id,price\nnews-001,3\n",
    "labels.csv": "id,description\n1,Sport and games\n",
    "views.jsonl": '{"id": "news-001", "views": 3, "date": "2030-01-01"}\n',
    "package.json": '{"name": "scraper", "description": "Fetches the news"}',
    "twice.csv": "text,text\na,b\n",
    "latin.csv": b"id,text,caf\xe9\n1,a,b\n",
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_one_bad_file(name, read, write):
    bad = write(name, BAD_FILES[name])
    result = read(SAMPLE, bad)
    assert result["text"] == [row["text"] for row in sample_rows()]
    assert [(row["file"], row["reason"]) for row in result.rejects] == [(str(bad), "unreadable")]
    with pytest.raises(InputError, match=rf"{name}.*--max-unreadable"):
        read(SAMPLE, bad, max_unreadable=0)


def test_a_large_bad_file_stops_the_run_and_its_whole_rows_can_be_kept(read, write, articles):
    lines = "".join(json.dumps(row) + "\n" for row in articles(600, words=200))
    cut = write("cut.jsonl.gz", gzip.compress(lines.encode())[:-100])
    with pytest.raises(InputError, match=r"cut\.jsonl\.gz cannot be read.*--max-unreadable"):
        read(cut)
    result = read(cut, max_unreadable=1)
    assert len(result.rows) > 400 and len(result.rejects) == 1
    assert result.archive.notes[0].startswith("Rejected all or the rest of 1 file")


def test_xml_that_is_no_feed_is_skipped(read, write):
    result = read(SAMPLE, write("sitemap.xml", "<urlset><url><loc>a</loc></url></urlset>"))
    assert (result.rejects, "neither RSS nor Atom" in result.archive.notes[0]) == ([], True)


def test_one_odd_date_is_a_reject_but_a_whole_feed_of_them_needs_its_order(read, write):
    odd = {"id": "odd", "text": "t", "date": "01/02/2024"}
    (reject,) = read(write("a.jsonl", [*sample_rows(), odd])).rejects
    assert (reject["id"], "--date-order" in reject["detail"]) == ("odd", True)
    with pytest.raises(InputError, match=r"row 99.*--date-order"):
        read(write("a.jsonl", [*(row | {"date": "31/01/2024"} for row in sample_rows()), odd]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "LONG"}\n{"text": "after"}\n'),
        ("a.json", '{"text": "LONG"}\n{"text": "after"}\n'),
        ("a.csv", 'id,text\n1,"LONG"\n2,after\n'),
        ("a.txt", "LONG"),
        ("a.html", "LONG"),
    ],
)
def test_a_row_too_long_to_hold_is_passed_over(name, content, read, write, monkeypatch):
    monkeypatch.setattr(piece, "MAX_ROW_LENGTH", 10_000)
    packed = gzip.compress(content.replace("LONG", "x" * 1_000_000).encode())
    result = read(SAMPLE, write(f"{name}.gz", packed))
    assert [row["reason"] for row in result.rejects] == ["too_large"]
    assert ("after" in result["text"]) == ("after" in content)


@pytest.mark.parametrize("depth", [500, 1000, 5000])
@pytest.mark.parametrize("nesting", [("[", "]"), ('{"a":', "}"), ("[1,", "]")])
@pytest.mark.parametrize("column", ["title", "text"])
def test_deep_nesting_is_a_reject(column, nesting, depth, read, write):
    deep = nesting[0] * depth + '"x"' + nesting[1] * depth
    line = json.dumps({"id": "deep", "text": "t", column: "DEEP"}).replace('"DEEP"', deep)
    result = read(write("a.jsonl", SAMPLE.read_text() + line))
    assert (len(result.rows), [row["row"] for row in result.rejects]) == (98, [99])


def test_no_escape_code_reaches_the_terminal(commonality, write, tmp_path):
    code = "\x1b]0;title\x07\x9b2J"
    rows = [{code: row | {"date": code}} for row in sample_rows()[:20]]
    write(f"in/{code}.png", "x")
    write("in/a.jsonl", rows)
    inputs = (
        "in",
        write("b.jsonl", [{code: "t"}]),
        write("c.jsonl", [{"text": {code: code, "a": 1}}]),
    )
    for index, given in enumerate(inputs):
        result = commonality("cluster", tmp_path / given, "--out", tmp_path / str(index))
        assert result.code == (2 if index else 0)
        assert (result.out + result.err).replace("\n", "").isprintable()


@pytest.mark.parametrize("format", ["tree", "sql", "lucene"])
def test_no_escape_code_in_a_label_does(format, commonality, write):
    label = "a\x1b[2J\x9b2J"
    rules = {"format_version": 1, "classes": [label], "rules": [{"id": "r1", "label": label}]}
    result = commonality("rules", "show", write("r.json", json.dumps(rules)), "--format", format)
    assert "2J" in result.out and result.out.replace("\n", "").isprintable()
