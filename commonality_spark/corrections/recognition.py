"""Recognising a forgotten article when it is read again. Only hashes of it are kept."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.spans import days_of
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import Files, join
from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.ingest.archive import Archive
from commonality_spark.lineage.articles import article_hashes, value_hashes
from commonality_spark.model.part_files import read_parquet
from commonality_spark.model.saved import damage_reported
from commonality_spark.store.layout import RUNS
from commonality_spark.store.reading import Run
from commonality_spark.text.display import counted

FORGOTTEN = "forgotten"  # beside a store's runs, so that removing a run brings nothing back
FORGOTTEN_SCHEMA = pa.schema([("kind", pa.string()), ("hash", pa.uint64())])
# An article is the same if it agrees in all fields of one key. The stored hashes depend on these.
KEYS = (
    ("id",),  # only for an article of which nothing else is known
    ("id", "text"),
    ("id", "title"),
    ("id", "url"),
    ("url", "date"),
    ("url", "text"),
    ("url", "title"),
    ("title", "date", "source"),
    ("text", "date", "source"),
    ("text", "title", "url", "date", "source"),
)
BY_ID, WHOLE = 0, len(KEYS) - 1
_CELL_BORDER = re.compile(r'["\t]|, ?')


def keys_of(hashes: pa.Table, sources: pa.ChunkedArray) -> np.ndarray:
    """uint64 [article, key], or 0 where it lacks a field. `hashes` is ARTICLE_HASHES."""
    fields = {name: hashes[name].fill_null(0).to_numpy() for name in ("text", "title", "url")}
    fields["id"], fields["source"] = value_hashes(hashes["id"]), value_hashes(sources)
    fields["date"] = days_of(hashes["date"]).astype(np.uint64)
    keys = np.empty((len(hashes), len(KEYS)), np.uint64)
    for number, names in enumerate(KEYS):
        key = _key(number, [fields[name] for name in names])
        needed = {"text"} if number == WHOLE else set(names) - {"date", "source"}
        keys[:, number] = key * np.all([fields[name] != 0 for name in needed], axis=0)
    return keys


def keys_of_ids(ids: np.ndarray) -> np.ndarray:
    """Of ids' hashes."""
    return _key(BY_ID, [ids])


def is_among(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """In the shape of `keys`. NumPy's own would sort them all."""
    found = pc.is_in(keys.ravel(), pa.array(wanted[wanted != 0]))
    return found.to_numpy(zero_copy_only=False).reshape(keys.shape)


def hashes_of(texts: list[str]) -> np.ndarray:
    return value_hashes(pa.chunked_array([texts], pa.string()))


@dataclass(frozen=True)
class Forgotten:
    keys: np.ndarray  # from `keys_of`
    ids: np.ndarray  # the hashes of their ids and titles, by which a rejected row is known
    titles: np.ndarray

    @staticmethod
    def load(files: Files, store: str) -> "Forgotten":
        with damage_reported(folder := join(store, FORGOTTEN)):
            tables = [read_parquet(files.read_bytes(each.uri)) for each in files.entries(folder)]
        table = pa.concat_tables([FORGOTTEN_SCHEMA.empty_table(), *tables])
        kinds = (table.filter(pc.field("kind") == kind) for kind in ("key", "id", "title"))
        return Forgotten(*(rows["hash"].to_numpy() for rows in kinds))

    @staticmethod
    def beside(run: Run) -> "Forgotten | None":
        """Those of the store that the run is in, if it is in one."""
        in_store = re.fullmatch(rf"(.*/)?{RUNS}/\d+/*", run.uri)
        return Forgotten.load(run.files, in_store[1] or ".") if in_store else None

    def file(self) -> bytes:
        parts = {"key": self.keys, "id": self.ids, "title": self.titles}
        kinds = [kind for kind, hashes in parts.items() for _ in hashes]
        columns = [kinds, np.concatenate(list(parts.values()))]
        return parquet_bytes(pa.table(columns, schema=FORGOTTEN_SCHEMA))

    def in_rejects(self, rejects: pa.Table) -> np.ndarray:
        """A row that could not be read has no id, but its excerpt may quote that or its title."""
        found = np.isin(value_hashes(rejects["id"]), self.ids)
        quotable = np.append(self.ids, self.titles)
        for row, excerpt in enumerate(rejects["excerpt"].to_pylist()):
            if excerpt:
                cells = [*_CELL_BORDER.split(excerpt), *excerpt.split('"'), *excerpt.split("\t")]
                found[row] |= np.isin(hashes_of(cells), quotable).any()
        return found


def without_forgotten(engine: Engine, archive: Archive, forgotten: Forgotten) -> Archive:
    if len(forgotten.ids) == 0:
        return archive
    shared = engine.share(forgotten)
    archive = replace(archive, rejects=archive.rejects.map(_without_quotes, shared))
    found = pa.concat_tables(archive.articles.map(_recognised, shared).collect())
    if len(found) == 0:
        return archive
    by_day = dict(archive.articles_by_day)
    for day in days_of(found["date"]).tolist():
        by_day[day] -= 1
    by_day = {day: count for day, count in by_day.items() if count}
    return replace(
        archive,
        articles=archive.articles.map(_without, engine.share(found["id"].combine_chunks())),
        accepted=archive.accepted - len(found),
        articles_by_day=by_day,
        bytes_by_day={day: archive.bytes_by_day[day] for day in by_day},
        notes=(*archive.notes, f"Left out {counted(len(found), 'forgotten article')}."),
    )


def blanked(rejects: pa.Table, chosen: np.ndarray) -> pa.Table:
    """The rows stay, so that they are still counted. A file's name may be the article's id."""
    for name in ("file", "id", "detail", "excerpt"):
        column = pc.if_else(chosen, None, rejects[name])
        rejects = rejects.set_column(rejects.column_names.index(name), name, column)
    return rejects


def _key(number: int, fields: list[np.ndarray]) -> np.ndarray:
    key = np.full(len(fields[0]), number + 1, np.uint64)
    for field in fields:
        key = (key ^ field) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    return key


def _recognised(articles: pa.Table, forgotten: Forgotten) -> pa.Table:
    keys = keys_of(article_hashes(articles), articles["source"])
    return articles.select(["id", "date"]).filter(is_among(keys, forgotten.keys).any(axis=1))


def _without(articles: pa.Table, ids: pa.Array) -> pa.Table:
    found = pc.is_in(articles["id"], ids)
    return articles.filter(pc.invert(found)) if pc.any(found).as_py() else articles


def _without_quotes(rejects: pa.Table, forgotten: Forgotten) -> pa.Table:
    return blanked(rejects, forgotten.in_rejects(rejects))
