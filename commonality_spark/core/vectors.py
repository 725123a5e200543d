"""Articles as unit tf-idf vectors that favour the lead, for finding what each is about."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences

LEAD_BONUS = 2.0  # news says what happened first
LEAD_SENTENCES = 2.0  # the bonus has halved after this many


@dataclass(frozen=True)
class Vectors:
    numbers: np.ndarray  # int32: the articles' numbers
    starts: np.ndarray  # int64
    terms: np.ndarray  # int32
    weights: np.ndarray  # float32

    @staticmethod
    def of(numbers: np.ndarray, sentences: Sentences, term_weights: np.ndarray) -> "Vectors":
        """Terms of weight 0 are left out."""
        return Vectors(
            numbers,
            *_vectors(
                *(sentences.article_starts, sentences.sentence_starts, sentences.terms),
                *(lead_weights(sentences), term_weights),
            ),
        )

    def keep(self, entries: np.ndarray) -> "Vectors":
        """Only the entries that a mask marks."""
        positions = np.flatnonzero(entries)
        starts = positions.searchsorted(self.starts)
        return Vectors(self.numbers, starts, self.terms[positions], self.weights[positions])

    def heaviest(self, count: int) -> "Vectors":
        return self.keep(selection.largest(self.starts, self.weights, self.terms, count))


def inverse_frequencies(frequencies: np.ndarray, article_count: int) -> np.ndarray:
    return (1 + np.log((1 + article_count) / (1 + frequencies))).astype(np.float32)


def lead_weights(sentences: Sentences) -> np.ndarray:
    """What a term counts in each sentence."""
    position = ragged.ranks(ragged.owners(sentences.article_starts))
    return (1 + LEAD_BONUS / (1 + position / LEAD_SENTENCES)).astype(np.float32)


@kernel
def _vectors(
    article_starts: np.ndarray,
    sentence_starts: np.ndarray,
    tokens: np.ndarray,
    leads: np.ndarray,
    term_weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(len(article_starts), np.int64)
    terms = np.empty(len(tokens) + 1, np.int32)
    weights = np.empty(len(tokens), np.float32)
    counts = np.zeros(len(term_weights), np.float32)
    size = 0
    for article in range(len(starts) - 1):
        for sentence in range(article_starts[article], article_starts[article + 1]):
            for term in tokens[sentence_starts[sentence] : sentence_starts[sentence + 1]]:
                if term_weights[term] > 0:
                    terms[size] = term
                    size += counts[term] == 0
                    counts[term] += leads[sentence]
        square = 0.0
        for i in range(starts[article], size):
            weights[i] = (1 + np.log(counts[terms[i]])) * term_weights[terms[i]]
            counts[terms[i]] = 0
            square += weights[i] * weights[i]
        weights[starts[article] : size] /= np.float32(np.sqrt(square))
        starts[article + 1] = size
    return starts, terms[:size], weights[:size]
