"""The articles that count: no copies and no boilerplate, as sentence sets and vectors."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import Vectors, inverse_frequencies
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

NAME_BONUS = 1.0  # names tell look-alike events apart
MIN_ARTICLES = 2
COMMON_POWER = 1.0
IDF_SHIFT = 0.0


@dataclass(frozen=True)
class Originals:
    sets: Blocks[tuple[np.ndarray, Sentences]]  # with the articles' numbers
    vectors: Blocks[Vectors]
    term_count: int


def prepare_originals(
    engine: Engine, index: Index, preparation: Preparation, duplicate_of: np.ndarray
) -> Originals:
    is_original = duplicate_of == NO_ARTICLE
    shared = engine.share(preparation)
    texts = index.blocks.map(_own_text, shared, engine.share(is_original))
    term_count = len(index.vocabulary)
    frequencies = texts.map(_frequencies, term_count).reduce(np.add)
    weights = (inverse_frequencies(frequencies, int(is_original.sum())) + IDF_SHIFT) ** COMMON_POWER
    weights *= (frequencies >= MIN_ARTICLES) * (1 + NAME_BONUS * index.vocabulary.name_share)
    return Originals(
        texts.map(_sets, shared).keep(),
        texts.map(_vectors, engine.share(weights)).keep(),
        term_count,
    )


def _own_text(
    block: IndexedBlock, preparation: Preparation, is_original: np.ndarray
) -> tuple[np.ndarray, Sentences]:
    rows = np.flatnonzero(is_original[block.numbers])
    return block.numbers[rows], preparation.own_text(block.sentences, block.hashes).take(rows)


def _frequencies(text: tuple[np.ndarray, Sentences], term_count: int) -> np.ndarray:
    return text[1].article_frequencies(term_count)


def _sets(
    text: tuple[np.ndarray, Sentences], preparation: Preparation
) -> tuple[np.ndarray, Sentences]:
    return text[0], preparation.sets_of(text[1])


def _vectors(text: tuple[np.ndarray, Sentences], term_weights: np.ndarray) -> Vectors:
    return Vectors.of(*text, term_weights)
