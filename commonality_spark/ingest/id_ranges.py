"""Shuffling the rows' keys, and never their text, so that the rows of one id meet."""

from bisect import bisect_right
from collections.abc import Sequence
from math import ceil
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.engine.blocks import Blocks
from commonality_spark.ingest.article_blocks import LOCATED_KEYS, ArticleBlock
from commonality_spark.ingest.chunk import Chunk, Summary
from commonality_spark.ingest.id_deduplication import RANGE_KEYS, RowKeys, deduplicate, grouped
from commonality_spark.ingest.routing import Routed, gathered, route

RANGE_ROWS = 400_000  # about 50 MB of keys
_COPY_OF_MADE_ID = r"^([0-9a-f]{16})-\d+$"
_VERSIONS = pa.schema({"id": pa.string(), "version": pa.int64(), "outside": pa.bool_()})


def range_starts(summaries: Sequence[Summary]) -> list[str]:
    """The first id of each range but the first."""
    count = ceil(sum(summary.rows for summary in summaries) / RANGE_ROWS)
    sample = sorted(id for summary in summaries for id in summary.id_sample)
    return sorted({sample[len(sample) * step // count] for step in range(1, count)})


def by_id(blocks: Blocks[ArticleBlock], starts: list[str]) -> Blocks[RowKeys]:
    keys = blocks.map(ArticleBlock.located_keys)
    if starts:  # the ids that share an address may lie in different ranges
        keys = keys.exchange(_split_by_url, len(starts) + 1).map(_only_own_urls)
    return keys.exchange(_split_by_id, len(starts) + 1, starts).map(_deduplicated)


def regrouped(ranges: Blocks[RowKeys], starts: list[str]) -> Blocks[RowKeys]:
    """After ids have changed."""
    if not starts:
        return ranges
    rows = ranges.map(getattr, "rows")
    return rows.exchange(_split_by_id, len(starts) + 1, starts).map(_regrouped)


def own_urls(keys: pa.Table) -> np.ndarray:
    """Each row's address hash, or 0 where several ids have it, as they would a home page's."""
    urls = keys["url_hash"].to_numpy()
    return np.where(np.isin(urls, urls[_is_second_owner(keys)]), 0, urls)


def ids_newer_outside(chunks: Blocks[Chunk], summaries: Sequence[Summary]) -> frozenset[str]:
    """The ids in the window that a row outside it may supersede."""
    outside = [summary.newest_outside for summary in summaries if summary.outside]
    inside = [summary.oldest_inside for summary in summaries if summary.rows]
    if not outside or not inside or max(outside) < min(inside):
        return frozenset()
    count = ceil(sum(summary.rows + summary.outside for summary in summaries) / RANGE_ROWS)
    versions = chunks.exchange(_split_versions, count, min(inside))
    contested = frozenset[str]().union(*versions.map(_contested).collect())
    versions.release()
    return contested


def _is_second_owner(keys: pa.Table) -> np.ndarray:
    """Whether the first row with a row's address has another id."""
    _, first, inverse = np.unique(keys["url_hash"].to_numpy(), True, True)
    return pc.not_equal(keys["id"], keys["id"].take(first[inverse])).to_numpy()


def _with_urls(keys: pa.Table, urls: np.ndarray) -> pa.Table:
    return keys.set_column(keys.column_names.index("url_hash"), "url_hash", pa.array(urls))


def _split_by_url(keys: pa.Table, count: int) -> list[Routed]:
    """Two ids show that an address is shared, so all of a home page's rows need not meet."""
    urls, spare = keys["url_hash"].to_numpy(), _is_second_owner(keys).copy()
    spare[np.unique(np.where(spare, urls, 0), return_index=True)[1]] = False
    urls = np.where(spare, 0, urls)
    targets = np.where(urls == 0, np.arange(len(urls), dtype=np.uint64), urls) % np.uint64(count)
    return route(_with_urls(keys, urls), targets.astype(np.int64), count)


def _only_own_urls(pieces: list[Routed]) -> pa.Table:
    keys = gathered(pieces, LOCATED_KEYS)
    return _with_urls(keys, own_urls(keys))


def _split_by_id(keys: pa.Table, count: int, starts: list[str]) -> list[Routed]:
    if not starts:
        return [Routed(0, keys)]
    ids = pc.replace_substring_regex(keys["id"], _COPY_OF_MADE_ID, r"\1").to_pylist()
    return route(keys, np.array([bisect_right(starts, id) for id in ids], np.int64), count)


def _deduplicated(pieces: list[Routed]) -> RowKeys:
    return deduplicate(pieces[0].target, gathered(pieces, LOCATED_KEYS))


def _regrouped(pieces: list[Routed]) -> RowKeys:
    return grouped(pieces[0].target, gathered(pieces, RANGE_KEYS))


def _split_versions(chunk: Chunk, count: int, oldest_inside: int) -> list[Routed]:
    inside = chunk.keys.select(_VERSIONS.names)
    outside = chunk.outside.filter(pc.greater_equal(chunk.outside["version"], oldest_inside))
    outside = outside.append_column("outside", pa.array(np.ones(len(outside), bool)))
    rows = pa.concat_tables([inside, outside])
    hashes = np.array([crc32(id.encode()) for id in rows["id"].to_pylist()], np.int64)
    return route(rows, hashes % count, count)


def _contested(pieces: list[Routed]) -> list[str]:
    rows = gathered(pieces, _VERSIONS)
    inside = rows.filter(pc.invert(rows["outside"]))
    outside = rows.filter(rows["outside"]).sort_by([("version", "descending")])
    rival = outside["version"].take(pc.index_in(inside["id"], outside["id"]))
    return inside["id"].filter(pc.greater_equal(rival, inside["version"])).to_pylist()
