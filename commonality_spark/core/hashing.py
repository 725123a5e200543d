"""Hashes of terms and sentences that are the same in every run and on every machine."""

import numpy as np
import pyarrow as pa
import xxhash

from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences


def term_hashes(terms: pa.Array) -> np.ndarray:
    encoded = terms.cast(pa.binary()).to_pylist()
    return np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(terms))


def sentence_hashes(sentences: Sentences, hashes: np.ndarray) -> np.ndarray:
    """Of each sentence's terms in order, given each term's hash; 0 for an empty sentence."""
    return _sentence_hashes(sentences.sentence_starts, sentences.terms, hashes)


@kernel
def _sentence_hashes(starts: np.ndarray, terms: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    result = np.zeros(len(starts) - 1, np.uint64)
    for sentence in range(len(result)):
        value = np.uint64(0)
        for term in terms[starts[sentence] : starts[sentence + 1]]:
            value = (value ^ hashes[term]) * np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(29)
        result[sentence] = value
    return result
