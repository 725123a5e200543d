"""Finding duplicates, reprints and updated versions, by weighted MinHash of adjacent terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import Vectors, lead_weights
from commonality_spark.indexing.index import Index, IndexedBlock

SIGNATURE = 64  # 16-bit samples an article
BAND = 3  # articles that agree in this many consecutive samples are compared
RESEMBLANCE = 0.55
# Days apart, only nearly the same text is a copy: daily reports differ in a few figures.
LATE_RESEMBLANCE = 0.9
LATE_DAYS = 1
# Reports on one template resemble each other too, but what each is about is not in the others.
SUBJECT_TERMS, KEY_TERMS = 4, 16  # half of a copy's heaviest must be among its original's


class _Sketches(NamedTuple):
    """A row an article."""

    signatures: np.ndarray  # uint16
    key_terms: np.ndarray  # int32, heaviest first, padded with -1
    wording: np.ndarray  # uint64, from `wording_of`
    lengths: np.ndarray


def find_copies(index: Index, blocks: Sequence[tuple[np.ndarray, ...]]) -> np.ndarray:
    """For each article, the one it copies or NO_ARTICLE. An original is the fullest version.

    `blocks` are from `sketch`.
    """
    numbers, *columns = selection.joined(blocks)
    lengths, days = _Sketches(*columns).lengths, index.days[numbers]
    dates = np.where(days == NO_DAY, np.iinfo(np.int32).max, days)
    rows = np.lexsort((numbers, dates, -lengths))[: np.count_nonzero(lengths)]
    original = _claim(_Sketches(*(column[rows] for column in columns)), days[rows])
    duplicate_of = np.full(len(index), NO_ARTICLE, np.int32)
    copies = np.flatnonzero(original != np.arange(len(rows)))
    duplicate_of[numbers[rows[copies]]] = numbers[rows[original[copies]]]
    return duplicate_of


def sketch(block: IndexedBlock, own: Sentences, term_weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The articles' numbers, and then the `_Sketches` of their text less boilerplate."""
    multipliers = np.random.RandomState(0).randint(0, 1 << 31, SIGNATURE).astype(np.uint32) * 2 + 1
    signatures = _signatures(
        own.article_starts,
        own.sentence_starts,
        own.terms,
        lead_weights(own),
        term_weights,
        multipliers,
    )
    keys = Vectors.of(block.numbers, own, term_weights).heaviest(KEY_TERMS)
    article, key_terms = ragged.owners(keys.starts), np.full((len(own), KEY_TERMS), -1, np.int32)
    weights = np.zeros(key_terms.shape, np.float32)
    cells = article, ragged.ranks(article)
    key_terms[cells], weights[cells] = keys.terms, keys.weights
    key_terms = np.take_along_axis(key_terms, np.argsort(-weights, axis=1, kind="stable"), axis=1)
    wording = np.zeros(len(own), np.uint64) if block.wording is None else block.wording
    return block.numbers, signatures, key_terms, wording, np.diff(own.article_term_starts)


@kernel
def _signatures(
    article_starts: np.ndarray,
    sentence_starts: np.ndarray,
    terms: np.ndarray,
    leads: np.ndarray,
    term_weights: np.ndarray,
    multipliers: np.ndarray,
) -> np.ndarray:
    """Weighted MinHash of adjacent terms; rare and early ones weigh more."""
    signatures = np.zeros((len(article_starts) - 1, SIGNATURE), np.uint16)
    best = np.empty(SIGNATURE, np.float32)
    winner = np.zeros(SIGNATURE, np.uint32)
    for article in range(len(signatures)):
        best[:] = np.inf
        for sentence in range(article_starts[article], article_starts[article + 1]):
            for i in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                term, before = terms[i], terms[max(i - 1, sentence_starts[sentence])]
                mixed = np.uint64(np.int64(before) << 32 | term) * np.uint64(0xBF58476D1CE4E5B9)
                mixed ^= mixed >> np.uint64(31)
                shingle = np.uint32(mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32))
                pace = np.float32(1) / (leads[sentence] * term_weights[term] * term_weights[before])
                for sample in range(SIGNATURE):
                    time = (
                        np.float32(np.int32(np.uint32(shingle * multipliers[sample]) >> 1)) * pace
                    )
                    winner[sample] = shingle if time < best[sample] else winner[sample]
                    best[sample] = min(time, best[sample])
        for sample in range(SIGNATURE):
            signatures[article, sample] = winner[sample] >> 16
    return signatures


@kernel
def _claim(sketches: _Sketches, days: np.ndarray) -> np.ndarray:
    """Each article's original: the earlier row it most resembles that is no copy, else itself."""
    signatures, count = sketches.signatures, len(days)
    # The first row with the same band. One more, of everything, always finds an exact copy.
    bands = SIGNATURE // BAND
    earlier = np.empty((bands + 1, count), np.int32)
    keys = np.empty(count, np.int64)
    table = np.empty(2 * count + 1, np.int32)
    for band in range(len(earlier)):
        table[:] = -1
        for row in range(count):
            low, high = (band * BAND, (band + 1) * BAND) if band < bands else (0, SIGNATURE)
            keys[row] = 0 if band < bands else np.int64(sketches.wording[row] >> np.uint64(1))
            for sample in range(low, high):
                keys[row] = keys[row] * 65537 + signatures[row, sample]
        for row in range(count):
            slot = keys[row] % len(table)
            while table[slot] >= 0 and keys[table[slot]] != keys[row]:
                slot = (slot + 1) % len(table)
            if table[slot] < 0:
                table[slot] = row
            earlier[band, row] = table[slot]

    original = np.arange(count)
    for row in range(count):
        most = 0
        for band in range(len(earlier)):
            if earlier[band, row] == row:
                continue
            other = original[earlier[band, row]]
            agreeing = 0
            for sample in range(SIGNATURE):
                agreeing += signatures[row, sample] == signatures[other, sample]
            dated = days[row] != NO_DAY and days[other] != NO_DAY
            late = dated and abs(days[row] - days[other]) > LATE_DAYS
            needed = SIGNATURE * (LATE_RESEMBLANCE if late else RESEMBLANCE)
            if agreeing > most and agreeing >= needed and _says_the_same(sketches, row, other):
                original[row], most = other, agreeing
    return original


@kernel
def _says_the_same(sketches: _Sketches, copy: int, original: int) -> bool:
    """It has the original's subject; and if both are short, its opening to the word."""
    if sketches.wording[original] and sketches.wording[copy] & ~sketches.wording[original]:
        return False
    shared = 0
    for term in sketches.key_terms[copy, :SUBJECT_TERMS]:
        shared += term < 0 or term in sketches.key_terms[original]
    return 2 * shared >= SUBJECT_TERMS
