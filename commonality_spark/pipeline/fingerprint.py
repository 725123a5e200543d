"""Telling that a run would only repeat the latest one."""

import hashlib
import json
from dataclasses import replace
from typing import TYPE_CHECKING

from commonality_spark.settings.load import Settings, settings_to_dict
from commonality_spark.settings.store import StoreSettings

if TYPE_CHECKING:
    import pyarrow as pa

    from commonality_spark.ingest.archive import Archive

_ROWS_AT_ONCE = 512


def settings_fingerprint(settings: Settings) -> str:
    """Of the settings that decide what becomes of given articles."""
    deciding = settings_to_dict(replace(settings, store=StoreSettings()))
    for section in {"rules", "auto", "paper"} - {settings.method}:
        del deciding[section]
    text = json.dumps(deciding, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def content_fingerprint(archive: "Archive") -> str:
    """Of the accepted articles, in any order and files, and the count of the rejected."""
    total = sum(archive.articles.map(_sum_of_row_hashes).collect())
    return f"{total % 2**128:032x}-{archive.rejected}"


def _sum_of_row_hashes(articles: "pa.Table") -> int:
    import orjson
    import xxhash

    total = 0
    for batch in articles.to_batches(_ROWS_AT_ONCE):
        rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        total += sum(map(xxhash.xxh3_128_intdigest, map(orjson.dumps, rows)))
    return total
