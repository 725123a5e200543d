"""Finding what an editor names in a store's latest run, or saying why it is not there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.corrections.log import NOUNS
from commonality_spark.errors import InputError
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.store.levels import EVENTS, STORIES, Level
from commonality_spark.store.reading import Run, Where

_COLUMNS = ("id", "date", "title", "url", "source", "duplicate_of", "score", "nearest")


@dataclass(frozen=True)
class Article:
    id: str
    date: date | None
    title: str | None
    url: str | None
    source: str | None
    duplicate_of: str | None
    score: float
    nearest: int | None
    cluster: int  # or NO_GROUP
    story: int

    def group(self, level: Level) -> int:
        return self.cluster if level == EVENTS else self.story


def among(**values: Collection[str] | Collection[int] | Collection[bytes]) -> Where:
    """The rows in which any of these columns has one of its values."""

    def test(table: pa.Table) -> pa.ChunkedArray:
        chosen = np.zeros(len(table), bool)
        for name, wanted in values.items():
            value_set = pa.array(list(wanted), table[name].type)
            chosen |= pc.is_in(table[name], value_set, skip_nulls=True).to_numpy()
        return pa.chunked_array([chosen])

    return Where(list(values), test)


def articles_where(run: Run, where: Where) -> list[Article]:
    rows = run.rows("assignments", [*_COLUMNS, "cluster", "story"], where).sort_by("id")
    return [
        Article(**row | {key: row[key] or NO_GROUP for key in ("cluster", "story")})
        for row in rows.to_pylist()
    ]


def members(run: Run, level: Level, ids: Collection[int]) -> list[Article]:
    return articles_where(run, among(**{level.key: ids}))


def with_copies(run: Run, ids: Sequence[str]) -> list[Article]:
    """These articles, their originals, and all copies of those."""
    named = articles_where(run, among(id=ids))
    if missing := sorted(set(ids) - {article.id for article in named}):
        example = next(run.tables("assignments", ["id"]))["id"].slice(0, 1).to_pylist()
        such_as = "".join(f', such as "{id}",' for id in example)
        raise InputError(
            f'{run.uri} has no article "{missing[0]}". Its ids{such_as} are listed by '
            "`commonality show STORE EVENT --articles`."
        )
    originals = {article.duplicate_of or article.id for article in named}
    return articles_where(run, among(id=originals, duplicate_of=originals))


def require_live(previous: Previous, level: Level, ids: Sequence[int]) -> None:
    for id in ids:
        if not 0 < id <= previous.highest_id or not previous.registers[level].sizes(np.array([id])):
            raise InputError(_why_missing(previous, level, id))


def name_of(previous: Previous, level: Level, id: int) -> str | None:
    """The last that it had."""
    return previous.registers[level].rows(np.array([id]))["name"][0].as_py()


def _why_missing(previous: Previous, level: Level, id: int) -> str:
    noun, register = NOUNS[level], previous.registers[level]
    listing = "commonality show STORE" + " --stories" * (level == STORIES)
    if id not in register.ids:
        other = STORIES if level == EVENTS else EVENTS
        if id in previous.registers[other].live:
            return (
                f"There is no {noun} {id}, but there is {NOUNS[other]} {id}. "
                "Say which level you mean: --story or --to-story for a story."
            )
        return f"The store has no {noun} {id}. `{listing}` lists the ids."
    (row,) = register.rows(np.array([id])).to_pylist()
    successor = row["merged_into"]
    while successor is not None and successor not in register.live:
        successor = register.rows(np.array([successor]))["merged_into"][0].as_py()
    if successor is not None:
        return f"{noun.capitalize()} {id} was merged into {noun} {successor}. Use {successor}."
    return (
        f"{noun.capitalize()} {id} ended after run {row['last_run']}, and has no articles. "
        f"`{listing}` lists the present ids."
    )
