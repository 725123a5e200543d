"""Growth's second half: every article is scored against all profiles, and the driver decides."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core import ragged
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import NO_CLUSTER, NO_TERMS, NO_TEXT, ONE_OFF, Placement
from commonality_spark.core.placer import Placer, decide, rank
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

SHORTLIST = 6
# Shares of the mean similarity of a cluster's seed articles:
JOIN = 0.15
OVERLAP = 0.5


def score_all(
    engine: Engine,
    sets: Blocks[tuple[np.ndarray, Sentences]],
    profiles: Profiles,
    calendar: Calendar,
    days: np.ndarray,
) -> Scores:
    """Every article's shortlist, best first; a copy's is empty."""
    with engine.share((ProfileIndex.of(profiles), calendar, days)) as shared:
        blocks = sets.map(_shortlists, shared).collect()
    article, cluster, similarity = (np.concatenate(column) for column in zip(*blocks, strict=True))
    order = np.argsort(article, kind="stable")
    starts = ragged.starts_of(np.bincount(article, minlength=len(days)))
    return Scores(starts, cluster[order], similarity[order])


def _shortlists(
    block: tuple[np.ndarray, Sentences], shared: tuple[ProfileIndex, Calendar, np.ndarray]
) -> tuple[np.ndarray, ...]:
    (numbers, sets), (index, calendar, days) = block, shared
    ranked = rank(similarities(sets, index), SHORTLIST, calendar, days[numbers])
    return numbers[ragged.owners(ranked.starts)], ranked.cluster, ranked.similarity


def settle(
    ranked: Scores,
    groups: np.ndarray,
    profiles: Profiles,
    calendar: Calendar,
    preparation: Preparation,
    reasons: np.ndarray,
) -> tuple[Placer, Placement, np.ndarray]:
    """Drop the clusters that keep under two articles, and place everything in the rest."""
    own = ranked.cluster == groups[ragged.owners(ranked.starts)]
    sizes = np.bincount(groups[groups != NO_CLUSTER], minlength=profiles.count)
    typical = np.bincount(ranked.cluster[own], ranked.similarity[own], profiles.count) / sizes
    alive = np.ones(profiles.count, bool)
    while True:
        ranked = ranked.keep(alive[ranked.cluster])
        cluster = decide(ranked, JOIN * typical, typical, reasons).cluster
        kept = np.bincount(cluster[cluster != NO_CLUSTER], minlength=profiles.count) > 1
        if not (alive & ~kept).any():
            break
        alive &= kept
    number = (np.cumsum(alive) - 1).astype(np.int32)
    profiles = profiles.take(alive[profiles.cluster])
    profiles = replace(profiles, count=int(alive.sum()), cluster=number[profiles.cluster])
    placer = Placer(
        preparation,
        profiles,
        floor=JOIN * typical[alive],
        member_floor=OVERLAP * typical[alive],
        shortlist=SHORTLIST,
        calendar=calendar.take(np.flatnonzero(alive)),
    )
    ranked = replace(ranked, cluster=number[ranked.cluster])
    return placer, decide(ranked, placer.floor, placer.member_floor, reasons), alive
