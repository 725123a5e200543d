"""Which rows of one id are versions of one article, and which only happen to share it.

Two rows are versions if they have an address that no other id has, or if half of the shorter one's
word bigrams are in the other (Broder's containment). Bigrams that the articles of several ids hold
are a template or a footer, and are not counted.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from operator import attrgetter

import numpy as np
import pyarrow as pa

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.balance import block_count
from commonality_spark.ingest.chunk import Chunk, Summary, spans_of
from commonality_spark.ingest.id_deduplication import RowKeys

_CONTAINMENT = 0.5
_COMMON_FROM_IDS = 3
_SAMPLE_ROWS = 500
_FEW_BIGRAMS = 3  # below this in both rows, the id is all there is to go by
_COMPARED_ROWS = 50  # bounds the work for an id that thousands share
_COMPARED_CHARACTERS = 20_000
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


@dataclass(frozen=True)
class _Version:
    row: int
    rank: int  # in the order of ids, newest first
    group: int  # the same for rows of one id
    content_hash: int
    url_hash: int  # 0 unless the address is this id's alone
    bigrams: frozenset[str]


def newest_versions(
    engine: Engine, chunks: Blocks[Chunk], summaries: Sequence[Summary], keys: RowKeys
) -> np.ndarray:
    """For each row, the newest version of its article. Spark runs only where keys cannot tell."""
    newest = keys.newest.copy()
    differs = ~keys.same_as_newest("content_hash")
    if not differs.any():
        return newest
    urls = _identifying_urls(keys)
    doubtful = differs & ((urls == 0) | (urls != urls[newest]))
    rows = np.flatnonzero(np.isin(newest, newest[doubtful]))
    if not len(rows):
        return newest

    sample = np.sort(keys.order[:: -(-len(keys.order) // _SAMPLE_ROWS)])
    with engine.share(_keys_by_chunk(sample, summaries, keys, urls)) as sampled:
        common = _common_bigrams(chain.from_iterable(chunks.map(_sampled, sampled).collect()))
    count = block_count(int(keys.column("size")[rows].sum()), engine.cores)
    with (
        engine.share(_keys_by_chunk(rows, summaries, keys, urls)) as wanted,
        engine.share(common) as shared,
    ):
        by_id = chunks.exchange(_split_by_id, count, wanted)
        for matched in by_id.map(_match_block, shared).collect():
            newest[matched[:, 0]] = matched[:, 1]
        by_id.release()
    return newest


def _identifying_urls(keys: RowKeys) -> np.ndarray:
    """Each row's address hash, or 0 where several ids have it, as they would a home page's."""
    urls = keys.column("url_hash")
    _, first, inverse = np.unique(urls, return_index=True, return_inverse=True)
    shared = inverse[keys.newest != keys.newest[first[inverse]]]
    return np.where(np.isin(inverse, shared), 0, urls)


def _keys_by_chunk(
    rows: np.ndarray, summaries: Sequence[Summary], keys: RowKeys, urls: np.ndarray
) -> dict[int, pa.Table]:
    ranks = np.zeros(len(keys.rows), np.int64)
    ranks[keys.order] = np.arange(len(keys.order))
    columns = {"rank": ranks, "group": keys.newest, "url_hash": urls}
    columns["content_hash"] = keys.column("content_hash")
    tables = {}
    for summary, span in zip(summaries, spans_of(summaries), strict=True):
        inside = rows[slice(*np.searchsorted(rows, [span.start, span.stop]))]
        chosen = {name: values[inside] for name, values in columns.items()}
        tables[summary.key] = pa.table({"index": inside - span.start, "row": inside, **chosen})
    return tables


def _with_texts(chunk: Chunk, wanted: dict[int, pa.Table]) -> pa.Table:
    table = chunk.look_up(wanted)
    for name in ("title", "text", "sentences"):
        table = table.append_column(name, chunk.articles[name].take(table["index"]))
    return table.drop_columns("index")


def _versions(table: pa.Table) -> Iterator[_Version]:
    for batch in table.to_batches(256):
        for row in batch.to_pylist():
            terms = chain.from_iterable(row.pop("sentences") or ())
            text = " ".join([row.pop("title") or "", row.pop("text") or "", *terms])
            words = _WORD.findall(text[:_COMPARED_CHARACTERS].casefold())
            bigrams = map(" ".join, pairwise(words)) if len(words) > 1 else words
            yield _Version(**row, bigrams=frozenset(bigrams))


def _sampled(chunk: Chunk, wanted: dict[int, pa.Table]) -> list[tuple[int, frozenset[str]]]:
    return [(version.group, version.bigrams) for version in _versions(_with_texts(chunk, wanted))]


def _common_bigrams(sample: Iterable[tuple[int, frozenset[str]]]) -> frozenset[str]:
    by_id = defaultdict[int, set[str]](set)
    for group, bigrams in sample:
        by_id[group] |= bigrams
    ids = Counter(chain.from_iterable(by_id.values()))
    return frozenset(bigram for bigram, count in ids.items() if count >= _COMMON_FROM_IDS)


def _split_by_id(chunk: Chunk, count: int, wanted: dict[int, pa.Table]) -> list[pa.Table]:
    table = _with_texts(chunk, wanted)
    blocks = table["group"].to_numpy() % count
    return [table.filter(blocks == block) for block in range(count)]


def _match_block(pieces: list[pa.Table], common: frozenset[str]) -> np.ndarray:
    """Pairs of a row and the newest version of its article."""
    versions = _versions(pa.concat_tables(pieces).sort_by("rank"))
    groups = groupby(versions, attrgetter("group"))
    pairs = [pair for _, group in groups for pair in _match_group(group, common)]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _match_group(versions: Iterable[_Version], common: frozenset[str]) -> Iterator[tuple[int, int]]:
    """Any newer version will do as a match, since a story drifts from one to the next."""
    recent = deque[tuple[_Version, int]](maxlen=_COMPARED_ROWS)
    by_hash: dict[int, int] = {}  # of content or address
    for version in versions:
        hashes = list(filter(None, (version.content_hash, version.url_hash)))
        known = (by_hash[hash] for hash in hashes if hash in by_hash)
        alike = (newest for newer, newest in recent if _is_version(version, newer, common))
        newest = next(chain(known, alike), version.row)
        by_hash |= dict.fromkeys(hashes, newest)
        if newest == version.row or len(version.bigrams) >= _FEW_BIGRAMS:
            recent.appendleft((version, newest))
        yield version.row, newest


def _is_version(older: _Version, newer: _Version, common: frozenset[str]) -> bool:
    longest = max(len(older.bigrams), len(newer.bigrams))
    if not older.bigrams or longest < _FEW_BIGRAMS:
        return True
    shared = older.bigrams & newer.bigrams
    if fewest := min(len(older.bigrams - common), len(newer.bigrams - common)):
        return len(shared - common) >= _CONTAINMENT * fewest
    return len(shared) >= _CONTAINMENT * longest  # a reprint has no bigram of its own
