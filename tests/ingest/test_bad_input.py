"""Every row ends up an article or a reject, and a wrong input is one clear error."""

import json
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.formats import WRITERS
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.errors import InputError
from commonality_spark.ingest.rows import MAX_ARTICLE_BYTES


@pytest.mark.parametrize(
    ("name", "content", "settings", "message"),
    [
        ("a.csv", "url,headline,story\nu,h,long text", {}, "line, story. Pass --text-column story"),
        ("a.jsonl", [{"id": 1, "story": "long text"}], {}, 'no column "text".*--text-column story'),
        ("a.jsonl", [{"story": "t"}], {}, 'no column "text"'),
        ("a.jsonl", [{"text": "t"}], {"text_column": "body"}, 'no column "body"; it has: text'),
        ("a.jsonl", [{"text": "t"}], {"date_column": "when"}, 'no column "when".*--date-column'),
        ("a.jsonl", [{"text": "t"}], {"keep_columns": ("x",)}, 'no column "x".*--keep-columns'),
        ("a.jsonl", [{"body": "t", "content": "u"}], {}, "body, content could be the text"),
        ("a.csv", "text,text\na,b", {}, "renaming"),
        ("a.jsonl", "", {}, "no articles"),
        ("a.csv", "id,text\n", {}, "no articles"),
        ("a.json", "[]", {}, "no articles"),
        ("a.jsonl", '[{"text": "t"}]', {}, "--input-format json"),
        ("a.json", '[{"text": "t"},\n', {}, "not valid JSON.*line 2"),
        ("a.parquet", "not parquet", {}, "cannot be read as parquet"),
        ("a.orc", "not orc", {}, "cannot be read as orc"),
        ("a.jsonl.gz", "not gzip", {}, "cannot be read as jsonl"),
        ("a.xlsx", "PK", {}, "cannot be read as excel"),
        ("a.zip", "PK", {}, "--input-format"),
    ],
)  # fmt: skip
def test_one_clear_error(name, content, settings, message, read, write):
    with pytest.raises(InputError, match=message):
        read(write(name, content), **settings)


def test_missing_paths(read, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "a.jsonl")
    with pytest.raises(InputError, match="No file matches"):
        read(tmp_path / "*.jsonl")


@pytest.mark.parametrize("cores", [1, 3])
def test_rejects_name_their_line_wherever_the_file_is_cut(cores, read, write, articles):
    lines = [json.dumps(row).encode() for row in articles(400, words=200)]
    bad = {0: b"{oops", 150: b"[1]", 151: b'{"id": "x", "text": "caf\xe9"}', 300: b'{"text": {}}'}
    bad |= {390: b'{"error": 429}', 399: b'{"text": "half \\ud83d"}'}
    lines = [bad.get(index, line) for index, line in enumerate(lines)]
    lines[7] = b" "
    result = read(write("a.jsonl", b"\n".join(lines)), engine=InlineEngine(cores))
    assert [row["row"] for row in result.rejects] == [index + 1 for index in bad]
    assert len(result.rows) == 399 - len(bad)
    assert result.rejects[2]["id"] == "x" and '0xe9 after "caf"' in result.rejects[2]["detail"]


def test_over_five_percent_or_a_whole_file_fails(read, write, articles, tmp_path):
    good = write("a.jsonl", articles(95)).read_text()
    assert len(read(write("a.jsonl", good + "bad\n" * 5)).rejects) == 5
    with pytest.raises(InputError, match=r"6 of 101 rows.*row 96"):
        read(write("a.jsonl", good + "bad\n" * 6))
    write("a.jsonl", good)
    write("b.jsonl", "bad\n" * 400)
    with pytest.raises(InputError, match=r"No row of .*b\.jsonl"):
        read(tmp_path)


def test_a_left_out_null_is_empty_text_but_another_name_is_an_error(read, write, tmp_path):
    write("a.jsonl", [{"id": 1, "text": "t"}, {"id": 2, "text": ""}])
    write("b.jsonl", [{"id": 3}])
    assert read(tmp_path)["text"] == ["t", None, None]
    write("c.jsonl", [{"id": 4, "story": "t"}])
    with pytest.raises(InputError, match=r"c\.jsonl has no column"):
        read(tmp_path)


def test_the_newest_of_an_id_is_kept_in_any_order(read, write):
    rows = [
        {"id": 1, "text": "newest", "date": "2024-01-02T10:00Z"},
        {"id": 1, "text": "newest", "date": "2024-01-02T10:00Z"},
        {"id": 1, "text": "earlier that day", "date": "2024-01-02T18:00+09:00"},
        {"id": 1, "text": "undated, though longest"},
        {"id": 2, "text": "edited", "date": "2024-01-01", "updated_at": "2024-01-03"},
        {"id": 2, "text": "as published", "date": "2024-01-01"},
        *({"id": 3, "text": "tie", "label": label} for label in "ab"),
    ]
    results = []
    for seed in range(8):
        random.Random(seed).shuffle(rows)
        results.append(read(write("a.jsonl", rows)))
        reasons = sorted(row["reason"] for row in results[-1].rejects)
        assert reasons == ["repeated"] + ["superseded"] * 4
    assert results[0]["text"] == ["newest", "edited", "tie"]
    assert all(result.rows == results[0].rows for result in results)


