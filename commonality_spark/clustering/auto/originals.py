"""The first level's items: the articles that are no copies, without their boilerplate."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.boilerplate import find_boilerplate
from commonality_spark.clustering.auto.copies import find_copies, sketch
from commonality_spark.clustering.auto.item_vectors import ItemVectors
from commonality_spark.clustering.auto.items import Items, TermFacts
from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.known_articles import fingerprints_of
from commonality_spark.core.placer import reasons_if_unplaced
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import inverse_frequencies
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

LONGEST_SENTENCE = 32  # distinct terms; it bounds the pairs a word, with or without punctuation
RARITY_POWER = 0.4  # flatter than plain idf, under which a big story's own words count too little
NAME_BONUS = 0.8  # names tell look-alike events apart
PADDING = 20  # articles added to N, so that a word in all of a tiny archive still counts

_FACTS = np.dtype([("number", "i4"), ("language", "S4"), ("reason", "i1"), ("fingerprint", "u8")])


@dataclass(frozen=True)
class Originals:
    items: Items
    preparation: Preparation
    # By article number:
    duplicate_of: np.ndarray
    item: np.ndarray  # its own, or its original's
    reasons: np.ndarray  # why it has no cluster, if it gets none
    fingerprints: np.ndarray


@dataclass(frozen=True)
class Background:
    """What a larger archive knows of words and footers, where the index has too few articles."""

    articles: int
    holders: np.ndarray  # by the index's term numbers
    boilerplate: np.ndarray


def prepare_originals(
    engine: Engine, index: Index, background: Background | None = None
) -> Originals:
    with engine.stage("boilerplate"):
        boilerplate = find_boilerplate(engine, index)
        if background:
            boilerplate = np.union1d(boilerplate, background.boilerplate)
        preparation = Preparation(longest_sentence=LONGEST_SENTENCE, boilerplate=boilerplate)
    with engine.stage("copies"):
        weights = inverse_frequencies(index.vocabulary.articles, len(index))
        with engine.share((preparation, weights, index.days)) as shared:
            sketches, parts = zip(*index.blocks.map(_surveyed, shared).collect(), strict=True)
        duplicate_of, facts = find_copies(index, sketches), np.concatenate(parts)
    with engine.stage("vectors"):
        facts = facts[np.argsort(facts["number"])]
        return _originals(engine, index, preparation, duplicate_of, facts, background)


def _originals(
    engine: Engine,
    index: Index,
    preparation: Preparation,
    duplicate_of: np.ndarray,
    facts: np.ndarray,
    background: Background | None,
) -> Originals:
    is_original = duplicate_of == NO_ARTICLE
    by_day = np.flatnonzero(is_original)[np.argsort(index.days[is_original], kind="stable")]
    item = np.full(len(index), NO_ARTICLE, np.int32)
    item[by_day] = np.arange(len(by_day))
    language = np.unique(facts["language"][by_day], return_inverse=True)[1]

    texts = index.blocks.map(_own_text, engine.share(preparation), engine.share(item))
    with engine.share(np.bincount(language)[language]) as peers:
        holders, peer_sums = texts.map(_frequencies, peers, len(index.vocabulary)).reduce(np.add)
    # A word is rare or common within its language, or a small language would be one story.
    population = np.maximum(peer_sums / np.maximum(holders, 1), 1)
    language_share = population / max(len(by_day), 1)
    if background:
        holders = holders + background.holders
        population = population + background.articles * language_share
    terms = TermFacts(
        rarity=np.log((PADDING + population) / (1 + np.minimum(holders, population)), dtype="f4"),
        name_share=index.vocabulary.name_share.copy(),
        language_share=language_share.astype(np.float32),
    )
    shared_terms, day = engine.share(terms), index.days[by_day]
    items = Items(
        vectors=texts.map(_vectors, shared_terms).keep(),
        terms=shared_terms,
        term_count=len(index.vocabulary),
        articles=np.ones(len(day), np.int64),
        day=day,
        first_day=day,
        last_day=day,
    )
    own_item = np.where(is_original, item, item[duplicate_of])
    return Originals(
        items, preparation, duplicate_of, own_item, facts["reason"], facts["fingerprint"]
    )


def _surveyed(
    block: IndexedBlock, known: tuple[Preparation, np.ndarray, np.ndarray]
) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """The articles' sketches and their `_FACTS`."""
    preparation, term_weights, days = known
    own = preparation.own_text(block.sentences, block.hashes)
    facts = np.zeros(len(block.numbers), _FACTS)
    facts["number"] = block.numbers
    facts["reason"] = reasons_if_unplaced(own)
    facts["fingerprint"] = fingerprints_of(block.sentences, block.hashes, days[block.numbers])
    if block.languages is not None:
        facts["language"] = block.languages
    return sketch(block, own, term_weights), facts


def _own_text(
    block: IndexedBlock, preparation: Preparation, item: np.ndarray
) -> tuple[np.ndarray, Sentences]:
    numbers = item[block.numbers]
    rows = np.argsort(numbers)[np.count_nonzero(numbers == NO_ARTICLE) :]
    return numbers[rows], preparation.own_text(block.sentences, block.hashes).take(rows)


def _frequencies(
    text: tuple[np.ndarray, Sentences], peers: np.ndarray, term_count: int
) -> np.ndarray:
    """Row 0 counts each term's holders, and row 1 adds up the sizes of their languages."""
    numbers, sentences = text
    totals = np.zeros((2, term_count), np.int64)
    for size in np.unique(peers[numbers]):
        in_language = sentences.take(np.flatnonzero(peers[numbers] == size))
        totals += np.outer([1, size], in_language.article_frequencies(term_count))
    return totals


def _vectors(text: tuple[np.ndarray, Sentences], terms: TermFacts) -> ItemVectors:
    weights = terms.rarity**RARITY_POWER * (1 + NAME_BONUS * terms.name_share)
    return ItemVectors.of_articles(*text, weights.astype(np.float32))
