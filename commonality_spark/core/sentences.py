"""Articles as sentences of numbered terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel

UNLIMITED = np.iinfo(np.int32).max
_SHORT = 32


@dataclass(frozen=True)
class Sentences:
    """Article a holds sentences `article_starts[a : a + 2]`, and sentence s likewise its terms."""

    article_starts: np.ndarray  # int64
    sentence_starts: np.ndarray  # int64
    terms: np.ndarray  # int32

    @staticmethod
    def from_lists(articles: Sequence[Sequence[Sequence[int]]]) -> "Sentences":
        sentences = [sentence for article in articles for sentence in article]
        return Sentences(
            ragged.starts_of(np.array([len(article) for article in articles], np.int64)),
            ragged.starts_of(np.array([len(sentence) for sentence in sentences], np.int64)),
            np.array([term for sentence in sentences for term in sentence], np.int32),
        )

    @staticmethod
    def concatenate(parts: Sequence["Sentences"]) -> "Sentences":
        return Sentences(
            ragged.starts_of(np.concatenate([np.diff(part.article_starts) for part in parts])),
            ragged.starts_of(np.concatenate([np.diff(part.sentence_starts) for part in parts])),
            np.concatenate([part.terms for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.article_starts) - 1

    @property
    def article_term_starts(self) -> np.ndarray:
        """Where each article's terms start."""
        return self.sentence_starts[self.article_starts]

    def take(self, articles: np.ndarray) -> "Sentences":
        article_starts, sentences = ragged.take(self.article_starts, articles)
        return self._gathered(article_starts, sentences)

    def keep_sentences(self, kept: np.ndarray) -> "Sentences":
        article_starts = ragged.starts_of(ragged.sums(self.article_starts, kept))
        return self._gathered(article_starts, np.flatnonzero(kept))

    def renumber(self, numbers: np.ndarray) -> "Sentences":
        """Replace term t by `numbers[t]`, dropping it where that is negative."""
        starts, terms = _renumber(self.sentence_starts, self.terms, numbers.astype(np.int32))
        return Sentences(self.article_starts, starts, terms)

    def as_sets(self, longest: int = UNLIMITED) -> "Sentences":
        """Each sentence as distinct terms in rising order, cut anew after `longest` of them."""
        return Sentences(*_as_sets(self.article_starts, self.sentence_starts, self.terms, longest))

    def article_frequencies(self, term_count: int) -> np.ndarray:
        """How many articles hold each term."""
        return _article_frequencies(self.article_term_starts, self.terms, term_count)

    def diagonal_norms(self) -> np.ndarray:
        """Of sentence sets: the norm of each article's S diagonal, which the linear model uses."""
        cells = ragged.owners(self.article_term_starts).astype(np.int64) << 32 | self.terms
        cells, counts = np.unique(cells, return_counts=True)
        return np.sqrt(np.bincount(cells >> 32, counts * counts, len(self)))

    def _gathered(self, article_starts: np.ndarray, sentences: np.ndarray) -> "Sentences":
        return Sentences(
            article_starts, *selection.gather(self.sentence_starts, self.terms, sentences)
        )


@kernel
def _renumber(
    starts: np.ndarray, terms: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    new_starts = np.zeros(len(starts), np.int64)
    new_terms = np.empty(len(terms), np.int32)
    size = 0
    for sentence in range(len(starts) - 1):
        for i in range(starts[sentence], starts[sentence + 1]):
            new_terms[size] = numbers[terms[i]]
            size += new_terms[size] >= 0
        new_starts[sentence + 1] = size
    return new_starts, new_terms[:size]


@kernel
def _as_sets(
    article_starts: np.ndarray, starts: np.ndarray, terms: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_articles = np.zeros(len(article_starts), np.int64)
    new_starts = np.zeros(len(starts) + len(terms) // longest + 1, np.int64)
    new_terms = np.empty(len(terms), np.int32)
    last_seen = np.full(terms.max() + 1 if len(terms) else 0, -1, np.int32)
    size = count = 0
    for article in range(len(article_starts) - 1):
        for sentence in range(article_starts[article], article_starts[article + 1]):
            for i in range(starts[sentence], starts[sentence + 1]):
                term = terms[i]
                if last_seen[term] == count:
                    continue
                if size - new_starts[count] == longest:
                    count += 1
                    new_starts[count] = size
                last_seen[term] = count
                new_terms[size] = term
                size += 1
            if size > new_starts[count]:
                count += 1
                new_starts[count] = size
        new_articles[article + 1] = count
    return new_articles, new_starts[: count + 1], _sorted_sets(new_starts[: count + 1], new_terms)


@kernel
def _sorted_sets(starts: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """A term's place is the count of lesser ones, which for a short set takes no branch."""
    result = np.empty(starts[-1], np.int32)
    padded = np.empty(_SHORT, np.int32)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        if end - start > _SHORT:
            result[start:end] = terms[start:end][np.argsort(terms[start:end], kind="mergesort")]
            continue
        for i in range(_SHORT):
            padded[i] = terms[np.uint64(min(start + i, end - 1))] if i < end - start else UNLIMITED
        for i in range(end - start):
            lesser = np.int32(0)
            for j in range(_SHORT):
                lesser = np.int32(lesser + np.int32(padded[j] < padded[i]))
            result[start + lesser] = padded[i]
    return result


@kernel
def _article_frequencies(starts: np.ndarray, terms: np.ndarray, term_count: int) -> np.ndarray:
    frequencies = np.zeros(term_count, np.int32)
    last_seen = np.full(term_count, -1, np.int32)
    for article in range(len(starts) - 1):
        for term in terms[starts[article] : starts[article + 1]]:
            frequencies[term] += last_seen[term] != article
            last_seen[term] = article
    return frequencies
