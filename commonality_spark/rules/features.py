"""From an index to the training articles' words."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from commonality_spark.clustering.auto.boilerplate import find_boilerplate
from commonality_spark.core import ragged
from commonality_spark.core.preparation import Preparation
from commonality_spark.engine.engine import Engine
from commonality_spark.errors import InputError
from commonality_spark.indexing.index import Index, IndexedBlock
from commonality_spark.indexing.language import scrambled
from commonality_spark.rules.columns import presence
from commonality_spark.rules.examples import Examples, class_counts
from commonality_spark.settings.rules import RuleSettings

UNLABELLED, OTHER = -2, -1  # not learnt from; an example of no class
SAFE_IN_SAMPLE = 50  # articles a class, so that sampling loses no small class
_LEAST_OWN = 0.75  # of a word's articles, which must hold it outside boilerplate


@dataclass(frozen=True)
class Training:
    examples: Examples
    labels: np.ndarray
    terms: np.ndarray  # each word's number in the vocabulary


def training_of(
    engine: Engine, index: Index, labels: np.ndarray, settings: RuleSettings
) -> Training:
    """`labels` is by article number. Only the sampled articles' word sets reach the driver."""
    sampled = _sample(labels, settings.max_articles)
    numbers = np.where(_usable(engine, index), np.arange(len(index.vocabulary)), -1)
    parts = index.blocks.map(_rows, engine.share(sampled), engine.share(numbers)).collect()
    order = np.argsort(np.concatenate([articles for articles, _ in parts]))
    rows = sparse.csr_array(sparse.vstack([part for _, part in parts], format="csr"))[order]
    terms = telling_terms(rows, labels[sampled], settings.max_words)
    if not len(terms):
        raise InputError(
            "No word is in two articles of one class, so there is nothing to make rules of. "
            "Check --text-column and --language, or give more articles."
        )
    terms = terms[pc.sort_indices(index.vocabulary.terms.take(terms)).to_numpy()]
    return Training(Examples.of(rows[:, terms]), labels[sampled], terms)


def _usable(engine: Engine, index: Index) -> np.ndarray:
    """A mask of the terms. A rule sees whole articles wherever it is applied or exported, so it is
    learnt from whole articles too, and the words of boilerplate are barred instead."""
    articles = index.vocabulary.articles
    with engine.share(Preparation(boilerplate=find_boilerplate(engine, index))) as preparation:
        own = index.blocks.map(_own_frequencies, preparation, len(articles)).reduce(np.add)
    return (own >= 2) & (own >= _LEAST_OWN * articles)


def _own_frequencies(block: IndexedBlock, preparation: Preparation, term_count: int) -> np.ndarray:
    return preparation.own_text(block.sentences, block.hashes).article_frequencies(term_count)


def _sample(labels: np.ndarray, most: int) -> np.ndarray:
    articles = np.flatnonzero(labels != UNLABELLED)
    keys = scrambled(articles)
    by_class = np.lexsort((keys, labels[articles]))
    articles, keys = articles[by_class], keys[by_class]
    rank = np.minimum(ragged.ranks(labels[articles]), SAFE_IN_SAMPLE)
    sampled = np.zeros(len(labels), bool)
    sampled[articles[np.lexsort((keys, rank))[:most]]] = True
    return sampled


def _rows(
    block: IndexedBlock, sampled: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    rows = np.flatnonzero(sampled[block.numbers])
    return block.numbers[rows], presence(block.sentences.take(rows).renumber(numbers), len(numbers))


def telling_terms(rows: sparse.csr_array, labels: np.ndarray, most: int) -> np.ndarray:
    """Every class's best word, then every class's second, and so on, by recall × precision."""
    cells = class_counts(rows, labels, labels.max() + 1).tocoo()
    enough = cells.data >= 2
    label, term, held = cells.row[enough], cells.col[enough], cells.data[enough].astype(float)
    order = np.lexsort((term, -held * held / rows.sum(axis=0)[term], label))
    in_turn = term[order][np.argsort(ragged.ranks(label[order]), kind="stable")]
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:most]]
