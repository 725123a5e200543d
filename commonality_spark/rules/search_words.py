"""The words that a saved search may use: those that recur in its story's headlines.

Reporters, datelines and passing figures are in no headline, however well they tell a story apart.
"""

import calendar
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from commonality_spark.rules.columns import presence, titles_of
from commonality_spark.rules.features import OTHER, telling_terms
from commonality_spark.rules.ruleset import Word
from commonality_spark.rules.words import needs_capitals, terms_of
from commonality_spark.settings.rules import RuleSettings
from commonality_spark.text.analyser import AnalysedText, Analyser

_OPENING_SENTENCES = 3  # the headline of an article with no title
_LEAST_HEADLINES, _LEAST_SHARE = 2, 0.05
# A number must be as common as a name would be, as "787" is in Boeing's headlines.
_LEAST_NUMBER_HEADLINES, _LEAST_NUMBER_SHARE = 10, 0.3
_MOST_BESIDE = 20
_NUMBER = re.compile(r"\d(?![a-z]$)")  # 220, 3.5bn and 4th, but not 3M
_DATE_WORDS = (*calendar.month_name[1:], *calendar.month_abbr[1:], "Sept", *calendar.day_name)


@dataclass(frozen=True)
class HeadlineTerms:
    """Of one block: a row for each term of each article's headline."""

    articles: np.ndarray
    terms: pa.DictionaryArray
    titles: int  # how many of its articles have one


@dataclass(frozen=True)
class HeadlineWords:
    words: list[Word]  # in their terms' order, as yet without written forms
    rows: sparse.csr_array  # articles by words
    is_number: np.ndarray  # by word
    titled: bool  # most articles have a title

    def usable(self, members: np.ndarray) -> dict[int, int]:
        """The words for a search of these articles, and how many of their headlines have each."""
        words, counts = np.unique(self.rows[members].indices, return_counts=True)
        least = np.where(
            self.is_number[words],
            max(_LEAST_NUMBER_HEADLINES, _LEAST_NUMBER_SHARE * len(members)),
            max(_LEAST_HEADLINES, _LEAST_SHARE * len(members)),
        )
        enough = counts >= least
        return dict(zip(words[enough].tolist(), counts[enough].tolist(), strict=True))

    def beside(self, usable: dict[int, int], others: np.ndarray) -> list[int]:
        """The words that most often stand beside the commonest usable one in others' headlines."""
        if not usable:
            return []
        rows = self.rows[others]
        alike = rows[rows[:, [max(usable, key=usable.__getitem__)]].nonzero()[0]]
        words, counts = np.unique(alike.indices[~self.is_number[alike.indices]], return_counts=True)
        return words[np.argsort(-counts, kind="stable")[:_MOST_BESIDE]].tolist()


def headline_terms(numbers: np.ndarray, text: AnalysedText) -> HeadlineTerms:
    headlines = titles_of(text.words, text, _OPENING_SENTENCES).renumber(text.word_term)
    cells = presence(headlines, len(text.terms)).tocoo()
    terms = text.terms.take(cells.col).dictionary_encode()
    return HeadlineTerms(numbers[cells.row], terms, int(np.asarray(text.titled).sum()))


def headline_words(
    parts: list[HeadlineTerms], labels: np.ndarray, analyser: Analyser, settings: RuleSettings
) -> HeadlineWords:
    """`labels` is by article number. Past `max_words`, each class keeps its most telling."""
    distinct = pa.concat_arrays([part.terms.dictionary for part in parts]).unique().sort()
    columns = [pc.index_in(p.terms.dictionary, distinct).take(p.terms.indices) for p in parts]
    cells = np.concatenate([part.articles for part in parts]), np.concatenate(columns)
    rows = sparse.csr_array((np.ones(len(cells[0]), np.int32), cells), (len(labels), len(distinct)))

    dates = {term for terms in terms_of(analyser, _DATE_WORDS) for term in terms}
    if settings.negation:  # a word that must be absent comes from the other articles
        labels = np.where(labels == OTHER, labels.max() + 1, labels)
    telling = np.sort(telling_terms(rows, labels, settings.max_words))
    found = zip(telling, distinct.take(telling).to_pylist(), strict=True)
    kept = {column: term for column, term in found if term not in dates}
    return HeadlineWords(
        [Word(term, (), needs_capitals(analyser, term)) for term in kept.values()],
        rows[:, np.array(list(kept), np.int64)],
        np.array([bool(_NUMBER.match(term)) for term in kept.values()], bool),
        titled=2 * sum(part.titles for part in parts) > len(labels),
    )
