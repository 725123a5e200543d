"""Why a run put an article where it did, from the run folder alone."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.core.placer import Placer, Stories, rank
from commonality_spark.core.sentences import Sentences
from commonality_spark.errors import InputError
from commonality_spark.model.model import Clusters, Model
from commonality_spark.model.stored_sets import STORED_SETS, unpack
from commonality_spark.store.manifest import damaged
from commonality_spark.store.reading import Run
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


@dataclass(frozen=True)
class _Article:
    sets: Sentences
    days: np.ndarray  # its one day, or NO_DAY


def explain(run: Run, id: str) -> Explanation:
    model, story_ids = Model.load(run), story_column(run)
    columns = ["id", "title", "duplicate_of", "cluster", "reason", "score"]
    assignments = run.table("assignments", list(dict.fromkeys([*columns, "date", story_ids])))
    row = _row_of(assignments, id, run).to_pylist()[0]
    scored = row["duplicate_of"] or id
    article = _Article(
        _sets_of(run, pc.sum(pc.less(assignments["id"], scored)).as_py()),
        _row_of(assignments, scored, run)["date"].cast(pa.int32()).fill_null(NO_DAY).to_numpy(),
    )
    placer, story = model.placer, row[story_ids]
    match, runner_up = _best_two(model, article, placer, model.clusters, row["cluster"])
    story_match, story_runner_up = match, runner_up
    if placer.stories:
        story_match, story_runner_up = _best_two(
            model, article, placer.stories, model.stories, story
        )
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
        by_neighbours=placer.known is not None,
    )


def _row_of(assignments: pa.Table, id: str, run: Run) -> pa.Table:
    position = pc.index(assignments["id"], id).as_py()
    if position < 0:
        raise InputError(
            f'{run.uri} has no article "{id}". Its ids, such as "{assignments["id"][0]}", are in '
            "assignments/; a row that was not accepted is in rejects/."
        )
    return assignments.slice(position, 1)


def _sets_of(run: Run, number: int) -> Sentences:
    """Only the file that holds the article has its sets decoded."""
    for path in run.manifest["files"]:
        if path.startswith(f"{STORED_SETS}/"):
            position = pc.index(run.table(path, ["number"])["number"], number).as_py()
            if position >= 0:
                return unpack(run.table(path, ["sets"])["sets"][position].as_py())
    raise damaged(run.uri, f"{STORED_SETS}/ lacks an article")


def _best_two(
    model: Model, article: _Article, level: Placer | Stories, groups: Clusters, chosen: int | None
) -> tuple[Match | None, Match | None]:
    """Ranked as the run ranked them, with its own choice first."""
    number = NO_CLUSTER if chosen is None else np.flatnonzero(groups.id == chosen)[0]
    scores = model.placer.scores(article.sets, level.index)
    given = np.array([number], np.int32)
    ranked = rank(scores, model.placer.shortlist, level.calendar, article.days, given)
    matches = [
        Match(
            cluster=int(groups.id[group]),
            name=groups.name[group].as_py(),
            score=float(score),
            floor=float(level.floor[group]),
            shares=_shares(model, article.sets, level, group),
        )
        for group, score in zip(ranked.cluster[:2], ranked.similarity, strict=False)
    ]
    first, second, *_ = [*matches, None, None]
    return first, second


def _shares(model: Model, sets: Sentences, level: Placer | Stories, group: int) -> list[Share]:
    """The scorer itself gives the shares, with each entry of the profile as a cluster."""
    entries = np.flatnonzero(level.profiles.cluster == group)
    apart = np.zeros(len(level.profiles.cluster), np.int32)
    apart[entries] = np.arange(1, len(entries) + 1)
    parts = model.placer.scores(sets, replace(level.index, count=len(entries) + 1, cluster=apart))
    parts = parts.keep(parts.cluster > 0)
    order = np.lexsort((parts.cluster, -parts.similarity))
    held = level.profiles.take(entries[parts.cluster[order] - 1])
    words = zip(model.written(held.first), model.written(held.second), strict=True)
    distinct = [list(dict.fromkeys(pair)) for pair in words]
    shares = parts.similarity[order].tolist()
    return list(map(Share, distinct, shares, held.members.tolist(), held.everywhere.tolist()))
