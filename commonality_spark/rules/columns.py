"""Which articles hold which words. Each word has two columns: anywhere, and in the title."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from commonality_spark.core import ragged
from commonality_spark.core.sentences import UNLIMITED, Sentences
from commonality_spark.rules.ruleset import Word
from commonality_spark.text.analyser import AnalysedText


def anywhere(word: int) -> int:
    return 2 * word


def in_title(word: int) -> int:
    return 2 * word + 1


def word_of(condition: int) -> int:
    return max(condition, ~condition) // 2


def is_in_title(condition: int) -> bool:
    return condition >= 0 and condition % 2 == 1


def presence(sentences: Sentences, word_count: int) -> sparse.csr_array:
    """Articles by words, 1 where the article holds the word."""
    ones = np.ones(len(sentences.terms), np.int32)
    layout = (ones, sentences.terms.copy(), sentences.article_term_starts.astype(np.int32))
    rows = sparse.csr_array(layout, (len(sentences), word_count))
    rows.sum_duplicates()
    rows.data[:] = 1
    return rows


def titles_of(words: Sentences, text: AnalysedText, untitled: int) -> Sentences:
    """Each article's title, or where it has none, its first `untitled` sentences."""
    articles = ragged.owners(words.article_starts)
    kept = np.where(np.asarray(text.titled), 1, untitled)
    return words.keep_sentences(ragged.ranks(articles) < kept[articles])


def word_columns(text: AnalysedText, words: Sequence[Word]) -> sparse.csr_array:
    """Articles by columns. An article with no title is all title."""
    used, numbers = _written_as(text, words)
    kept = np.full(len(text.written), -1)
    kept[used] = used
    whole = text.words.renumber(kept)
    titles = titles_of(whole, text, UNLIMITED)

    def held(sentences: Sentences, columns: np.ndarray) -> sparse.csr_array:
        written = (np.ones(len(sentences.terms), bool), sentences.terms)
        rows = sparse.csr_array((*written, sentences.article_term_starts), (len(whole), len(kept)))
        cells = (np.ones(len(used), bool), (used, columns))
        return rows @ sparse.csr_array(cells, (len(kept), 2 * len(words)))

    return sparse.csr_array(held(whole, 2 * numbers) + held(titles, 2 * numbers + 1))


def _written_as(text: AnalysedText, words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a place in `text.written` and the number of a word that it is a form of."""
    by_term: dict[str, list[int]] = {}
    for number, word in enumerate(words):
        by_term.setdefault(word.term, []).append(number)
    wanted = pc.is_in(text.terms, pa.array(by_term, pa.string())).to_numpy(zero_copy_only=False)
    places = np.flatnonzero(wanted[text.word_term])
    terms = text.terms.take(text.word_term[places]).to_pylist()
    found = zip(places.tolist(), terms, text.written.take(places).to_pylist(), strict=True)
    pairs = [
        (place, number)
        for place, term, written in found
        for number in by_term[term]
        if words[number].allows(written)
    ]
    used, numbers = np.array(pairs, np.int32).reshape(-1, 2).T
    return used, numbers
