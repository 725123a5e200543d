"""The paper's method: its six steps in order."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.paper.passes import Passes
from commonality_spark.clustering.paper.steps import (
    Grown,
    best_candidates,
    choose_seed,
    grow,
    without_redundant,
)
from commonality_spark.clustering.placing import flat_clustering
from commonality_spark.clustering.result import Clustering
from commonality_spark.core.placer import Placer
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.tally import batch
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.settings.paper import PaperSettings


def cluster_paper(
    engine: Engine, index: Index, settings: PaperSettings, ids: pa.Array | None = None
) -> Clustering:
    """`ids`, by article number, only name an article in an error."""
    with engine.stage("grow"), Passes(engine, index, settings, ids) as passes:
        grown = find_clusters(passes)
    kept = without_redundant(grown, len(index), settings.min_importance)
    # The last cluster is never redundant, but with no profile it cannot have a member.
    profiles = [cluster.profile for cluster in kept if len(cluster.profile.weight)]
    return flat_clustering(engine, index, paper_placer(passes, profiles))


def find_clusters(passes: Passes) -> list[Grown]:
    """Steps 1 to 4."""
    clusters: list[Grown] = []
    grown: dict[int, Grown] = {}  # a growth depends only on its seed, and a seed may return
    residual = np.arange(passes.article_count)
    was_slow = False
    while len(residual):
        seed = choose_seed(passes, best_candidates(passes, residual))
        if seed.article not in grown:
            grown[seed.article] = grow(passes, seed)
        cluster = grown[seed.article]
        left = np.setdiff1d(residual, cluster.covered, assume_unique=True)
        is_slow = len(left) > 0 and len(residual) - len(left) <= passes.settings.min_shrink
        if is_slow and was_slow:
            break
        clusters.append(cluster)
        residual, was_slow = left, is_slow
    return clusters


def paper_placer(passes: Passes, profiles: Sequence[Profiles]) -> Placer:
    """Step 6: the most similar cluster, however slightly, and every cluster from `cl_th` up."""
    return Placer(
        passes.preparation,
        batch(profiles),
        floor=np.zeros(len(profiles)),
        member_floor=np.full(len(profiles), passes.settings.cl_th),
        linear=passes.settings.linear,
    )
