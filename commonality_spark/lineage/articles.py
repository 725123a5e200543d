"""Which of the latest run's articles each article is. An id alone may be a reused row number."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from commonality_spark.core.placement import NO_DAY
from commonality_spark.lineage.schemas import ARTICLE_HASHES

NOT_BEFORE = -1


@dataclass(frozen=True)
class Succession:
    """How a run's articles follow from those of the run before."""

    earlier: np.ndarray  # an article: its row in the run before, or NOT_BEFORE
    removed: int

    @property
    def was_here(self) -> np.ndarray:
        return self.earlier != NOT_BEFORE

    @staticmethod
    def between(before: pa.Table, now: pa.Table) -> "Succession":
        """Of two ARTICLE_HASHES tables: by id where content agrees, and the rest by content."""
        earlier = _by_id(before, now)
        for name in ("text", "title"):
            left = np.setdiff1d(np.arange(len(before)), earlier)
            old_keys, old_rows = _unique_keys(before, left, name)
            new_keys, new_rows = _unique_keys(now, np.flatnonzero(earlier == NOT_BEFORE), name)
            _, old, new = np.intersect1d(old_keys, new_keys, return_indices=True)
            earlier[new_rows[new]] = old_rows[old]
        return Succession(earlier, len(before) - int(np.count_nonzero(earlier != NOT_BEFORE)))


def article_hashes(articles: pa.Table) -> pa.Table:
    """Of a table with `id`, `date`, `title` and `url`, and maybe `text` and `sentences`."""
    texts = pa.nulls(len(articles), pa.uint64())
    if "text" in articles.column_names:
        texts = pc.coalesce(_hashes(articles["text"]), _hashes(articles["sentences"]))
    columns = [articles["id"], articles["date"], texts]
    columns += [_hashes(articles["title"]), _hashes(articles["url"])]
    return pa.table(columns, ARTICLE_HASHES.names).cast(ARTICLE_HASHES)


def has_body(articles: pa.Table) -> np.ndarray:
    has_text = pc.match_substring_regex(articles["text"], r"\S").fill_null(False)
    has_sentences = pc.greater(pc.list_value_length(articles["sentences"]), 0).fill_null(False)
    return pc.or_(has_text, has_sentences).to_numpy()


def value_hashes(values: pa.ChunkedArray) -> np.ndarray:
    """Of each string, number or list; 0 for a null or an empty one."""
    if values.null_count == len(values):
        return np.zeros(len(values), np.uint64)
    if pa.types.is_list(values.type):
        encoded = [str(value).encode() if value else None for value in values.to_pylist()]
    else:
        encoded = values.cast(pa.string()).cast(pa.binary()).to_pylist()
    hashes = (xxhash.xxh3_64_intdigest(value) if value else 0 for value in encoded)
    return np.fromiter(hashes, np.uint64, len(values))


def _hashes(values: pa.ChunkedArray) -> pa.Array:
    hashes = value_hashes(values)
    return pa.array(hashes, mask=hashes == 0)


def _by_id(before: pa.Table, now: pa.Table) -> np.ndarray:
    """An edit leaves the text, the title or the address as it was."""
    rows = pc.index_in(now["id"], value_set=before["id"].combine_chunks())
    same_id = before.take(rows)
    agrees, checkable = np.zeros((2, len(now)), bool)
    for name in ("text", "title", "url"):
        agrees |= pc.equal(same_id[name], now[name]).fill_null(False).to_numpy()
        checkable |= same_id[name].is_valid().to_numpy()
    return np.where(agrees | ~checkable, rows.fill_null(NOT_BEFORE).to_numpy(), NOT_BEFORE)


def _unique_keys(table: pa.Table, rows: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The keys, of a hash and a day, that only one of `rows` has; and those rows."""
    rows = rows[table[name].is_valid().to_numpy()[rows]]
    days = table["date"].take(rows).cast(pa.int32()).fill_null(NO_DAY).to_numpy()
    hashes = table[name].take(rows).to_numpy()
    keys, first, counts = np.unique(
        hashes.view(np.int64) + days, return_index=True, return_counts=True
    )
    return keys[counts == 1], rows[first[counts == 1]]
