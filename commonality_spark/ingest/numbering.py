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
    """`articles` are cached. The driver then holds their ids, and a broadcast their numbers."""
    blocks = articles.map(_keys).collect()
    keys = pa.concat_tables(blocks)
    order = pc.sort_indices(keys["id"]).to_numpy()
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    parts = np.split(numbers, np.cumsum([len(block) for block in blocks])[:-1])
    by_first_id = {_first_id(block): part for block, part in zip(blocks, parts, strict=True)}
    keys = keys.take(order)
    return Numbered(
        articles.map(_with_numbers, engine.share(by_first_id)),
        keys["id"].combine_chunks(),
        days_of(keys["date"]).copy(),
    )


def _keys(articles: pa.Table) -> pa.Table:
    return articles.select(["id", "date"])


def _first_id(articles: pa.Table) -> str | None:
    return articles["id"][0].as_py() if len(articles) else None


def _with_numbers(articles: pa.Table, by_first_id: dict[str | None, np.ndarray]) -> pa.Table:
    return articles.add_column(0, "number", pa.array(by_first_id[_first_id(articles)]))
