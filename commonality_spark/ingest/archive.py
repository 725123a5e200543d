"""What reading gives to every later stage."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from commonality_spark.engine.blocks import Blocks

# `number` is added by `numbered`, to as many articles as a method takes at once.
ARTICLE_SCHEMA = pa.schema(
    [
        ("number", pa.int32()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("sentences", pa.list_(pa.list_(pa.string()))),
        ("date", pa.date32()),
        ("utc_seconds", pa.int64()),  # not `time`, which is a name that an input's column may have
        ("url", pa.string()),
        ("source", pa.string()),
        ("label", pa.string()),
        ("parent", pa.string()),
    ]
)
REJECT_SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("row", pa.int64()),  # from 1: the line in JSON Lines and CSV, else the record
        ("id", pa.string()),
        ("reason", pa.string()),
        ("detail", pa.string()),
        ("excerpt", pa.string()),
    ]
)


def article_schema(keep_columns: Sequence[str]) -> pa.Schema:
    """Kept columns are strings, so that their type depends on no format, file or block."""
    kept = {name.lower(): name for name in keep_columns if name.lower() not in ARTICLE_SCHEMA.names}
    return pa.schema([*ARTICLE_SCHEMA, *((name, pa.string()) for name in kept.values())])


@dataclass(frozen=True)
class Archive:
    articles: Blocks[pa.Table]  # cached, with unique ids; ARTICLE_SCHEMA less `number`, then kept
    accepted: int
    articles_by_day: dict[int, int]  # NO_DAY for the undated
    bytes_by_day: dict[int, int]
    rejects: Blocks[pa.Table]  # REJECT_SCHEMA
    rejected: int
    columns: dict[str, str] = field(default_factory=dict)  # the input's name for each one found
    notes: tuple[str, ...] = ()  # what the summary should tell
    outside: int = 0  # rows outside the window: neither accepted nor rejected
