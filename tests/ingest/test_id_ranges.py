"""Cutting the ids into ranges, and the rejects into blocks, changes no result."""

import random
from datetime import date

import pytest

from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest import balance, chunk, id_ranges, parsing, rejects, versions
from commonality_spark.ingest.window import Window
from tests.sample import sample_rows


def feed(seed):
    """Repeats, edits, shared ids and addresses, rows without an id, and bad rows."""
    generator = random.Random(seed)
    rows = sample_rows()
    for _ in range(70):
        row, other = generator.choice(rows), generator.choice(rows)
        changes = [
            {},
            {"text": f"{row['text']} More follows.", "date": f"2024-0{generator.randint(1, 9)}-01"},
            {"id": other["id"]},
            {"id": None},
            {"url": "https://example.org/", "title": "Edited"},
            {"url": None, "text": "Updated. " + str(row["text"])},
            {"text": 7},
        ]
        rows += [row | generator.choice(changes)] * generator.choice([1, 1, 2])
    generator.shuffle(rows)
    return rows


def in_small_parts(monkeypatch):
    monkeypatch.setattr(id_ranges, "RANGE_ROWS", 40)
    monkeypatch.setattr(chunk, "ID_SAMPLE_STEP", 3)
    monkeypatch.setattr(rejects, "BLOCK_ROWS", 30)


@pytest.fixture
def outcome(read, write, monkeypatch):
    monkeypatch.setattr(versions, "_SAMPLE_ROWS", 50)

    def of(seed, engine):
        rows = feed(seed)
        write("b.json", '{"id": ')
        folder = write("c.jsonl", rows[:90]).parent
        write("a.jsonl", rows[90:])
        window = Window(None, date(2024, 6, 1)) if seed % 2 else None
        result = read(folder, engine=engine, window=window, max_unreadable=0.5)
        archive = result.archive
        assert len(result.rows) + len(result.rejects) + archive.outside == len(rows) + 1
        assert {row["reason"] for row in result.rejects} == {"repeated", "superseded", "unreadable"}
        return result.rows, result.rejects, archive.notes, archive.bytes_by_day

    return of


@pytest.mark.parametrize("seed", range(6))
def test_any_ranges_and_blocks_give_the_same_result(seed, outcome, monkeypatch):
    whole = outcome(seed, InlineEngine(1))
    in_small_parts(monkeypatch)
    monkeypatch.setattr(balance, "_SMALLEST_BLOCK", 1000)
    monkeypatch.setattr(parsing, "CHUNK_BYTES", 9000 if seed < 4 else 1e9)
    assert outcome(seed, InlineEngine(2 + seed)) == whole


@pytest.mark.slow
def test_and_so_does_spark(outcome, engine, monkeypatch):
    monkeypatch.setattr(versions, "_SAMPLE_ROWS", 500)  # as the executors have it
    whole = outcome(1, InlineEngine(1))
    in_small_parts(monkeypatch)
    assert outcome(1, engine) == whole


def test_a_made_id_meets_the_given_id_that_it_equals(read, write, monkeypatch):
    row = sample_rows()[0] | {"id": None}
    made = read(write("a.jsonl", [row]))["id"][0]
    path = write("a.jsonl", [row, row, row | {"id": f"{made}-2"}])
    monkeypatch.setattr(id_ranges, "RANGE_ROWS", 1)
    monkeypatch.setattr(chunk, "ID_SAMPLE_STEP", 1)
    assert read(path)["id"] == [made, f"{made}-2"]
