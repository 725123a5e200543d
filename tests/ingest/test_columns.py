"""The right column, the right header and the right rows, or a message that leads to them."""

import csv
import io
import re
from datetime import date

import pytest

from commonality_spark.errors import InputError
from tests.sample import sample_rows

ROWS = sample_rows()
TEXTS = [row["text"] for row in ROWS]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("value", ["article", "text", "content", "Title"])
def test_a_value_is_not_taken_for_a_columns_name(value, read, write):
    rows = [[row["id"], value, row["text"]] for row in ROWS]
    assert read(write("a.csv", as_csv([["id", "type", "description"], *rows])))["text"] == TEXTS
    with pytest.raises(InputError, match=r"it has: key, kind, story\. Pass --text-column story"):
        read(write("a.csv", as_csv([["key", "kind", "story"], *rows])))
    with pytest.raises(InputError, match="has no header"):
        read(write("a.csv", as_csv(rows)))


@pytest.mark.parametrize("closed", [(4, 2), (60, 2), (60, 1)])
def test_stray_quotes_join_no_rows(closed, read, write):
    rows = [[row["id"], row["title"], row["text"].replace('"', "")] for row in ROWS]
    rows[3][2] = '"' + rows[3][2]
    rows[closed[0]][closed[1]] += '"'
    tsv = "\n".join(map("\t".join, [["id", "title", "text"], *rows]))
    assert read(write("a.tsv", tsv))["text"] == [row[2] for row in rows]
    result = read(write("a.csv", tsv.replace(",", "").replace("\t", ",")))
    assert (len(result.rows), [row["row"] for row in result.rejects]) == (97, [5])


def test_paragraphs_with_a_comma_each_stay_one_cell(read, write):
    text = "No comma\n" + "One, two\n" * 9
    assert read(write("a.csv", as_csv([["id", "text"], [1, text]])))["text"] == [text]


def test_an_empty_column_hides_no_full_one(read, write):
    rows = [
        {"id": 1, "text": " ", "body": "a", "content": None, "description": "x"},
        {"id": 2, "text": None, "body": "", "content": "b", "description": "x"},
        {"id": 3, "text": None, "body": "", "content": [], "description": "c"},
    ]
    assert read(write("a.jsonl", rows))["text"] == ["a", "b", "c"]


def test_the_date_of_publication_beats_a_crawls(read, write):
    published = ["2024-03-01", None, True]
    rows = [
        {"id": n, "text": "t", "date": "2024-05-05", "published_at": v}
        for n, v in enumerate(published)
    ]
    path = write("a.jsonl", rows)
    result = read(path)
    assert result["date"] == [date(2024, 3, 1), date(2024, 5, 5), date(2024, 5, 5)]
    assert "--date-column date" in result.archive.notes[0]
    assert read(path, date_column="date")["date"] == [date(2024, 5, 5)] * 3


@pytest.mark.parametrize("spelt", ["24/03/01", "24-03-01 10:00", "24.03.01"])
def test_a_year_that_may_come_first(spelt, read, write):
    path = write("a.jsonl", [{"text": "t", "date": spelt}])
    with pytest.raises(InputError, match="--date-order dmy or --date-order ymd"):
        read(path)
    assert read(path, date_order="ymd")["date"] == [date(2024, 3, 1)]


@pytest.mark.parametrize("title", [{}, {"headline": "A short headline"}])
def test_advice_names_a_column_that_works(title, read, write):
    beside = {
        "href": "https://example.org/a b" * 40,
        "blob": "ab12" * 200,
        "authors": "A. Ng, " * 90,
    }
    path = write("a.jsonl", [beside | title | {"payload": {"story": text}} for text in TEXTS])
    with pytest.raises(InputError, match=r"Pass --text-column payload\.story\.") as error:
        read(path)
    for column in re.findall(r"--text-column ([\w.]+)\.", str(error.value)):
        assert set(read(path, text_column=column)["text"]) in (set(TEXTS), set(title.values()))
    with pytest.raises(InputError, match="None of them holds prose"):
        read(write("a.jsonl", [beside]))
