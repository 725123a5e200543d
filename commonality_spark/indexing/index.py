"""Analysing every article and numbering the archive's terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core import ragged
from commonality_spark.core.hashing import sentence_hashes, term_hashes
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.counting import count_terms, split_counts, vocabulary_of
from commonality_spark.text.analyser import AnalysedText, Analyser

_WORD_BYTES = 100  # of word counts an article, about
_BYTES_A_HOLDER = 8  # an article that holds a term does so about twice


@dataclass(frozen=True)
class IndexedBlock:
    numbers: np.ndarray  # int32: the articles' numbers
    sentences: Sentences  # of vocabulary numbers, in order and with repeats
    hashes: np.ndarray  # uint64 a sentence
    languages: np.ndarray | None = None  # as in `AnalysedText`
    titled: np.ndarray | None = None  # likewise
    wording: np.ndarray | None = None  # likewise

    def take(self, rows: np.ndarray) -> "IndexedBlock":
        """Without the optional columns."""
        _, sentences = ragged.take(self.sentences.article_starts, rows)
        return IndexedBlock(self.numbers[rows], self.sentences.take(rows), self.hashes[sentences])


@dataclass(frozen=True)
class Index:
    blocks: Blocks[IndexedBlock]  # cached, block for block like the articles
    vocabulary: Vocabulary  # every term, however rare
    days: np.ndarray  # int32 by article number, NO_DAY where undated

    def __len__(self) -> int:
        return len(self.days)

    @property
    def size(self) -> int:
        """About how many bytes the blocks hold."""
        return _BYTES_A_HOLDER * int(self.vocabulary.articles.sum())


@dataclass(frozen=True)
class _AnalysedBlock:
    numbers: np.ndarray
    text: AnalysedText
    term_hashes: np.ndarray


def build_index(
    engine: Engine, articles: Blocks[pa.Table], days: np.ndarray, analyser: Analyser
) -> Index:
    with engine.stage("analyse"):
        analysed = articles.map(_analyse, analyser).keep()
        shards = analysed.exchange(
            _split_counts, articles.targets_for(_WORD_BYTES * len(days))
        ).map(count_terms)
        vocabulary = vocabulary_of(shards.collect())
    return Index(analysed.map(_number, engine.share(vocabulary)).keep(), vocabulary, days)


def _analyse(articles: pa.Table, analyser: Analyser) -> _AnalysedBlock:
    text = analyser.analyse(articles)
    return _AnalysedBlock(articles["number"].to_numpy(), text, term_hashes(text.terms))


def _split_counts(block: _AnalysedBlock, count: int) -> list[pa.Table]:
    return split_counts(block.text, block.term_hashes % np.uint64(count), count)


def _number(block: _AnalysedBlock, vocabulary: Vocabulary) -> IndexedBlock:
    local = block.text.term_sentences()
    return IndexedBlock(
        block.numbers,
        local.renumber(vocabulary.numbers(block.text.terms)),
        sentence_hashes(local, block.term_hashes),
        block.text.languages,
        block.text.titled,
        block.text.wording,
    )