def test_a_feed_may_redeliver_everything(read, write, articles):
    rows = [row | {"text": f"Update {n}. " + row["text"]} for row in articles(20) for n in range(9)]
    assert len(read(write("a.jsonl", rows * 2)).rows) == 20


@pytest.mark.parametrize("settings", [{}, {"id_column": "id"}])
@pytest.mark.parametrize("values", [1, 5])
def test_a_category_is_no_id(values, settings, read, write, articles):
    rows = [row | {"id": number % values} for number, row in enumerate(articles(40))]
    path = write("a.jsonl", rows)
    with pytest.raises(InputError, match=r"is not an id.*--id-column none"):
        read(path, **settings)
    assert len(read(path, id_column="none").rows) == 40


def test_ids_that_start_again_in_each_file_are_noticed(read, write, articles):
    rows = [row | {"id": number % 20} for number, row in enumerate(articles(40))]
    paths = write("a.jsonl", rows[:20]), write("b.jsonl", rows[20:])
    with pytest.raises(InputError, match="If they are rewrites, pass --id-column id"):
        read(*paths)
    assert len(read(*paths, id_column="id").rows) == 40


def test_made_ids_survive_order_format_and_growth(read, write):
    rows = [{"text": "copy", "source": "x"}, {"text": "copy", "source": "y"}, {"text": "other"}]
    first = read(write("a.jsonl", rows))
    later = read(write("b.csv", "Body,Source\nnew,\nother,\ncopy,y\ncopy,x\n"))
    pairs = [set(zip(run["id"], run["text"], run["source"], strict=True)) for run in (first, later)]
    assert len(pairs[0]) == 3 and pairs[0] < pairs[1]


def test_an_article_over_the_limit_is_rejected_by_name(read, write):
    rows = [{"id": "fits", "text": "\n" * MAX_ARTICLE_BYTES}]
    result = read(write("a.jsonl", [*rows, {"id": "big", "text": "x" * (MAX_ARTICLE_BYTES + 1)}]))
    assert [len(text) for text in result["text"]] == [MAX_ARTICLE_BYTES]
    assert [(row["id"], row["reason"]) for row in result.rejects] == [("big", "too_large")]


def test_common_names_are_recognised_and_reported(read, write):
    row = {"GUID": 1, "Headline": "h", "Content": "t", "publishedAt": "2024-01-02"}
    row |= {"link": "https://www.Example.org:80/a", "site": "a", "domain": "b", "Split": "test"}
    result = read(write("a.jsonl", [row]), keep_columns=("split",))
    assert result.archive.columns == {
        **{"id": "GUID", "title": "Headline", "text": "Content"},
        **{"date": "publishedAt", "url": "link"},
    }
    assert (result["source"], result["split"]) == (["example.org"], ["test"])
    assert "--source-column" in result.archive.notes[0]


def test_skipped_files_are_reported(read, write, tmp_path):
    write("source=The%20Wire/a [1].jsonl", [{"text": "t"}])
    for name in ("_SUCCESS", ".a.jsonl.crc", "_temporary/a.jsonl", "logo.png", "README.txt"):
        write(name, "x")
    for inputs in (
        [tmp_path, tmp_path / "source=The%20Wire/a [1].jsonl"],
        [tmp_path / "**/*.jsonl"],
    ):
        assert read(*inputs)["source"] == ["The Wire"]
    notes = read(tmp_path).archive.notes
    assert sorted(note.rpartition("/")[2] for note in notes) == [
        "README.txt",
        "_temporary",
        "logo.png",
    ]


def test_odd_file_names_and_broken_links(read, write, articles, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    write(f"{name}.jsonl", articles(2)[:1] * 2)
    WRITERS["parquet"](articles(2)[1:], tmp_path / "a.parquet")
    (tmp_path / "a.parquet").rename(tmp_path / f"{name}.parquet")
    (tmp_path / "gone.jsonl").symlink_to(tmp_path / "unmounted")
    result = read(tmp_path)
    assert (len(result.rows), len(result.rejects)) == (2, 1)
    assert "gone.jsonl" in result.archive.notes[0]


def test_a_typed_date_out_of_range_keeps_its_article(read, tmp_path):
    dates = pa.array([0, 10**7], pa.date32())
    pq.write_table(pa.table({"id": [1, 2], "text": ["a", "b"], "date": dates}), tmp_path / "a.pq")
    assert list(map(str, read(tmp_path)["date"])) == ["1970-01-01", "None"]
