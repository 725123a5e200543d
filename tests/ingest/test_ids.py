"""Only a version of the same article supersedes it."""

import random
from datetime import date

import pytest

from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.window import Window
from tests.sample import sample_rows

NOTICE = (
    "We use cookies to give you the best of this site, and so do all of our many partners. " * 2
)
FOOTER = " ".join(f"Small print number {number} applies." for number in range(60))
ALIKE = {
    "nothing": lambda row: {},
    "titles": lambda row: {"title": "News in brief", "url": None},
    "openings": lambda row: {"text": NOTICE + row["text"], "url": "https://example.org/"},
    "most words": lambda row: {"title": "Briefing", "text": row["text"] + FOOTER, "url": None},
}


def texts(rows):
    return sorted(row["text"] for row in rows)


@pytest.mark.parametrize("alike", ALIKE)
def test_row_numbers_that_start_again_lose_nothing(alike, read, write):
    restart = 74 if alike == "nothing" else 49
    rows = [
        row | ALIKE[alike](row) | {"id": number % restart}
        for number, row in enumerate(sample_rows())
    ]
    result = read(write("a.jsonl", rows[:restart]), write("b.jsonl", rows[restart:]))
    assert (texts(result.rows), result.rejects) == (texts(rows), [])
    assert f"Kept {98 - restart} articles with the id of an unrelated" in result.archive.notes[0]


@pytest.mark.parametrize("missing", ["N/A", "null", "NaN", "-", "#N/A", "1.76E+18", "1,76E+18"])
def test_a_placeholder_is_no_id(missing, read, write):
    rows = [row | {"id": missing} for row in sample_rows()[:60]] + sample_rows()[60:]
    result = read(write("a.jsonl", rows))
    assert texts(result.rows) == texts(rows)
    assert result.archive.notes == (f'Made an id for 60 rows with one such as "{missing}".',)


def test_a_string_that_looks_like_a_number_is_its_own_id(read, write):
    rows = [{"id": id, "text": id} for id in ("12e45", "7", "7.0")]
    assert read(write("a.jsonl", rows))["id"] == ["12e45", "7", "7.0"]
    two = "id,text\n7,The ferry ran aground today\n7.0,Teachers walk out over pay\n"
    assert len(read(write("a.csv", two)).rows) == 2


@pytest.mark.parametrize(
    "edit",
    [
        lambda row: {"title": "A new headline", "text": "Updated at noon. " + row["text"]},
        lambda row: {"text": row["text"] + " " + sample_rows()[50]["text"]},
        lambda row: {"text": row["text"][:80]},
        lambda row: {"title": "All new", "text": "Nothing is left of it.", "url": row["url"]},
    ],
)
def test_an_edit_supersedes(edit, read, write):
    rows = sample_rows()
    edited = rows[3] | {"url": None, "date": "2024-06-01"} | edit(rows[3])
    result = read(write("a.jsonl", [*rows, edited]))
    assert (len(result.rows), result.rows[3]["text"]) == (98, edited["text"])
    assert [(row["row"], row["reason"]) for row in result.rejects] == [(4, "superseded")]


def test_ids_outlast_a_newcomer_and_its_edits_in_any_order(read, write):
    first, second = (row | {"id": 1, "url": None} for row in sample_rows()[:2])
    edit = second | {"text": second["text"] + " More follows.", "date": "2024-06-01"}
    before = read(write("a.jsonl", [first, second]))
    assert before["id"][0] == "1" and before["title"] == [first["title"], second["title"]]
    rows = [first, second, edit, first]
    for seed in range(4):
        random.Random(seed).shuffle(rows)
        after = read(write("a.jsonl", rows), engine=InlineEngine(1 + seed))
        assert (after["id"], after["text"]) == (before["id"], [first["text"], edit["text"]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"date": "2024-03-10"}, {"date": "2024-04-01"}),
        ({"date": "2024-03-10"}, {"date": "2024-01-01", "updated": "2024-03-11"}),
        ({"date": None}, {"date": "2024-01-01"}),
    ],
)
def test_a_window_brings_back_no_superseded_version(old, new, read, write):
    story, other, unrelated = (row | {"url": None} for row in sample_rows()[:3])
    rows = [story | old, story | new, other | old, unrelated | new | {"id": other["id"]}]
    result = read(write("a.jsonl", rows), window=Window(date(2024, 3, 5), date(2024, 3, 20)))
    assert (result["title"], result.archive.outside) == ([other["title"]], 2)
    assert [(row["row"], row["reason"]) for row in result.rejects] == [(1, "superseded")]


def test_versions_are_compared_on_spark(engine, read, write):
    rows = [row | {"id": n % 90, "url": None} for n, row in enumerate(sample_rows())]
    path = write("a.jsonl", [*rows, rows[20] | {"title": "Edited", "date": "2025-01-01"}])
    window = Window(None, date(2024, 12, 31))
    result = read(path, engine=engine, window=window)
    assert (len(result.rows), result.rows) == (97, read(path, window=window).rows)
