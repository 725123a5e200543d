"""Reading on the inline engine, with the result as plain rows."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import date

import pyarrow as pa
import pytest

from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.reading import read_archive
from commonality_spark.settings.input import InputSettings


@dataclass(frozen=True)
class Read:
    archive: Archive
    rows: list[dict]
    rejects: list[dict]

    @staticmethod
    def of(archive):
        rows = pa.concat_tables(archive.articles.collect()).sort_by("id").to_pylist()
        rejects = pa.concat_tables(archive.rejects.collect()).to_pylist()
        assert archive.accepted == len(rows) == len({row["id"] for row in rows})
        days = (row["date"] and (row["date"] - date(1970, 1, 1)).days for row in rows)
        assert archive.articles_by_day == Counter(NO_DAY if day is None else day for day in days)
        assert len(rejects) == archive.rejected
        return Read(archive, rows, rejects)

    def __getitem__(self, column):
        return [row[column] for row in self.rows]


@pytest.fixture
def rows_of():
    return Read.of


@pytest.fixture
def read():
    def run(*inputs, engine=None, window=None, **settings):
        paths = [str(path) for path in inputs]
        engine = engine or InlineEngine(2)
        return Read.of(read_archive(engine, paths, InputSettings(**settings), window))

    return run


@pytest.fixture
def write(tmp_path):
    """Write bytes, text, or rows as JSON Lines."""

    def run(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row, default=str) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return run


@pytest.fixture
def articles():
    def make(count, words=5):
        return [
            {
                "id": f"a{number:05d}",
                "title": f'Café "{number}"; 東京',
                "text": f'Story {number}, told\tso.\n"Quoted" \\ line. ' + "word " * words,
                "date": f"2024-01-{1 + number % 28:02d}",
            }
            for number in range(count)
        ]

    return make
