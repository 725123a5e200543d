"""Growth: every article is scored against the broadcast profiles, and the driver decides."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.auto.originals import Originals
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.clustering.by_term import ArticleBlock
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core import ragged, selection
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import NO_CLUSTER, UNDECIDED
from commonality_spark.core.placer import Placer, Stories, best_clusters, rank
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.similarity import ProfileIndex, Scores, similarities_to_each
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

SHORTLIST = 6
# Shares of a group's typical similarity, the mean over its seed:
RECRUIT = 0.35  # an article that the tree left alone joins above this
NEWCOMER = 0.1  # and an unseen one, which the tree has not judged, above this


@dataclass(frozen=True)
class Profiled:
    """The seeds of one level."""

    seed: np.ndarray  # by article, or NO_CLUSTER
    profiles: Profiles
    calendar: Calendar


def score_all(
    engine: Engine, sets: Blocks[ArticleBlock], levels: list[Profiled], days: np.ndarray
) -> list[Scores]:
    """For each level, every article's shortlist, its seed first; empty for one not in `sets`."""
    indexed = [(ProfileIndex.of(each.profiles), each.calendar, each.seed) for each in levels]
    with engine.share((indexed, days)) as shared:
        blocks = sets.map(_shortlists, shared).collect()
    shortlists = []
    for parts in zip(*blocks, strict=True):
        article, cluster, similarity = selection.joined(parts)
        starts, order = selection.group(article, len(days))
        shortlists.append(Scores(starts, cluster[order], similarity[order]))
    return shortlists


def _shortlists(
    block: ArticleBlock, shared: tuple[list[tuple[ProfileIndex, Calendar, np.ndarray]], np.ndarray]
) -> list[tuple[np.ndarray, ...]]:
    (numbers, sets), (levels, days) = block, shared
    all_scores = similarities_to_each(sets, [index for index, _, _ in levels])
    shortlists: list[tuple[np.ndarray, ...]] = []
    for scores, (_, calendar, seed) in zip(all_scores, levels, strict=True):
        ranked = rank(scores, SHORTLIST, calendar, days[numbers], seed[numbers])
        shortlists.append(
            (numbers[ragged.owners(ranked.starts)], ranked.cluster, ranked.similarity)
        )
    return shortlists


def assign_members(
    originals: Originals, seeds: Seeds, levels: list[Profiled], shortlists: list[Scores]
) -> Clustering:
    """A seed keeps its articles, since the tree knows more of them than a profile can."""
    (clusters, stories), (to_clusters, to_stories) = levels, shortlists
    cluster, cluster_floor = _grown(clusters.seed, to_clusters)
    story, story_floor = _grown(stories.seed, to_stories)
    upper = Stories(seeds.parent, stories.profiles, story_floor, stories.calendar)
    leaves_story = (seeds.story != NO_CLUSTER) & (upper.of_clusters(cluster, story) != seeds.story)
    cluster[leaves_story] = NO_CLUSTER
    placer = Placer(
        originals.preparation,
        clusters.profiles,
        floor=cluster_floor,
        member_floor=cluster_floor,
        shortlist=SHORTLIST,
        calendar=clusters.calendar,
        nested=True,
        stories=upper,
    )
    placement = upper.decide(
        placer.decide(to_clusters, originals.reasons, cluster), to_stories, story
    )
    duplicate_of = originals.duplicate_of
    placement = placement.take(
        np.where(duplicate_of == NO_ARTICLE, np.arange(len(story)), duplicate_of)
    )
    known = KnownArticles.of(originals.fingerprints, placement.cluster, placement.story)
    return Clustering(replace(placer, known=known), placement, duplicate_of)


def _grown(seed: np.ndarray, ranked: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Each article's group, and each group's floor for unseen articles."""
    members = np.flatnonzero(seed != NO_CLUSTER)
    sizes = np.bincount(seed[members])
    typical = np.bincount(seed[members], ranked.similarity[ranked.starts[members]]) / sizes
    given = np.where(seed == NO_CLUSTER, UNDECIDED, seed)
    return best_clusters(ranked, RECRUIT * typical, given)[0], NEWCOMER * typical
