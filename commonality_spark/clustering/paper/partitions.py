"""What the paper's method keeps and computes in each partition.

Articles are held twice: by article for scoring, and by term for profiles, so that U, U⁰ and Q need
no shuffle.
"""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.by_term import ArticleBlock, TermBlock
from commonality_spark.core import ragged
from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.limits import overlong_articles
from commonality_spark.core.matching import norms
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.similarity import ProfileIndex, similarities
from commonality_spark.core.specificity import shortlist
from commonality_spark.core.tally import Frequencies, joined, tallies
from commonality_spark.settings.paper import PaperSettings


@dataclass(frozen=True)
class ScoringBlock:
    numbers: np.ndarray
    sets: Sentences
    norms: np.ndarray  # ‖S‖
    diagonal_norms: np.ndarray


@dataclass(frozen=True)
class CountedBlock(TermBlock):
    frequencies: Frequencies


@dataclass(frozen=True)
class Hits:
    """Non-zero similarities, one item an (article, profile)."""

    article: np.ndarray
    profile: np.ndarray
    similarity: np.ndarray


def overlong(block: ArticleBlock) -> np.ndarray:
    numbers, sets = block
    return numbers[overlong_articles(sets)]


def with_norms(block: ArticleBlock) -> ScoringBlock:
    numbers, sets = block
    return ScoringBlock(numbers, sets, norms(sets), sets.diagonal_norms())


def with_frequencies(block: TermBlock) -> CountedBlock:
    return CountedBlock(block.owned, block.sets, Frequencies.count(block.sets, block.owned))


def shortlists(
    block: CountedBlock, groups: list[np.ndarray], ranks: np.ndarray, settings: PaperSettings
) -> list[Profiles]:
    found = []
    for members in groups:
        runs = tallies(block.sets.take(members), block.owned)
        tally = joined([shortlist(run, len(members), ranks, settings) for run in runs])
        found.append(replace(tally, everywhere=block.frequencies.of(tally)))
    return found


def repeated_pairs(block: TermBlock, members: np.ndarray) -> Profiles:
    """The pairs of Q with A = 0."""
    runs = tallies(block.sets.take(members), block.owned)
    return joined([run.take(np.flatnonzero(run.weight * (run.first < run.second))) for run in runs])


def hits(
    block: ScoringBlock, index: ProfileIndex, linear: bool, least: float, among: np.ndarray | None
) -> Hits:
    """The similarities of at least `least`, of all articles or those that `among` marks."""
    numbers, sets = block.numbers, block.sets
    lengths = block.diagonal_norms if linear else block.norms
    if among is not None:
        chosen = np.flatnonzero(among[numbers])
        numbers, sets, lengths = numbers[chosen], sets.take(chosen), lengths[chosen]
    scores = similarities(sets, index, lengths)
    kept = scores.similarity >= least
    articles = numbers[ragged.owners(scores.starts)]
    return Hits(articles[kept], scores.cluster[kept], scores.similarity[kept])


def matrices(block: TermBlock, articles: np.ndarray) -> list[Profiles]:
    """Each article's S as a profile, so that similarity to it is the cosine (9)."""
    found = []
    for article in articles:
        parts = []
        for run in postings(block.sets.take(np.array([article])), block.owned):
            ones = np.ones(len(run.first), np.int32)
            parts.append(Profiles(1, run.first, run.second, ones - 1, run.counts, ones, ones))
        found.append(joined(parts))
    return found
