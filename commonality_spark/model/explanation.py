"""Why a run put an article where it did, from the run folder alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.sentences import Sentences
from commonality_spark.errors import InputError
from commonality_spark.model.model import Model
from commonality_spark.model.stored_sets import STORED_SETS, unpack
from commonality_spark.store.manifest import damaged
from commonality_spark.store.reading import Run


@dataclass(frozen=True)
class Share:
    words: list[str]  # a term, or the two of a pair
    share: float  # of the score
    members: int  # U: the cluster's articles that hold it
    everywhere: int  # U⁰: the archive's


@dataclass(frozen=True)
class Match:
    cluster: int
    name: str
    score: float
    floor: float  # an article joins above this score
    shares: list[Share]  # largest first; they add up to the score


@dataclass(frozen=True)
class Explanation:
    id: str
    title: str | None
    duplicate_of: str | None  # a copy goes with its original, so the matches are the original's
    cluster: int | None
    reason: str | None
    score: float
    match: Match | None  # its cluster, or else the nearest
    runner_up: Match | None


def explain(run: Run, id: str) -> Explanation:
    model = Model.load(run)
    columns = ["id", "title", "duplicate_of", "cluster", "reason", "score"]
    assignments = run.table("assignments", columns)
    row = _row_of(assignments, id, run)
    scored = row["duplicate_of"] or id
    sets = _sets_of(run, pc.sum(pc.less(assignments["id"], scored)).as_py())

    scores = model.placer.scores(sets)
    # Dates can outweigh similarity, so the run's own choice comes first.
    chosen = model.clusters.id[scores.cluster] == row["cluster"]
    recorded = np.isclose(scores.similarity, row["score"])
    order = np.lexsort((scores.cluster, -scores.similarity, ~recorded, ~chosen))
    matches = [_match(model, sets, scores.cluster[i], scores.similarity[i]) for i in order[:2]]
    match, runner_up, *_ = [*matches, None, None]
    return Explanation(**row, match=match, runner_up=runner_up)


def _row_of(assignments: pa.Table, id: str, run: Run) -> dict[str, Any]:
    position = pc.index(assignments["id"], id).as_py()
    if position < 0:
        raise InputError(
            f'{run.uri} has no article "{id}". Its ids, such as "{assignments["id"][0]}", are in '
            "assignments/; a row that was not accepted is in rejects/."
        )
    return assignments.slice(position, 1).to_pylist()[0]


def _sets_of(run: Run, number: int) -> Sentences:
    """Only the file that holds the article has its sets decoded."""
    for path in run.manifest["files"]:
        if path.startswith(f"{STORED_SETS}/"):
            position = pc.index(run.table(path, ["number"])["number"], number).as_py()
            if position >= 0:
                return unpack(run.table(path, ["sets"])["sets"][position].as_py())
    raise damaged(run.uri, f"{STORED_SETS}/ lacks an article")


def _match(model: Model, sets: Sentences, cluster: int, score: float) -> Match:
    """The scorer itself gives the shares, with each entry of the profile as a cluster."""
    placer, profiles = model.placer, model.placer.profiles
    entries = np.flatnonzero(profiles.cluster == cluster)
    apart = np.zeros(len(profiles.cluster), np.int32)
    apart[entries] = np.arange(1, len(entries) + 1)
    parts = placer.scores(sets, replace(placer.index, count=len(entries) + 1, cluster=apart))
    parts = parts.keep(parts.cluster > 0)
    order = np.lexsort((parts.cluster, -parts.similarity))
    held = profiles.take(entries[parts.cluster[order] - 1])
    words = zip(model.written(held.first), model.written(held.second), strict=True)
    shares = map(
        Share,
        [list(dict.fromkeys(pair)) for pair in words],
        *(column.tolist() for column in (parts.similarity[order], held.members, held.everywhere)),
    )
    id, name = int(model.clusters.id[cluster]), model.clusters.name[cluster].as_py()
    return Match(id, name, float(score), float(placer.floor[cluster]), list(shares))
