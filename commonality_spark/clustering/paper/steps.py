"""The paper's steps (section 4.2), over sets of article numbers."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.paper.passes import Passes
from commonality_spark.core.profiles import Profiles


@dataclass(frozen=True)
class Seed:
    article: int
    neighbours: np.ndarray


@dataclass(frozen=True)
class Grown:
    """A cluster: its last profile, and what that profile's scores decided."""

    profile: Profiles
    members: np.ndarray  # similarity >= cl_th
    covered: np.ndarray  # similarity > res_th


def best_candidates(passes: Passes, residual: np.ndarray) -> np.ndarray:
    """Step 1: the residual articles closest to the residual set, best first."""
    among = np.zeros(passes.article_count, bool)
    among[residual] = True
    (hits,) = passes.score([passes.pair_profile(residual)], among=among)
    similarity = np.zeros(len(residual))
    similarity[residual.searchsorted(hits.article)] = hits.similarity
    return residual[np.argsort(-similarity, kind="stable")[: passes.settings.candidates]]


def choose_seed(passes: Passes, candidates: np.ndarray) -> Seed:
    """Step 2: the candidate with the most neighbours in the whole input."""
    found = passes.score(passes.matrices(candidates), passes.settings.nei_th)
    seeds = (Seed(int(each), hits.article) for each, hits in zip(candidates, found, strict=True))
    return max(seeds, key=lambda seed: len(seed.neighbours))


def grow(passes: Passes, seed: Seed) -> Grown:
    """Step 3: profile the members and score the whole input, until their number settles."""
    settings = passes.settings
    members = seed.neighbours
    for _ in range(settings.max_scorings):
        (profile,) = passes.profiles([members])
        (hits,) = passes.score([profile], min(settings.cl_th, settings.res_th), settings.linear)
        previous, members = members, hits.article[hits.similarity >= settings.cl_th]
        if len(members) == len(previous):
            break
    return Grown(profile, members, hits.article[hits.similarity > settings.res_th])


def without_redundant(clusters: list[Grown], article_count: int, least: int) -> list[Grown]:
    """Step 5: while a cluster has under `least` members of its own, drop the one with fewest."""
    kept = list(clusters)
    memberships = np.zeros(article_count, np.int32)
    for cluster in kept:
        memberships[cluster.members] += 1
    while len(kept) > 1:
        importance = [np.count_nonzero(memberships[cluster.members] == 1) for cluster in kept]
        if min(importance) >= least:
            break
        memberships[kept.pop(int(np.argmin(importance))).members] -= 1
    return kept
