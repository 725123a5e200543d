"""The tf-idf vectors of an item, which is an article or the centroid of an event."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import lead_weights

# An item has three vectors over the same terms. In a crisis every body mentions the failing bank,
# and only the lead says what an article is about. KEY is 1 for the terms it is looked up by.
WHOLE, LEAD, HEADLINE, KEY = range(4)
UNIT = 255  # weights are bytes, so that sums of their products are exact
LEAD_SHARE = 0.4  # of a term's importance; the rest is its weight in the whole text
KEPT_TERMS, KEY_TERMS = 80, 28
ITEM_BYTES = 8 * KEPT_TERMS  # at most
LEAD_SENTENCES, LEAD_TERMS, HEADLINE_TERMS = 3, 30, 14
BAG_TERMS = 30  # one sentence of more may be a bag of words, whose first ones are no lead


@dataclass(frozen=True)
class ItemVectors:
    numbers: np.ndarray  # int32: the items' numbers
    starts: np.ndarray  # int64
    terms: np.ndarray  # int32
    weights: np.ndarray  # uint8, a row a term

    @staticmethod
    def of_articles(
        numbers: np.ndarray, sentences: Sentences, term_weights: np.ndarray
    ) -> "ItemVectors":
        """An article's first sentence, its title if it has one, is taken for its headline."""
        starts, terms, weights = _tf_idf(
            sentences.article_starts,
            sentences.sentence_starts,
            sentences.terms,
            lead_weights(sentences),
            term_weights,
        )
        return _truncated(numbers, starts, terms, weights)

    @staticmethod
    def concatenate(parts: Sequence["ItemVectors"]) -> "ItemVectors":
        return ItemVectors(
            np.concatenate([part.numbers for part in parts]),
            ragged.starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.terms for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def take(self, rows: np.ndarray) -> "ItemVectors":
        starts, terms = selection.gather(self.starts, self.terms, rows)
        _, packed = selection.gather(self.starts, self.weights.view(np.int32).ravel(), rows)
        return ItemVectors(self.numbers[rows], starts, terms, packed.view(np.uint8).reshape(-1, 4))

    def centroids(self, groups: np.ndarray) -> "ItemVectors":
        """`groups` has each row's group, which becomes the number of their centroid."""
        numbers, group = np.unique(groups, return_inverse=True)
        group_starts, order = selection.group(group, len(numbers))
        members = self.take(order)
        starts, terms, sums = _sums(members.starts[group_starts], members.terms, members.weights)
        return _truncated(numbers.astype(np.int32), starts, terms, sums)

    def keys(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The starts, the terms and the importance, in bytes, of each item's key terms."""
        entries = np.flatnonzero(self.weights[:, KEY])
        weights = np.ceil(importance(self.weights.take(entries, axis=0))).astype(np.uint8)
        return entries.searchsorted(self.starts), self.terms[entries], weights


def importance(weights: np.ndarray) -> np.ndarray:
    return (
        np.float32(1 - LEAD_SHARE) * weights[:, WHOLE] + np.float32(LEAD_SHARE) * weights[:, LEAD]
    )


def _truncated(
    numbers: np.ndarray, starts: np.ndarray, terms: np.ndarray, weights: np.ndarray
) -> ItemVectors:
    _normalise(starts, weights)
    kept = np.flatnonzero(selection.largest(starts, importance(weights), terms, KEPT_TERMS))
    starts, terms, weights = kept.searchsorted(starts), terms[kept], weights.take(kept, axis=0)
    is_key = selection.largest(starts, importance(weights), terms, KEY_TERMS)
    _normalise(starts, weights)
    quantised = np.empty((len(terms), 4), np.uint8)
    quantised[:, :KEY], quantised[:, KEY] = weights * np.float32(UNIT) + np.float32(0.5), is_key
    return ItemVectors(numbers, starts, terms, quantised)


@kernel
def _normalise(starts: np.ndarray, weights: np.ndarray) -> None:
    for item in range(len(starts) - 1):
        for vector in range(KEY):
            square = np.float32(1e-12)
            for i in range(starts[item], starts[item + 1]):
                square += weights[i, vector] * weights[i, vector]
            scale = np.float32(1) / np.sqrt(square)
            for i in range(starts[item], starts[item + 1]):
                weights[i, vector] *= scale


@kernel
def _tf_idf(
    article_starts: np.ndarray,
    sentence_starts: np.ndarray,
    tokens: np.ndarray,
    sentence_weights: np.ndarray,
    term_weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sublinear term frequency. In the lead, the headline counts double."""
    starts = np.zeros(len(article_starts), np.int64)
    terms = np.empty(len(tokens), np.int32)
    weights = np.zeros((len(tokens), KEY), np.float32)
    slot = np.full(len(term_weights), -1, np.int64)
    size = 0
    for article in range(len(starts) - 1):
        position = seen = 0
        first, end = article_starts[article], article_starts[article + 1]
        no_lead = end == first + 1 and sentence_starts[end] - sentence_starts[first] > BAG_TERMS
        for sentence in range(first, end):
            for term in tokens[sentence_starts[sentence] : sentence_starts[sentence + 1]]:
                if slot[term] < starts[article]:
                    slot[term], terms[size] = size, term
                    size += 1
                weights[slot[term], WHOLE] += sentence_weights[sentence]
                if position < LEAD_SENTENCES and seen < LEAD_TERMS:
                    weights[slot[term], LEAD] += 2 if position == 0 else 1
                    if position == 0 and seen < HEADLINE_TERMS:
                        weights[slot[term], HEADLINE] = 1
                seen += 1
            position += sentence_starts[sentence + 1] > sentence_starts[sentence]
        for i in range(starts[article], size):
            if no_lead:
                weights[i, LEAD] = weights[i, HEADLINE] = weights[i, WHOLE]
            for vector in range(KEY):
                if weights[i, vector] > 0:
                    count = weights[i, vector]
                    weights[i, vector] = (np.float32(1) + np.log(count)) * term_weights[terms[i]]
        starts[article + 1] = size
    return starts, terms[:size], weights[:size]


@kernel
def _sums(
    starts: np.ndarray, terms: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each list with its equal terms added up. The sums are whole, so order is no matter."""
    new_starts = np.zeros(len(starts), np.int64)
    new_terms = np.empty(len(terms), np.int32)
    sums = np.zeros((len(terms), KEY), np.float32)
    slot = np.full(terms.max() + 1 if len(terms) else 0, -1, np.int64)
    size = 0
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            if slot[terms[i]] < new_starts[row]:
                slot[terms[i]], new_terms[size] = size, terms[i]
                size += 1
            for vector in range(KEY):
                sums[slot[terms[i]], vector] += weights[i, vector]
        new_starts[row + 1] = size
    return new_starts, new_terms[:size], sums[:size]
