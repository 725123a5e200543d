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
from commonality_spark.ingest.article_blocks import ArticleBlock
from commonality_spark.ingest.balance import block_count
from commonality_spark.ingest.id_deduplication import RowKeys, separate_articles
from commonality_spark.ingest.id_ranges import own_urls
from commonality_spark.ingest.routing import Routed, gathered, route_by

_CONTAINMENT = 0.5
_COMMON_FROM_IDS = 3
_SAMPLE_ROWS = 500
_FEW_BIGRAMS = 3  # below this in both rows, the id is all there is to go by
_COMPARED_ROWS = 50  # bounds the work for an id that thousands share
_COMPARED_CHARACTERS = 20_000
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_CHOSEN = pa.schema(
    {
        **dict.fromkeys(("block", "position", "range", "rank", "group"), pa.int64()),
        **dict.fromkeys(("content_hash", "url_hash"), pa.uint64()),
    }
)
_MATCHED = pa.schema(dict.fromkeys(("range", "rank", "newest"), pa.int64()))


@dataclass(frozen=True)
class _Version:
    range: int
    rank: int  # among all rows, in the order of ids and newest first
    group: int  # the same for rows of one id
    content_hash: int
    url_hash: int  # 0 unless the address is this id's alone
    bigrams: frozenset[str]


def doubtful_rows(keys: RowKeys) -> np.ndarray:
    """The rows of the ids for which keys cannot tell."""
    differs = ~keys.same_as_newest("content_hash")
    if differs.any():
        urls = own_urls(keys.rows)
        differs &= (urls == 0) | (urls != urls[keys.newest])
    return np.flatnonzero(np.isin(keys.newest, keys.newest[differs]))


def separate_unrelated(
    engine: Engine,
    blocks: Blocks[ArticleBlock],
    ranges: Blocks[RowKeys],
    range_rows: Sequence[int],
    doubtful_bytes: int,
) -> Blocks[RowKeys]:
    """With new ids for the articles that only happen to share one. Only their text is shuffled."""
    starts = np.cumsum([0, *range_rows])
    sample = _with_texts(blocks, ranges.map(_sample, starts)).map(_bigrams).collect()
    common = engine.share(_common_bigrams(chain.from_iterable(sample)))
    doubtful = _with_texts(blocks, ranges.map(_doubtful, starts))
    by_id = doubtful.exchange(route_by, block_count(doubtful_bytes, engine.cores), "group")
    matched = by_id.map(_match_block, common).exchange(route_by, len(ranges), "range")
    return ranges.zip(matched).map(_separated, starts)


def _sample(keys: RowKeys, starts: np.ndarray) -> pa.Table:
    step = -(-starts[-1] // _SAMPLE_ROWS)
    return _chosen(keys, np.arange(-starts[keys.number] % step, len(keys.rows), step), starts)


def _doubtful(keys: RowKeys, starts: np.ndarray) -> pa.Table:
    return _chosen(keys, doubtful_rows(keys), starts)


def _chosen(keys: RowKeys, rows: np.ndarray, starts: np.ndarray) -> pa.Table:
    columns = {
        **{name: keys.column(name)[rows] for name in ("block", "position", "content_hash")},
        "range": np.full(len(rows), keys.number),
        "rank": starts[keys.number] + rows,
        "group": starts[keys.number] + keys.newest[rows],
        "url_hash": own_urls(keys.rows)[rows],
    }
    return pa.table(columns, schema=_CHOSEN)


def _with_texts(blocks: Blocks[ArticleBlock], chosen: Blocks[pa.Table]) -> Blocks[pa.Table]:
    return blocks.zip(chosen.exchange(route_by, len(blocks), "block")).map(_add_texts)


def _add_texts(pair: tuple[ArticleBlock, list[Routed]]) -> pa.Table:
    table = gathered(pair[1], _CHOSEN)
    for name in ("title", "text", "sentences"):
        table = table.append_column(name, pair[0].articles[name].take(table["position"]))
    return table.drop_columns(["block", "position"])


def _separated(pair: tuple[RowKeys, list[Routed]], starts: np.ndarray) -> RowKeys:
    keys, matched = pair[0], gathered(pair[1], _MATCHED)
    rows, versions = (matched[name].to_numpy() - starts[keys.number] for name in ("rank", "newest"))
    newest = keys.newest.copy()
    newest[rows] = versions
    return separate_articles(keys, newest)


def _versions(table: pa.Table) -> Iterator[_Version]:
    for batch in table.to_batches(256):
        for row in batch.to_pylist():
            terms = chain.from_iterable(row.pop("sentences") or ())
            text = " ".join([row.pop("title") or "", row.pop("text") or "", *terms])
            words = _WORD.findall(text[:_COMPARED_CHARACTERS].casefold())
            bigrams = map(" ".join, pairwise(words)) if len(words) > 1 else words
            yield _Version(**row, bigrams=frozenset(bigrams))


def _bigrams(table: pa.Table) -> list[tuple[int, frozenset[str]]]:
    return [(version.group, version.bigrams) for version in _versions(table)]


def _common_bigrams(sample: Iterable[tuple[int, frozenset[str]]]) -> frozenset[str]:
    by_id = defaultdict[int, set[str]](set)
    for group, bigrams in sample:
        by_id[group] |= bigrams
    ids = Counter(chain.from_iterable(by_id.values()))
    return frozenset(bigram for bigram, count in ids.items() if count >= _COMMON_FROM_IDS)


def _match_block(pieces: list[Routed], common: frozenset[str]) -> pa.Table:
    """Each row with the newest version of its article."""
    tables = [piece.rows for piece in pieces if piece.rows is not None]
    versions = _versions(pa.concat_tables(tables).sort_by("rank")) if tables else ()
    matched = [
        {"range": version.range, "rank": version.rank, "newest": newest}
        for _, group in groupby(versions, attrgetter("group"))
        for version, newest in _match_group(group, common)
    ]
    return pa.Table.from_pylist(matched, _MATCHED)


def _match_group(
    versions: Iterable[_Version], common: frozenset[str]
) -> Iterator[tuple[_Version, int]]:
    """Any newer version will do as a match, since a story drifts from one to the next."""
    recent = deque[tuple[_Version, int]](maxlen=_COMPARED_ROWS)
    by_hash: dict[int, int] = {}  # of content or address
    for version in versions:
        hashes = list(filter(None, (version.content_hash, version.url_hash)))
        known = (by_hash[hash] for hash in hashes if hash in by_hash)
        alike = (newest for newer, newest in recent if _is_version(version, newer, common))
        newest = next(chain(known, alike), version.rank)
        by_hash |= dict.fromkeys(hashes, newest)
        if newest == version.rank or len(version.bigrams) >= _FEW_BIGRAMS:
            recent.appendleft((version, newest))
        yield version, newest


def _is_version(older: _Version, newer: _Version, common: frozenset[str]) -> bool:
    longest = max(len(older.bigrams), len(newer.bigrams))
    if not older.bigrams or longest < _FEW_BIGRAMS:
        return True
    shared = older.bigrams & newer.bigrams
    if fewest := min(len(older.bigrams - common), len(newer.bigrams - common)):
        return len(shared - common) >= _CONTAINMENT * fewest
    return len(shared) >= _CONTAINMENT * longest  # a reprint has no bigram of its own
