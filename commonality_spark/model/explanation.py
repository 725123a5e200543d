"""Why a run put an article where it did, from the run folder alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.core.placer import Placer, Stories, rank
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.spans import UNDATED, days_of
from commonality_spark.errors import InputError
from commonality_spark.model.groups import Clusters
from commonality_spark.model.model import Model
from commonality_spark.model.part import Part
from commonality_spark.model.stored_sets import STORED_SETS, unpack
from commonality_spark.store.layout import CORRECTED_ARTICLES, part_prefix
from commonality_spark.store.manifest import damaged
from commonality_spark.store.reading import Run, Where
from commonality_spark.store.stories import story_column


@dataclass(frozen=True)
class Share:
    words: list[str]  # a term, or the two of a pair
    share: float  # of the score
    members: int  # U: the cluster's articles that hold it
    everywhere: int  # U⁰: the archive's


@dataclass(frozen=True)
class Match:
    cluster: int  # the id of the cluster, or of the story
    name: str
    score: float
    floor: float  # an unseen article joins above this score
    shares: list[Share]  # largest first; they add up to the score


@dataclass(frozen=True)
class Explanation:
    """The nearest and the runner-up are among those whose dates admit the article."""

    id: str
    title: str | None
    duplicate_of: str | None  # a copy goes with its original, so the matches are the original's
    cluster: int | None
    reason: str | None
    score: float
    match: Match | None  # its cluster, or else the nearest
    runner_up: Match | None
    story: int | None
    story_match: Match | None  # its story, or else the nearest
    story_runner_up: Match | None
    by_neighbours: bool  # the run grouped articles by their neighbours, not by the scores alone
    correction: int | None  # the number of the editor's correction that put it there


@dataclass(frozen=True)
class _Article:
    sets: Sentences
    days: np.ndarray  # its one day, or NO_DAY


@dataclass(frozen=True)
class _Level:
    scorer: Placer | Stories
    ids: np.ndarray  # by the scorer's numbers
    named: Clusters


def explain(run: Run, id: str) -> Explanation:
    story_ids = story_column(run)
    row = _row_of(run, id, ["title", "duplicate_of", "cluster", "reason", "score", story_ids])
    model = Model.load(run, [UNDATED if row["day"] == NO_DAY else row["day"]])
    (number,) = model.part_files
    scored = _row_of(run, row["duplicate_of"], []) if row["duplicate_of"] else row
    if model.by_day.of(np.array([scored["day"]]))[0] != number:  # its terms have other numbers
        scored = row
    part, story = model.part(number), row[story_ids]
    article = _Article(_sets_of(run, scored["id"], number), np.array([scored["day"]], np.int32))
    clusters = _Level(part.placer, part.cluster_ids, model.clusters)
    match, runner_up = story_match, story_runner_up = _best_two(
        part, article, clusters, row["cluster"]
    )
    if part.placer.stories:
        stories = _Level(part.placer.stories, part.story_ids, model.stories)
        story_match, story_runner_up = _best_two(part, article, stories, story)
    return Explanation(
        id=id,
        title=row["title"],
        duplicate_of=row["duplicate_of"],
        cluster=row["cluster"],
        reason=row["reason"],
        score=row["score"],
        match=match,
        runner_up=runner_up,
        story=story,
        story_match=story_match,
        story_runner_up=story_runner_up,
        by_neighbours=part.placer.known is not None,
        correction=_correction_of(run, id, (row["cluster"] or 0, story or 0)),
    )


def _correction_of(run: Run, id: str, place: tuple[int, int]) -> int | None:
    pins = (
        run.rows(CORRECTED_ARTICLES, None, _is("id", id)) if run.has(CORRECTED_ARTICLES) else None
    )
    numbers = [
        pin["correction"]
        for pin in (pins.to_pylist() if pins else ())
        if (pin["cluster"], pin["story"]) == place != (pin["from_cluster"], pin["from_story"])
    ]
    return max(numbers, default=None)


def _row_of(run: Run, id: str, columns: list[str]) -> dict[str, Any]:
    """With its `id` and `day`."""
    rows = run.rows("assignments", list(dict.fromkeys(["id", "date", *columns])), _is("id", id))
    if len(rows) == 0:
        examples = next(run.tables("assignments", ["id"]))["id"].slice(0, 1).to_pylist()
        such_as = "".join(f', such as "{example}",' for example in examples)
        raise InputError(
            f'{run.uri} has no article "{id}". Its ids{such_as} are in '
            "assignments/; a row that was not accepted is in rejects/."
        )
    return rows.to_pylist()[0] | {"day": int(days_of(rows["date"])[0])}


def _is(column: str, value: str | int) -> Where:
    return Where([column], lambda table: pc.equal(table[column], value))


def _sets_of(run: Run, id: str, part: int) -> Sentences:
    """Only the file that holds the article has its sets decoded."""
    where, prefix = _is("id", id), f"{STORED_SETS}/{part_prefix(part)}"
    if run.manifest["format_version"] < 3:
        rank = pc.sum(pc.less(run.table("assignments", ["id"])["id"], id)).as_py()
        where, prefix = _is("number", rank), f"{STORED_SETS}/"
    for path in run.manifest["files"]:
        if path.startswith(prefix) and len(rows := run.rows(path, ["sets"], where)):
            return unpack(rows["sets"])
    raise damaged(run.uri, f"{STORED_SETS}/ lacks an article")


def _best_two(
    part: Part, article: _Article, groups: _Level, chosen: int | None
) -> tuple[Match | None, Match | None]:
    """Ranked as the run ranked them, with its own choice first."""
    level = groups.scorer
    given = np.append(np.flatnonzero(groups.ids == chosen), NO_CLUSTER)[:1].astype(np.int32)
    scores = part.placer.scores(article.sets, level.index)
    ranked = rank(scores, part.placer.shortlist, level.calendar, article.days, given)
    best = ranked.cluster[:2]
    matches = [
        Match(
            cluster=int(groups.ids[group]),
            name=groups.named.name[row].as_py(),
            score=float(score),
            floor=float(level.floor[group]),
            shares=_shares(part, article.sets, level, group),
        )
        for group, row, score in zip(
            best, groups.named.rows(groups.ids[best]), ranked.similarity, strict=False
        )
    ]
    first, second, *_ = [*matches, None, None]
    return first, second


def _shares(part: Part, sets: Sentences, level: Placer | Stories, group: int) -> list[Share]:
    """The scorer itself gives the shares, with each entry of the profile as a cluster."""
    entries = np.flatnonzero(level.profiles.cluster == group)
    apart = np.zeros(len(level.profiles.cluster), np.int32)
    apart[entries] = np.arange(1, len(entries) + 1)
    parts = part.placer.scores(sets, replace(level.index, count=len(entries) + 1, cluster=apart))
    parts = parts.keep(parts.cluster > 0)
    order = np.lexsort((parts.cluster, -parts.similarity))
    held = level.profiles.take(entries[parts.cluster[order] - 1])
    words = zip(part.written(held.first), part.written(held.second), strict=True)
    distinct = [list(dict.fromkeys(pair)) for pair in words]
    shares = parts.similarity[order].tolist()
    return list(map(Share, distinct, shares, held.members.tolist(), held.everywhere.tolist()))
