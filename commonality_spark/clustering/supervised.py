"""One profile for each given label: the paper's supervised use (section 6.2), and a sturdier one.

The default takes ln(1 + S), so that short texts count, and weighs a feature by its concentration.
It then corrects itself: an article that is nearly as similar to another label counts once more for
its own, and once against that rival.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from commonality_spark.clustering.by_term import TermBlock, by_article, by_term
from commonality_spark.clustering.paper.method import paper_placer
from commonality_spark.clustering.paper.passes import Passes
from commonality_spark.clustering.placing import place_all
from commonality_spark.core import ragged, selection
from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.placement import Placement
from commonality_spark.core.placer import Placer
from commonality_spark.core.preparation import Preparation, among
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.tally import joined
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock
from commonality_spark.settings.paper import PaperSettings

UNLABELLED = -1
LONGEST_SENTENCE = 32
ENTRIES = 3000  # a profile
PAIR_WEIGHT = 0.2  # a sentence has many more pairs than terms
PRIOR = 2  # added to U⁰, as a feature seen once or twice is concentrated by chance
LEAST_CONCENTRATION = 0.01  # so a feature is in at most 100 profiles, which keeps scoring linear
CORRECTIONS = 5
MARGIN = 3.0  # an article is safe when it is this many times as similar to its own label
LISTED = 3  # labels an article, in the overlapping view


def train_paper(
    engine: Engine, index: Index, labels: np.ndarray, settings: PaperSettings, ids: pa.Array
) -> Placer:
    """`labels` is each article's label number, or UNLABELLED; every number is in use."""
    starts, order = selection.group(labels + 1, labels.max() + 2)
    with Passes(engine, index, settings, ids) as passes:
        return paper_placer(passes, passes.profiles(np.split(order, starts[1:-1])[1:]))


def train_auto(engine: Engine, index: Index, labels: np.ndarray) -> Placer:
    """An article without a label may be of any, so it takes no part."""
    kept = np.flatnonzero(labels != UNLABELLED)
    if len(kept) < len(labels):
        blocks = index.blocks.map(_only, engine.share(kept)).keep()
        index, labels = Index(blocks, index.vocabulary, index.days[kept]), labels[kept]
    count = int(labels.max()) + 1
    preparation = Preparation(longest_sentence=LONGEST_SENTENCE)
    terms = by_term(engine, index, by_article(index, preparation)).keep()
    members = _votes(np.arange(len(labels)), labels, count)

    def placer_from(votes: sparse.csr_matrix) -> Placer:
        with engine.share((members, votes)) as shared:
            shards = terms.exchange(_split_entries, len(terms), shared).map(_heaviest).collect()
        profiles = joined(shards, count).sorted()
        return Placer(preparation, profiles, np.zeros(count), np.zeros(count), shortlist=LISTED)

    votes = members
    for _ in range(CORRECTIONS):
        unsafe, rivals = _unsafe(place_all(engine, index, placer_from(votes)), labels)
        votes = votes + _votes(unsafe, labels, count) - _votes(unsafe, rivals, count)
    placer = placer_from(votes)
    terms.release()
    return placer


def _only(block: IndexedBlock, kept: np.ndarray) -> IndexedBlock:
    """The articles among `kept`, numbered by their places in it."""
    block = block.take(np.flatnonzero(among(block.numbers, kept)))
    return replace(block, numbers=kept.searchsorted(block.numbers).astype(np.int32))


def _votes(articles: np.ndarray, labels: np.ndarray, count: int) -> sparse.csr_matrix:
    """Articles by labels, with a 1 where one of `articles` has that label."""
    cells = (articles, labels[articles])
    return sparse.csr_matrix((np.ones(len(articles)), cells), (len(labels), count))


def _unsafe(placement: Placement, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The articles that miss the margin, and every article's most similar other label."""
    article = ragged.owners(placement.member_starts)
    is_own = placement.member_cluster == labels[article]
    own = np.bincount(article, placement.member_score * is_own, len(labels))
    others = np.flatnonzero(~is_own)
    best = others[ragged.ranks(article[others]) == 0]
    rivals, rival_score = np.zeros(len(labels), np.int32), np.zeros(len(labels))
    rivals[article[best]] = placement.member_cluster[best]
    rival_score[article[best]] = placement.member_score[best]
    return np.flatnonzero(own < MARGIN * rival_score), rivals


def _split_entries(
    block: TermBlock, count: int, tables: tuple[sparse.csr_matrix, sparse.csr_matrix]
) -> list[Profiles]:
    members, votes = tables
    parts = [Profiles.empty(members.shape[1])]
    for run in postings(block.sets, block.owned):
        shape = (len(run.first), len(block.sets))
        s = sparse.csr_matrix((np.log1p(run.counts), run.articles, run.starts), shape)
        u = (s.sign() @ members).tocoo()
        everywhere = np.diff(run.starts)[u.row].astype(np.int32)
        concentration = u.data / (everywhere + PRIOR)
        first, second = run.first[u.row], run.second[u.row]
        weight = np.asarray((s @ votes)[u.row, u.col]).ravel() if u.nnz else np.empty(0)
        weight *= concentration * np.where(first == second, 1, PAIR_WEIGHT)
        entries = Profiles(
            *(members.shape[1], first, second, u.col.astype(np.int32)),
            *(weight.astype(np.float32), u.data.astype(np.int32), everywhere),
        )
        parts.append(entries.take((weight > 0) & (concentration >= LEAST_CONCENTRATION)))
    kept = _heaviest(parts)
    return [kept.take(kept.cluster % count == shard) for shard in range(count)]


def _heaviest(parts: list[Profiles]) -> Profiles:
    entries = Profiles.concatenate(parts)
    starts, order = selection.group(entries.cluster, entries.count)
    # Of equal weights, those of the commoner terms are the likelier to be met again.
    ties = ~(entries.first + entries.second)[order]
    return entries.take(order[selection.largest(starts, entries.weight[order], ties, ENTRIES)])
