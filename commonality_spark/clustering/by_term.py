"""The whole archive by article and by term, for the methods that pass over it many times."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

ArticleBlock = tuple[np.ndarray, Sentences]  # the articles' numbers and sentence sets
_BLOCKS_A_PARTITION = 4


@dataclass(frozen=True)
class TermBlock:
    """Owns the features whose first term it owns, and sees every article that holds one."""

    owned: np.ndarray  # a mask of the terms
    sets: Sentences  # by article number, so that sums run alike whatever the partitioning


@dataclass(frozen=True)
class _Piece:
    partition: int
    numbers: np.ndarray
    sets: Sentences


def by_article(index: Index, preparation: Preparation) -> Blocks[ArticleBlock]:
    return index.blocks.map(_prepared, preparation)


def by_term(engine: Engine, index: Index, articles: Blocks[ArticleBlock]) -> Blocks[TermBlock]:
    # Few and large, since a sentence is sent to nearly as many partitions as it has terms.
    count = min(max(engine.cores, ceil(len(articles) / _BLOCKS_A_PARTITION)), len(articles))
    return articles.exchange(_split, count).map(_gathered, count, len(index.vocabulary))


def _prepared(block: IndexedBlock, preparation: Preparation) -> ArticleBlock:
    return block.numbers, preparation.sets(block.sentences, block.hashes)


def _split(block: ArticleBlock, count: int) -> list[_Piece]:
    numbers, sets = block
    owner = sets.terms % count
    holding = (ragged.sums(sets.sentence_starts, owner == part) > 0 for part in range(count))
    return [_Piece(part, numbers, sets.keep_sentences(kept)) for part, kept in enumerate(holding)]


def _gathered(pieces: list[_Piece], count: int, term_count: int) -> TermBlock:
    order = np.argsort(np.concatenate([piece.numbers for piece in pieces]))
    sets = Sentences.concatenate([piece.sets for piece in pieces])
    return TermBlock(np.arange(term_count) % count == pieces[0].partition, sets.take(order))
