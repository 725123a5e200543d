"""The whole archive by article and by term, for the methods that pass over it many times."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.term_partitions import Piece, split_sentences
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

ArticleBlock = tuple[np.ndarray, Sentences]  # the articles' numbers and sentence sets


@dataclass(frozen=True)
class TermBlock:
    """Owns the features whose first term it owns, and sees every article that holds one."""

    owned: np.ndarray  # a mask of the terms
    sets: Sentences  # by article number, so that sums run alike whatever the partitioning


def by_article(index: Index, preparation: Preparation) -> Blocks[ArticleBlock]:
    return index.blocks.map(_prepared, preparation)


def by_term(engine: Engine, index: Index, articles: Blocks[ArticleBlock]) -> Blocks[TermBlock]:
    numbers = engine.share(np.arange(len(index), dtype=np.int32))
    pieces = articles.exchange(split_sentences, engine.cores, numbers, len(index.vocabulary))
    return pieces.map(_gathered)


def _prepared(block: IndexedBlock, preparation: Preparation) -> ArticleBlock:
    return block.numbers, preparation.sets(block.sentences, block.hashes)


def _gathered(pieces: list[Piece]) -> TermBlock:
    order = np.argsort(np.concatenate([piece.positions for piece in pieces]))
    sets = Sentences.concatenate([piece.tails for piece in pieces])
    return TermBlock(pieces[0].owned, sets.take(order))
