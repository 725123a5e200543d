"""Finding duplicates, reprints and updated versions, by weighted MinHash of adjacent terms."""

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.vectors import inverse_frequencies, lead_weights
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

SIGNATURE = 64  # 16-bit samples an article
BAND = 3  # articles that agree in this many consecutive samples are compared
RESEMBLANCE = 0.55
# Days apart, only nearly the same text is a copy: daily reports differ in a few figures.
LATE_RESEMBLANCE = 0.9
LATE_DAYS = 1


def find_copies(engine: Engine, index: Index, preparation: Preparation) -> np.ndarray:
    """For each article, the one it copies or NO_ARTICLE. An original is the fullest version."""
    signatures = np.zeros((len(index), SIGNATURE), np.uint16)
    lengths = np.zeros(len(index), np.int64)
    weights = inverse_frequencies(index.vocabulary.articles, len(index))
    with engine.share(preparation) as shared, engine.share(weights) as term_weights:
        for numbers, length, signature in index.blocks.map(_sign, shared, term_weights).collect():
            lengths[numbers], signatures[numbers] = length, signature
    dates = np.where(index.days == NO_DAY, np.iinfo(np.int32).max, index.days)
    order = np.lexsort((dates, -lengths))[: np.count_nonzero(lengths)]
    original = _claim(signatures[order], index.days[order], RESEMBLANCE, LATE_RESEMBLANCE)
    duplicate_of = np.full(len(index), NO_ARTICLE, np.int32)
    copies = np.flatnonzero(original != np.arange(len(order)))
    duplicate_of[order[copies]] = order[original[copies]]
    return duplicate_of


def _sign(
    block: IndexedBlock, preparation: Preparation, term_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    own = preparation.own_text(block.sentences, block.hashes)
    multipliers = np.random.RandomState(0).randint(0, 1 << 31, SIGNATURE).astype(np.uint32) * 2 + 1
    signatures = _signatures(
        *(own.article_starts, own.sentence_starts, own.terms, lead_weights(own)),
        *(term_weights, multipliers),
    )
    return block.numbers, np.diff(own.article_term_starts), signatures


@kernel
def _signatures(
    article_starts: np.ndarray,
    sentence_starts: np.ndarray,
    terms: np.ndarray,
    leads: np.ndarray,
    term_weights: np.ndarray,
    multipliers: np.ndarray,
) -> np.ndarray:
    """Each sample is the winner of a race in which rare and early pairs of terms run faster.

    So two notices on one template, with different names in them, do not resemble each other.
    """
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
def _claim(
    signatures: np.ndarray, days: np.ndarray, resemblance: float, late_resemblance: float
) -> np.ndarray:
    """Each article's original: the earlier row it most resembles that is no copy, else itself."""
    count = len(signatures)
    earlier = np.empty((SIGNATURE // BAND, count), np.int32)  # the first row with the same band
    keys = np.empty(count, np.int64)
    table = np.empty(2 * count + 1, np.int32)
    for band in range(len(earlier)):
        table[:] = -1
        for row in range(count):
            keys[row] = 0
            for sample in range(band * BAND, (band + 1) * BAND):
                keys[row] = keys[row] << 16 | signatures[row, sample]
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
            if agreeing > most and agreeing >= SIGNATURE * (
                late_resemblance if late else resemblance
            ):
                original[row], most = other, agreeing
    return original
