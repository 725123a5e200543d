"""Growth: where the articles end up, given their seeds and their similarities to the profiles.

A seed keeps its articles, since the tree knows more of them than a profile can. What the tree
left alone may join an event, and an event or a lone article may move to a long story, if
that is larger than its own or fits it much better. The tree holds shorter stories whole.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from commonality_spark.clustering.auto.originals import Originals
from commonality_spark.clustering.auto.scoring import SHORTLIST, ScoredLevel
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core import ragged
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import NO_CLUSTER, UNDECIDED
from commonality_spark.core.placer import Placer, Stories, best_clusters

# Shares of a group's typical similarity, the mean over its seed:
RECRUIT = 0.35  # a lone article joins above this
MOVE = 0.45  # an event or a lone article moves to a larger story above this
NEWCOMER = 0.25  # but an unseen article, which no tree has left out, joins an event above this
OVERLAP = 0.1  # an article with an event is also listed under any other above this
LONG_STORY = 400  # articles
LARGER = 1.25  # times as many articles as the story that is left
BETTER = 1.5  # times the fit to that story, for a move whatever the sizes


def grown(events: ScoredLevel, stories: ScoredLevel) -> tuple[np.ndarray, np.ndarray]:
    """Each article's event and story, or NO_CLUSTER."""
    given = np.where(events.seed == NO_CLUSTER, UNDECIDED, events.seed)
    event, _ = best_clusters(events.ranked, RECRUIT * events.typical, given)
    # An event moves as one, and a recruit is in its event's story.
    unit = np.where(event == NO_CLUSTER, len(events.typical) + np.arange(len(event)), event)
    story = np.concatenate([parents_of(events.seed, stories.seed), stories.seed])
    return event, _moved(unit, story, stories)[unit]


def _moved(unit: np.ndarray, story: np.ndarray, level: ScoredLevel) -> np.ndarray:
    """`story`, which is by unit, after each has moved to the best of the stories open to it."""
    ranked, sizes = level.ranked, np.append(level.sizes, 1)
    fit = np.minimum(ranked.similarity / np.maximum(level.typical, 1e-12)[ranked.cluster], 1)
    cells = unit[ragged.owners(ranked.starts)], ranked.cluster
    sums = sparse.csr_matrix((fit, cells), (len(story), len(sizes))).tocoo()
    mean = sums.data / np.bincount(unit)[sums.row]
    own = np.bincount(sums.row, mean * (sums.col == story[sums.row]), len(story))[sums.row]
    larger = sizes[sums.col] >= LARGER * sizes[story[sums.row]]
    better = (story[sums.row] != NO_CLUSTER) & (mean > np.maximum(OVERLAP, BETTER * own))
    moves = np.flatnonzero((sizes[sums.col] >= LONG_STORY) & ((larger & (mean > MOVE)) | better))
    moves = moves[np.lexsort((-mean[moves], sums.row[moves]))]
    moves = moves[ragged.ranks(sums.row[moves]) == 0]
    story = story.copy()
    story[sums.row[moves]] = sums.col[moves]
    return story


def clustering_of(
    originals: Originals,
    clusters: ScoredLevel,
    stories: ScoredLevel,
    members: tuple[np.ndarray, np.ndarray],
) -> Clustering:
    """`members` is each article's cluster and story. A story left with one article is dropped."""
    cluster, story = members
    alive = np.bincount(story[story != NO_CLUSTER], minlength=len(stories.typical)) > 1
    number = np.append(np.where(alive, np.cumsum(alive) - 1, NO_CLUSTER), NO_CLUSTER).astype("i4")
    story, to_stories = number[story], stories.ranked.keep(alive[stories.ranked.cluster])
    upper = Stories(
        parent=parents_of(cluster, story),
        profiles=stories.profiles.of_clusters(alive),
        floor=RECRUIT * stories.typical[alive],
        calendar=stories.calendar.take(np.flatnonzero(alive)),
    )
    placer = Placer(
        originals.preparation,
        clusters.profiles,
        floor=NEWCOMER * clusters.typical,
        member_floor=OVERLAP * clusters.typical,
        shortlist=SHORTLIST,
        calendar=clusters.calendar,
        nested=True,
        stories=upper,
    )
    placement = placer.decide(clusters.ranked, originals.reasons, cluster)
    to_stories = replace(to_stories, cluster=number[to_stories.cluster])
    placement = upper.decide(placement, to_stories, story)
    copied = originals.duplicate_of
    placement = placement.take(np.where(copied == NO_ARTICLE, np.arange(len(copied)), copied))
    known = KnownArticles.of(originals.fingerprints, placement.cluster, placement.story)
    return Clustering(replace(placer, known=known), placement, copied)


def parents_of(cluster: np.ndarray, story: np.ndarray) -> np.ndarray:
    """Each cluster's story, given each article's."""
    clusters, article = np.unique(cluster, return_index=True)
    return story[article[clusters != NO_CLUSTER]]
