"""The exports of people's own tools give the control file's articles, with no option."""

import io
import json
from pathlib import Path

import brotlicffi
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather
from warcio import StatusAndHeaders, WARCWriter

from benchmarks.formats import page_of
from commonality_spark.errors import InputError
from commonality_spark.ingest.reading import read_frame
from commonality_spark.settings.input import InputSettings

CASES = Path(__file__).parent / "cases"
ROWS = [json.loads(line) for line in (CASES / "control.jsonl").read_text().splitlines()]
CONTROL = sorted((row["title"], row["text"], row["date"][:10]) for row in ROWS)


def articles_of(result):
    assert result.rejects == []
    return sorted((row["title"], row["text"], str(row["date"])) for row in result.rows)


def nested(row):
    rest = {"title": row["title"], "published": row["date"]}
    return {
        "key": row["id"],
        "author": {"id": 1, "text": "A bio"},
        "doc": {"body": row["text"], "meta": rest},
    }


@pytest.mark.parametrize(
    "name",
    [
        *("elasticdump.json", "feed.xml", "guardian_api.json", "guardian_rows.jsonl", "hf_dataset"),
        *("mongo.jsonl", "newsplease.jsonl", "sheet.xlsx"),
    ],
)
def test_whole_articles(name, read):
    assert articles_of(read(CASES / name)) == CONTROL


@pytest.mark.parametrize("name", ["gdelt.json", "long_links.jsonl", "million_headlines.csv"])
def test_headlines_and_summaries(name, read):
    for (title, text, day), row in zip(CONTROL, articles_of(read(CASES / name)), strict=True):
        assert (row[0].lower(), row[2]) == (title.lower(), day)
        assert text.startswith(row[1]) if name == "long_links.jsonl" else row[1] is None


@pytest.mark.parametrize("name", ["nexis_export.txt", "factiva_export.html"])
def test_many_articles_in_one_document_are_refused(name, read):
    with pytest.raises(InputError, match=r"holds 14 articles.*Export them as CSV"):
        read(CASES / name)


SHAPES = {
    "search hits": lambda: {"hits": {"hits": [{"_id": r["id"], "_source": r} for r in ROWS]}},
    "edges": lambda: {"data": {"posts": {"edges": [{"node": row} for row in ROWS]}}},
    "a titled feed": lambda: {"title": "News", "description": "All of it", "items": ROWS},
    "a page called content": lambda: {"content": ROWS, "sources": [{"id": 1, "title": "Wire"}]},
    "sections": lambda: {"home": ROWS[:5], "world": ROWS[5:]},
    "pages": lambda: [{"articles": ROWS[:5]}, {"articles": ROWS[5:]}],
    "by key": lambda: {f"k{row['id']}": row for row in ROWS},
    "columns": lambda: json.loads(pd.DataFrame(ROWS).to_json()),
    "lists": lambda: pd.DataFrame(ROWS).to_dict("list"),
    "split": lambda: json.loads(pd.DataFrame(ROWS).to_json(orient="split")),
    "table": lambda: json.loads(pd.DataFrame(ROWS).to_json(orient="table")),
    "nested": lambda: [*map(nested, ROWS)],
    "in `article`": lambda: [{"article": row} for row in ROWS],
    "single lists": lambda: [{name: [value] for name, value in row.items()} for row in ROWS],
    "typed": lambda: [{"Item": {name: {"S": v} for name, v in row.items()}} for row in ROWS],
    "rendered": lambda: [
        {"date": row["date"], "title": {"rendered": row["title"]}}
        | {"content": {"rendered": row["text"], "protected": False}}
        for row in ROWS
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(shape, read, write):
    assert articles_of(read(write("a.json", json.dumps(SHAPES[shape]())))) == CONTROL


@pytest.mark.parametrize("wrap", [lambda value: value, lambda value: [value]])
def test_a_feed_as_json_is_its_items(wrap, read, write):
    items = [{"title": r["title"], "description": r["text"], "pubDate": r["date"]} for r in ROWS]
    channel = {"title": "News", "description": "All of it", "link": "u", "pubDate": "2024-01-01"}
    feed = {"rss": {"channel": wrap(channel | {"item": items})}}
    assert articles_of(read(write("a.json", json.dumps(feed)))) == CONTROL


def test_a_page_of_results_a_line(read, write):
    path = write("a.jsonl", [{"response": {"docs": rows}} for rows in (ROWS[:5], ROWS[5:])])
    assert articles_of(read(path)) == CONTROL


def test_a_headline_is_not_taken_for_an_envelope_or_its_pictures(read, write):
    row = {"title": "Own", "related": ROWS[:2], "image": {"description": "A cat", "url": "u"}}
    result = read(write("a.jsonl", [row]))
    assert (result["title"], result["text"], result["url"]) == (["Own"], [None], [None])


def test_nesting_in_other_formats(read, tmp_path):
    rows = [*map(nested, ROWS)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    feather.write_feather(pa.Table.from_pylist(rows), tmp_path / "a.feather")
    pd.json_normalize(rows).to_csv(tmp_path / "a.csv", index=False)
    for path in tmp_path.iterdir():
        assert articles_of(read(path)) == CONTROL
        result = read(path, text_column="author.text", id_column="key", keep_columns=("author.id",))
        assert {*result["text"], *result["author.id"]} == {"A bio", "1"}


@pytest.mark.slow
def test_nesting_in_a_dataframe(engine, spark, write, rows_of):
    frame = spark.read.json(str(write("a.jsonl", [*map(nested, ROWS)])))
    assert articles_of(rows_of(read_frame(engine, frame, InputSettings()))) == CONTROL


def test_a_dotted_path_and_a_wrapped_id(read):
    result = read(CASES / "guardian_api.json", text_column="fields.bodyText")
    assert articles_of(result) == CONTROL
    assert read(CASES / "mongo.jsonl")["id"][0] == "65e1a0000000000000000000"


def test_atom(read, write):
    entry = (
        "<entry><id>e{id}</id><title>{title}</title><updated>{date}</updated>"
        "<summary>Less</summary><content>{text}</content></entry>"
    )
    entries = "".join(entry.format(**row) for row in ROWS)
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    assert articles_of(read(write("a.atom", feed))) == CONTROL
    cut = read(write("a.atom", feed[:-60]), max_unreadable=1)
    assert (len(cut.rows), len(cut.rejects)) == (13, 1)


def test_a_brotli_body_in_a_crawl(read, tmp_path):
    article = ROWS[0] | {"text": "\n".join(row["text"] for row in ROWS[:3]), "date": "2024-03-01"}
    headers = [("Content-Type", "text/html"), ("Content-Encoding", "br")]
    with (tmp_path / "a.warc").open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        record = writer.create_warc_record(
            "https://example.org/a",
            "response",
            io.BytesIO(brotlicffi.compress(page_of(article).encode())),
            http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
        )
        writer.write_record(record)
    assert read(tmp_path)["text"] == [article["text"]]


def test_a_list_in_one_text_file_is_not_clustered_as_one_article(
    commonality, read, write, tmp_path
):
    lines = "".join(row["text"] + "\n" for row in ROWS)
    result = commonality("cluster", write("a.txt", lines), "--out", tmp_path / "run")
    assert (result.code, "--input-format tsv" in result.err) == (2, True)
    advised = read(write("a.txt", "text\n" + lines), input_format="tsv")
    assert sorted(advised["text"]) == sorted(row["text"] for row in ROWS)
