"""Finding articles in all kept runs, though their ids or their wording may have changed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.corrections.recognition import BY_ID, WHOLE, is_among, keys_of
from commonality_spark.lineage.articles import article_hashes, value_hashes
from commonality_spark.store.layout import HASHES
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import story_column

_COLUMNS = ("id", "date", "title", "url", "source", "duplicate_of", "cluster")


@dataclass(frozen=True)
class Versions:
    rows: list[pa.Table]  # by run: their assignments, with `story` and the hash of the `text`
    keys: np.ndarray  # those of theirs that no other article has
    reprints: list[str]  # the ids of the copies that remain
    other_titles: pa.ChunkedArray  # of the newest run that has any of them


@dataclass(frozen=True)
class _Articles:
    table: pa.Table
    keys: np.ndarray

    @staticmethod
    def of(run: Run) -> "_Articles":
        table = run.table("assignments", _COLUMNS)
        story = run.table("assignments", [story_column(run)])
        table = table.append_column("story", story.column(0)).sort_by("id")
        hashes = run.table(HASHES).sort_by("id") if run.has(HASHES) else article_hashes(table)
        return _Articles(
            table.append_column("text", hashes["text"]), keys_of(hashes, table["source"])
        )

    def having(self, keys: np.ndarray) -> np.ndarray:
        return is_among(self.keys, keys).sum(axis=1) > 0


def find_versions(runs: list[Run], ids: np.ndarray, done: np.ndarray) -> Versions:
    """`runs` are newest first. `ids` are hashes, and those in `done` were forgotten before.

    An id means the article that had it last. One that had it earlier is spared if it is still in
    the newest run, as ids may be row numbers.
    """
    known = shared = np.empty(0, np.uint64)
    found: list[pa.Table] = []
    remaining, seen, last_learnt = known, done, 0
    reprints: list[str] = []
    other_titles = pa.chunked_array([], pa.string())
    for position, run in enumerate(runs):
        articles = _Articles.of(run)
        hashes = value_hashes(articles.table["id"])
        named = np.isin(hashes, ids)
        if position:
            reused = np.flatnonzero(named & np.isin(hashes, seen))
            staying = remaining[is_among(remaining, articles.keys[reused])]
            named[reused] = ~is_among(articles.keys[reused], staying).any(axis=1)
        chosen = named | articles.having(known)
        chosen |= articles.having(articles.keys[chosen, WHOLE])  # no hash tells these apart
        own = _own_keys(articles.keys[chosen])
        shared = np.union1d(shared, articles.keys[is_among(articles.keys, own) & ~chosen[:, None]])
        if len(np.setdiff1d(own, np.append(known, shared))):
            last_learnt = position
        known, seen = np.setdiff1d(np.append(known, own), shared), np.append(seen, hashes[named])
        if position == 0:
            remaining = articles.keys[~chosen, BY_ID + 1 :].ravel()
        if chosen.any() and not any(map(len, found)):
            reprints = _copies(articles.table, chosen)
            other_titles = articles.table["title"].filter(~chosen)
        found.append(articles.table.filter(chosen))
    for position, run in enumerate(runs[:last_learnt]):  # it may have another id there
        articles = _Articles.of(run)
        listed = pc.is_in(articles.table["id"], found[position]["id"].combine_chunks())
        found[position] = articles.table.filter(articles.having(known) | listed.to_numpy())
    gone = {id for rows in found for id in rows["id"].to_pylist()}
    titles = pa.concat_tables(rows.select(["title"]) for rows in found)["title"].combine_chunks()
    if last_learnt and not reprints:
        other_titles = other_titles.filter(pc.invert(pc.is_in(other_titles, titles)))
    return Versions(found, known, [id for id in reprints if id not in gone], other_titles)


def _own_keys(keys: np.ndarray) -> np.ndarray:
    keys[keys[:, BY_ID + 1 :].any(axis=1), BY_ID] = 0
    return np.setdiff1d(keys, np.uint64(0))


def _copies(table: pa.Table, chosen: np.ndarray) -> list[str]:
    """Those that the run took for the same article, or that have its text or its day's title."""
    original = pc.coalesce(table["duplicate_of"], table["id"])
    headline = pc.binary_join_element_wise(table["title"], table["date"].cast(pa.string()), "\n")
    same = np.zeros(len(table), bool)
    for column in (original, table["text"], headline):
        own = column.filter(chosen).drop_null().combine_chunks()
        same |= pc.is_in(column, own).to_numpy()
    return table["id"].filter(same & ~chosen).to_pylist()
