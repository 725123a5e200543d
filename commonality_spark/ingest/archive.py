"""What reading gives to every later stage."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.engine.blocks import Blocks

# `number` is the rank of `id` by code point, so nothing downstream depends on row order.
ARTICLE_SCHEMA = pa.schema(
    [
        ("number", pa.int32()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("sentences", pa.list_(pa.list_(pa.string()))),
        ("date", pa.date32()),
        ("url", pa.string()),
        ("source", pa.string()),
        ("label", pa.string()),
        ("parent", pa.string()),
    ]
)


@dataclass(frozen=True)
class Archive:
    articles: Blocks[pa.Table]  # cached; ARTICLE_SCHEMA, then any kept columns
    ids: pa.Array  # by number
    days: np.ndarray  # int32 by number, NO_DAY where undated
    rejects: Blocks[pa.Table]
    rejected: int
