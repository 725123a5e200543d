"""Small invented archives: three events of three articles and five one-offs, clean or dirtied."""

import json
from pathlib import Path

from benchmarks.corpora import article_table
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.settings.analysis import AnalysisSettings

ARCHIVES = Path(__file__).parent / "archives"


def rows_in(name):
    rows = map(json.loads, (ARCHIVES / name).read_text(encoding="utf-8").splitlines())
    return [
        row | {"id": f"{row['id']:0>2}", "date": row.get("date", "")[:10] or None} for row in rows
    ]


def fitted(rows, blocks=1):
    """The analyser that a run would choose."""
    engine, table = InlineEngine(), article_table(rows)
    parts = [table.filter([i % blocks == b for i in range(len(table))]) for b in range(blocks)]
    return choose_analyser(engine, engine.distribute(parts), AnalysisSettings())


def cleaned(rows):
    analyser = fitted(rows)
    return [analyser.cleaned(row.get("title"), row.get("text")) for row in rows]
