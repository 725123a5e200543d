"""The articles that count: no copies and no boilerplate, as sentence sets and vectors."""

from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core import ragged
from commonality_spark.core.placer import reasons_if_unplaced
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import Vectors
from commonality_spark.engine.blocks import Blocks, Shared
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

RARITY_POWER = 0.6  # flatter than plain idf, under which a big story's own words count too little
NAME_BONUS = 1.0  # names tell look-alike events apart
PADDING = 20  # articles added to N, so that a word in all of a tiny archive still counts
NAME_SHARE = 0.5  # a name is a term that is mostly capitalised

_FACTS = np.dtype(
    [("number", np.int32), ("language", "S4"), ("reason", np.int8), ("name_weight", np.float32)]
)


@dataclass(frozen=True)
class OriginalSets:
    numbers: np.ndarray
    sets: Sentences


@dataclass(frozen=True)
class Originals:
    sets: Blocks[OriginalSets]
    vectors: Blocks[Vectors]
    term_count: int
    is_name: Shared[np.ndarray]  # by term
    # By article number:
    home: np.ndarray  # the block that holds it
    peers: np.ndarray  # how many originals are in its language
    reasons: np.ndarray  # why it has no cluster, if it gets none
    name_weight: np.ndarray  # the part of its vector's squared length that is names


@dataclass(frozen=True)
class _OwnText:
    numbers: np.ndarray
    sentences: Sentences
    facts: np.ndarray  # _FACTS


def prepare_originals(
    engine: Engine, index: Index, preparation: Preparation, duplicate_of: np.ndarray
) -> Originals:
    is_original = duplicate_of == NO_ARTICLE
    shared = engine.share(preparation)
    texts = index.blocks.map(_own_text, shared, engine.share(is_original)).keep()
    term_count, name_share = len(index.vocabulary), index.vocabulary.name_share
    frequencies = texts.map(_frequencies, term_count).reduce(np.add)
    rarity = np.log((PADDING + is_original.sum()) / (1 + frequencies))
    weights = rarity**RARITY_POWER * (1 + NAME_BONUS * name_share)
    is_name = engine.share(name_share > NAME_SHARE)
    prepared = texts.map(_prepare, engine.share(weights.astype(np.float32)), is_name).keep()

    facts, home = np.zeros(len(index), _FACTS), np.zeros(len(index), np.int32)
    for block, rows in enumerate(prepared.map(itemgetter(1)).collect()):
        facts[rows["number"]], home[rows["number"]] = rows, block
    language = np.unique(facts["language"].copy().view(np.int32), return_inverse=True)[1]
    peers = np.bincount(language[is_original], minlength=len(index))[language].astype(np.int32)
    return Originals(
        *(texts.map(_sets, shared).keep(), prepared.map(itemgetter(0)), term_count, is_name),
        *(home, peers, facts["reason"], facts["name_weight"]),
    )


def _own_text(block: IndexedBlock, preparation: Preparation, is_original: np.ndarray) -> _OwnText:
    own = preparation.own_text(block.sentences, block.hashes)
    facts = np.zeros(len(own), _FACTS)
    facts["number"], facts["reason"] = block.numbers, reasons_if_unplaced(own)
    if block.languages is not None:
        facts["language"] = block.languages
    rows = np.flatnonzero(is_original[block.numbers])
    return _OwnText(block.numbers[rows], own.take(rows), facts[rows])


def _frequencies(text: _OwnText, term_count: int) -> np.ndarray:
    return text.sentences.article_frequencies(term_count)


def _sets(text: _OwnText, preparation: Preparation) -> OriginalSets:
    return OriginalSets(text.numbers, preparation.sets_of(text.sentences))


def _prepare(
    text: _OwnText, term_weights: np.ndarray, is_name: np.ndarray
) -> tuple[Vectors, np.ndarray]:
    vectors = Vectors.of(text.numbers, text.sentences, term_weights)
    names, facts = vectors.keep(is_name[vectors.terms]), text.facts.copy()
    facts["name_weight"] = np.bincount(ragged.owners(names.starts), names.weights**2, len(facts))
    return vectors, facts
