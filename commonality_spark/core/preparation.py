"""Turning analysed articles into the sentence sets that a method's mathematics sees."""

from dataclasses import dataclass, field

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.sentences import UNLIMITED, Sentences


@dataclass(frozen=True)
class Preparation:
    first_term: int = 0  # terms are numbered rarest first, and those before this are dropped
    longest_sentence: int = UNLIMITED
    boilerplate: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))  # sorted hashes
    most_boilerplate: float = 1.0  # an article with a greater share of it is kept whole

    def own_sentences(self, sentences: Sentences, hashes: np.ndarray) -> np.ndarray:
        """A mask of the sentences that are not set aside as boilerplate."""
        if len(self.boilerplate) == 0:
            return np.ones(len(hashes), bool)
        repeated = among(hashes, self.boilerplate)
        lengths = np.diff(sentences.sentence_starts)
        set_aside = ragged.sums(sentences.article_starts, lengths * repeated)
        whole = set_aside > self.most_boilerplate * np.diff(sentences.article_term_starts)
        return ~repeated | whole[ragged.owners(sentences.article_starts)]

    def own_text(self, sentences: Sentences, hashes: np.ndarray) -> Sentences:
        """`sentences` holds vocabulary numbers, and `hashes` is from `sentence_hashes`."""
        if len(self.boilerplate) == 0:
            return sentences
        return sentences.keep_sentences(self.own_sentences(sentences, hashes))

    def sets(self, sentences: Sentences, hashes: np.ndarray) -> Sentences:
        return self.sets_of(self.own_text(sentences, hashes))

    def sets_of(self, own_text: Sentences) -> Sentences:
        if self.first_term:
            numbers = np.arange(own_text.terms.max(initial=0) + 1)
            numbers[: self.first_term] = -1
            own_text = own_text.renumber(numbers)
        return own_text.as_sets(self.longest_sentence)


def among(hashes: np.ndarray, sorted_hashes: np.ndarray) -> np.ndarray:
    if len(sorted_hashes) == 0:
        return np.zeros(len(hashes), bool)
    # Most are absent, and one look at a table of their low bits tells so without a search.
    mask = (1 << (16 * len(sorted_hashes)).bit_length()) - 1
    may_be = np.zeros(mask + 1, bool)
    may_be[sorted_hashes & mask] = True
    found = may_be[hashes & mask]
    left = hashes[found]
    found[found] = sorted_hashes.take(sorted_hashes.searchsorted(left), mode="clip") == left
    return found
