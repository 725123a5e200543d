"""Numbering some articles for the methods, which index arrays by article."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.spans import days_of
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine


@dataclass(frozen=True)
class Numbered:
    """`number` is the rank of `id` by code point, so nothing downstream depends on row order."""

    articles: Blocks[pa.Table]  # `number`, and then the archive's columns
    ids: pa.Array  # by number
    days: np.ndarray  # int32 by number, NO_DAY where undated


def numbered(engine: Engine, articles: Blocks[pa.Table]) -> Numbered:
    """`articles` are cached. The driver and a broadcast then hold their ids."""
    keys = pa.concat_tables(articles.map(_keys).collect()).sort_by("id")
    ids = keys["id"].combine_chunks()
    return Numbered(
        articles.map(_with_numbers, engine.share(ids)), ids, days_of(keys["date"]).copy()
    )


def _keys(articles: pa.Table) -> pa.Table:
    return articles.select(["id", "date"])


def _with_numbers(articles: pa.Table, ids: pa.Array) -> pa.Table:
    return articles.add_column(0, "number", pc.index_in(articles["id"], value_set=ids))
