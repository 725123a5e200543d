"""Growth's second half: every article is scored against all profiles, and the driver decides."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.auto.originals import OriginalSets
from commonality_spark.core import ragged, selection
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import NO_CLUSTER, Placement
from commonality_spark.core.placer import Placer, best_clusters, rank
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

SHORTLIST = 6
# Shares of a cluster's typical similarity, the mean over its seed articles:
JOIN = 0.1  # an article joins its best cluster, and is a member of any other, above this
NEWCOMER = 0.3  # an unseen one must do as well as the weakest member, or reach this
REDUNDANT = 0.4  # a group whose articles average this with a larger one is dropped
TEMPLATE = 0.4  # and so is one that a crowd of lone articles matches this well
# A crowd is more lone articles than SPARE plus this share of the group.
RECRUITS, SPARE = 0.15, 2
_MARGIN = 0.9


@dataclass(frozen=True)
class Settled:
    placer: Placer
    placement: Placement
    groups: np.ndarray  # the group that each cluster grew from


def score_all(
    engine: Engine,
    sets: Blocks[OriginalSets],
    profiles: Profiles,
    calendar: Calendar,
    days: np.ndarray,
) -> Scores:
    """Every article's shortlist, best first; a copy's is empty."""
    with engine.share((ProfileIndex.of(profiles), calendar, days)) as shared:
        blocks = sets.map(_shortlists, shared).collect()
    article, cluster, similarity = selection.joined(blocks)
    starts, order = selection.group(article, len(days))
    return Scores(starts, cluster[order], similarity[order])


def _shortlists(
    block: OriginalSets, shared: tuple[ProfileIndex, Calendar, np.ndarray]
) -> tuple[np.ndarray, ...]:
    index, calendar, days = shared
    ranked = rank(similarities(block.sets, index), SHORTLIST, calendar, days[block.numbers])
    return block.numbers[ragged.owners(ranked.starts)], ranked.cluster, ranked.similarity


def settle(
    ranked: Scores,
    groups: np.ndarray,
    profiles: Profiles,
    calendar: Calendar,
    preparation: Preparation,
    reasons: np.ndarray,
) -> Settled:
    """Drop the redundant groups and those that keep under two articles; place all in the rest."""
    seed = groups[ragged.owners(ranked.starts)]
    own = ranked.cluster == seed
    sizes = np.bincount(groups[groups != NO_CLUSTER], minlength=profiles.count)
    typical = np.bincount(ranked.cluster[own], ranked.similarity[own], profiles.count) / sizes
    floor = np.maximum(JOIN * typical, _crowd_level(ranked, seed, sizes))
    alive = floor < TEMPLATE * typical
    alive &= ~_redundant(ranked, seed, sizes, typical * alive)
    # Dropping a cluster can only give the others articles, so once is enough.
    cluster, score = best_clusters(ranked.keep(alive[ranked.cluster]), floor)
    alive = np.bincount(cluster[cluster != NO_CLUSTER], minlength=profiles.count) > 1
    weakest = np.full(profiles.count, np.inf)
    np.minimum.at(weakest, cluster[cluster != NO_CLUSTER], score[cluster != NO_CLUSTER])
    newcomer_floor = np.maximum(floor, np.minimum(_MARGIN * weakest, NEWCOMER * typical))

    survivors, number = np.flatnonzero(alive), (np.cumsum(alive) - 1).astype(np.int32)
    profiles = profiles.take(alive[profiles.cluster])
    placer = Placer(
        preparation,
        replace(profiles, count=len(survivors), cluster=number[profiles.cluster]),
        floor=newcomer_floor[survivors],
        member_floor=floor[survivors],
        shortlist=SHORTLIST,
        calendar=calendar.take(survivors),
        nested=True,
    )
    ranked = ranked.keep(alive[ranked.cluster])
    ranked = replace(ranked, cluster=number[ranked.cluster])
    return Settled(placer, placer.decide(ranked, reasons), survivors)


def _crowd_level(ranked: Scores, seed: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each group, the similarity below which it would recruit too many lone articles."""
    lone = np.flatnonzero(seed == NO_CLUSTER)
    lone = lone[np.lexsort((-ranked.similarity[lone], ranked.cluster[lone]))]
    cluster = ranked.cluster[lone]
    first_too_many = lone[ragged.ranks(cluster) == (SPARE + RECRUITS * sizes[cluster]).astype(int)]
    level = np.zeros(len(sizes))
    level[ranked.cluster[first_too_many]] = ranked.similarity[first_too_many]
    return level


def _redundant(
    ranked: Scores, seed: np.ndarray, sizes: np.ndarray, typical: np.ndarray
) -> np.ndarray:
    """After the paper's step 5: the groups whose articles a larger one would hold anyway."""
    larger = (seed != NO_CLUSTER) & (sizes[ranked.cluster] > sizes[seed])
    larger &= typical[ranked.cluster] > 0
    other = ranked.cluster[larger]
    pairs, pair = np.unique(seed[larger].astype(np.int64) << 32 | other, return_inverse=True)
    held = np.bincount(pair, np.minimum(ranked.similarity[larger] / typical[other], 1))
    group = pairs >> 32
    return np.bincount(group[held > REDUNDANT * sizes[group]], minlength=len(sizes)) > 0
