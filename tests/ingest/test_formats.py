"""Every format, as people save it, gives the articles that were written."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from benchmarks.formats import WRITERS
from commonality_spark.errors import InputError
from commonality_spark.ingest.reading import read_table
from commonality_spark.settings.input import InputSettings


def as_written(result):
    return [
        {"id": row["id"], "title": row["title"], "text": row["text"], "date": str(row["date"])}
        for row in result.rows
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


@pytest.mark.parametrize("name", ["jsonl", "jsonl.gz", "json", "csv", "tsv", "parquet", "orc"])
def test_each_format_gives_the_same_articles(name, read, articles, tmp_path):
    rows = articles(300, words=300)
    WRITERS[name](rows, tmp_path / f"news.{name}")
    assert as_written(read(tmp_path)) == rows


@pytest.mark.parametrize(
    ("extension", "compress"),
    [
        ("gz", lambda data: gzip.compress(data[:50]) + gzip.compress(data[50:])),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("lz4", lambda data: pa.compress(data, "lz4", asbytes=True)),
    ],
)
def test_compressed_files_are_read_whole_or_refused(extension, compress, read, write, articles):
    rows = articles(200)
    packed = compress(as_csv(rows).encode())
    assert as_written(read(write(f"NEWS.CSV.{extension}", packed))) == rows
    with pytest.raises(InputError, match=r"cut\.csv.* cannot be read"):
        read(write(f"cut.csv.{extension}", packed[:-30]))


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "above", ["", "\ufeff", "sep=;\n", "News, as exported\n\n", "Content\n,,,\n", '"A ""title"""\n']
)
def test_spreadsheet_exports(delimiter, quoting, above, read, write, articles):
    rows = articles(4)
    body = as_csv(rows, delimiter=delimiter, quoting=quoting)
    empty_rows = f"\r\n{delimiter * 3}\r\n"
    result = read(write("news.csv", above + body + empty_rows + body.splitlines()[0]))
    assert (as_written(result), result.rejects) == (rows, [])


def test_any_cells_survive_csv(read, write):
    generator = random.Random(1)
    for delimiter in ",;\t":
        rows = [
            {"id": f"{n:03d}", "text": "x" + "".join(generator.choices("ab ,;\t\"\n\r\\'é", k=12))}
            for n in range(200)
        ]
        result = read(write("news.csv", as_csv(rows, delimiter=delimiter)))
        assert result["text"] == [row["text"] for row in rows]


def test_an_unclosed_quote_costs_only_its_own_row(read, write):
    lines = [f"{number:02d},plain text" for number in range(40)]
    lines[3], lines[30] = '03,"never closed', '30,"well, quoted"'
    result = read(write("news.csv", "id,text\n" + "\n".join(lines)))
    assert result["id"] == [f"{number:02d}" for number in range(40) if number != 3]
    assert [(row["row"], row["excerpt"]) for row in result.rejects] == [(5, lines[3])]


def test_quotes_in_plain_tsv_are_text(read, write):
    texts = ['"Never closed', "plain", '"Hello," she said', 'a 5" disk']
    lines = "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert read(write("news.tsv", "id\ttext\n" + lines))["text"] == texts


def test_backslash_escapes_need_their_setting(read, write):
    path = write("news.csv", 'id,text\n1,"She said \\"no\\", twice"\n')
    with pytest.raises(InputError, match="--csv-escape backslash"):
        read(path)
    assert read(path, csv_escape="backslash")["text"] == ['She said "no", twice']


@pytest.mark.parametrize(
    "shape",
    [
        lambda rows: json.dumps(rows, indent=2),
        lambda rows: "\ufeff" + json.dumps(rows),
        lambda rows: "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]",
        lambda rows: json.dumps({"status": "ok", "errors": [], "articles": rows}),
        lambda rows: json.dumps({"status": "ok", "articles": rows}, indent=1),
        lambda rows: "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)),
    ],
)
def test_shapes_of_json(shape, read, write, articles):
    assert as_written(read(write("news.json", shape(articles(3))))) == articles(3)


def test_a_json_file_for_each_article(read, write, articles, tmp_path):
    for row in articles(3):
        write(f"{row['id']}.json", json.dumps(row, indent=2))
    assert as_written(read(tmp_path)) == articles(3)


@pytest.mark.parametrize("name", ["news.csv", "news.json", "news.jsonl"])
@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "Café €5"), ("shift_jis", "表の能力"), ("utf-16", "東京")]
)
def test_other_encodings_are_named_or_read(name, encoding, text, read, write):
    line = json.dumps({"id": 1, "text": text}, ensure_ascii=False)
    content = {"news.csv": f"id,text\n1,{text}", "news.json": f"[{line}]", "news.jsonl": line}
    path = write(name, content[name].encode(encoding))
    with pytest.raises(InputError, match=r"byte 0x.* --encoding"):
        read(path)
    assert read(path, encoding=encoding)["text"] == [text]


def test_numeric_ids_keep_their_digits(read, write):
    digits = ["1234567890123456789", "123456789012345678901234567890", "7", "8"]
    lines = "".join(f'{{"id": {id}, "text": "t", "label": NaN}}\n' for id in [digits[2], "8.0"])
    lines += "".join(f'{{"id": {id}, "text": "t"}}\n' for id in digits[:2])
    assert read(write("news.jsonl", lines))["id"] == digits
    assert read(write("news.csv", "id,text\n007,t\n7.0,t\n"))["id"] == ["007", "7"]


def test_typed_columns(inline_engine, rows_of):
    table = pa.table(
        {
            "ID": [Decimal(10**30 + 1)],
            "Body": pa.array(["é".encode()]),
            "Published": pa.array(
                [datetime(2024, 1, 1, 23, tzinfo=UTC)], pa.timestamp("ns", "Asia/Tokyo")
            ),
            "source": [{"id": 4, "name": "Wire"}],
            "label": pa.array([3]).dictionary_encode(),
            "tags": [["a", "b"]],
        }
    )
    settings = InputSettings(keep_columns=("tags", "label"))
    (row,) = rows_of(read_table(inline_engine, table, settings)).rows
    assert {name: value for name, value in row.items() if value} == {
        **{"id": str(10**30 + 1), "text": "é", "date": date(2024, 1, 1)},
        **{"source": "Wire", "label": "3", "tags": '["a","b"]'},
        "utc_seconds": datetime(2024, 1, 1, 23, tzinfo=UTC).timestamp(),
    }


def test_sentences_need_no_text(read, write):
    sentences = [["a", "b"], ["c"]]
    assert read(write("a.jsonl", [{"sentences": sentences}]))["sentences"] == [sentences]
    cell = as_csv([{"id": 1, "sentences": json.dumps(sentences)}])
    assert read(write("a.csv", cell))["sentences"] == [sentences]
    with pytest.raises(InputError, match="list of lists"):
        read(write("b.jsonl", [{"sentences": ["a b"]}]))


def test_text_files_are_named_by_their_paths(read, write, tmp_path):
    write("a/1.txt", "\ufeffOne")
    write("b/1.txt", "Two")
    write("b/2.txt", b"caf\xe9")
    result = read(tmp_path / "a", tmp_path / "b", max_unreadable=0.5)
    assert (result["id"], result["text"]) == (["1", "b/1"], ["One", "Two"])
    assert [row["id"] for row in result.rejects] == ["2"]
