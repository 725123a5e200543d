"""Sentences regrouped so that one partition sees every article that holds a given feature.

A feature belongs to the partition of its first term, the rarer one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.by_term import ArticleBlock
from commonality_spark.core.compiled import kernel
from commonality_spark.core.cooccurrence import Postings, postings
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine

BLOCKS_PER_PARTITION = 3


@dataclass(frozen=True)
class Piece:
    """What one article partition sends to one term partition."""

    owned: np.ndarray  # a mask of the terms
    numbers: np.ndarray  # the articles'
    tails: Sentences


def by_term(engine: Engine, sets: Blocks[ArticleBlock], term_count: int) -> Blocks[list[Piece]]:
    # Few and large, since a sentence is sent to nearly as many partitions as it has terms.
    count = engine.cores * -(-len(sets) // (BLOCKS_PER_PARTITION * engine.cores))
    return sets.exchange(split_sentences, count, term_count)


def split_sentences(block: ArticleBlock, count: int, term_count: int) -> list[Piece]:
    numbers, sets = block
    pieces = []
    for partition in range(count):
        owned = np.arange(term_count) % count == partition
        tails = Sentences(sets.article_starts, *_tails(sets.sentence_starts, sets.terms, owned))
        pieces.append(Piece(owned, numbers, tails))
    return pieces


def shared_postings(pieces: list[Piece]) -> tuple[np.ndarray, Iterator[Postings]]:
    """The article in each row, and the partition's features that two rows or more hold."""
    tails = Sentences.concatenate([piece.tails for piece in pieces])
    numbers = np.concatenate([piece.numbers for piece in pieces])
    return numbers, postings(tails, pieces[0].owned, min_articles=2)


@kernel
def _tails(
    starts: np.ndarray, terms: np.ndarray, owned: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence from its first owned term on; no owned feature needs what comes before."""
    new_starts = np.zeros(len(starts), np.int64)
    new_terms = np.empty(len(terms) + 1, np.int32)
    size = 0
    for sentence in range(len(starts) - 1):
        reached = False
        for term in terms[starts[sentence] : starts[sentence + 1]]:
            reached |= owned[term]
            new_terms[size] = term
            size += reached
        new_starts[sentence + 1] = size
    return new_starts, new_terms[:size].copy()
