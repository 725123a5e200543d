"""Turning analysed articles into the sentence sets that a method's mathematics sees."""

from dataclasses import dataclass, field

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.sentences import UNLIMITED, Sentences

# An article that is nearly all repeated sentences is a reprint, and they are its story.
MOST_BOILERPLATE = 0.95


@dataclass(frozen=True)
class Preparation:
    first_term: int = 0  # terms are numbered rarest first, and those before this are dropped
    longest_sentence: int = UNLIMITED
    boilerplate: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))  # sorted hashes

    def own_sentences(self, sentences: Sentences, hashes: np.ndarray) -> np.ndarray:
        """A mask of the sentences that are not set aside as boilerplate."""
        if len(self.boilerplate) == 0:
            return np.ones(len(hashes), bool)
        repeated = (
            self.boilerplate.take(self.boilerplate.searchsorted(hashes), mode="clip") == hashes
        )
        lengths = np.diff(sentences.sentence_starts)
        set_aside = ragged.sums(sentences.article_starts, lengths * repeated)
        whole = set_aside > MOST_BOILERPLATE * np.diff(sentences.article_term_starts)
        return ~repeated | whole[ragged.owners(sentences.article_starts)]

    def sets(self, sentences: Sentences, hashes: np.ndarray) -> Sentences:
        """`sentences` holds vocabulary numbers, and `hashes` is from `sentence_hashes`."""
        if len(self.boilerplate):
            sentences = sentences.keep_sentences(self.own_sentences(sentences, hashes))
        numbers = np.arange(sentences.terms.max(initial=0) + 1)
        numbers[: self.first_term] = -1
        return sentences.renumber(numbers).as_sets(self.longest_sentence)
