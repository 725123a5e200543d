"""The labelled corpora, which live outside the project."""

import gzip
import json
import os
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.index import build_index
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.settings.analysis import AnalysisSettings
from commonality_spark.text.analyser import Analyser

SHARED = Path(os.environ.get("COMMONALITY_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def corpus_path(name):
    return SHARED / "corpora" / f"{name}.jsonl.gz"


def read_rows(name):
    with gzip.open(corpus_path(name), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def article_table(rows):
    """Clean rows as the reader would give them, in the order of their numbers."""
    return pa.Table.from_pylist(
        [
            row | {"number": number, "date": row.get("date") and date.fromisoformat(row["date"])}
            for number, row in enumerate(sorted(rows, key=lambda row: row["id"]))
        ],
        ARTICLE_SCHEMA,
    )


def index_table(engine, table, blocks=1, analyser=None):
    days = table.sort_by("number")["date"].cast(pa.int32()).fill_null(NO_DAY).to_numpy()
    parts = [table.take(np.arange(first, len(table), blocks)) for first in range(blocks)]
    return build_index(engine, engine.distribute(parts), days, analyser or Analyser())


def analysed(rows):
    """Their index on the inline engine, with the analyser that the command would choose."""
    engine, table = InlineEngine(), article_table(rows)
    analyser = choose_analyser(engine, engine.distribute([table]), AnalysisSettings())
    return index_table(engine, table, 1 + len(rows) // 20_000, analyser)
