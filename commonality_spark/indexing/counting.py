"""Counting terms and their written forms across partitions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged, selection
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.text.analyser import AnalysedText


def split_counts(text: AnalysedText, term_shard: np.ndarray, count: int) -> list[pa.Table]:
    """One row a word, in its term's shard. A term's article count stands on one of its words."""
    words, word_count = text.words, len(text.written)
    articles = np.zeros(word_count, np.int32)
    some_word = np.empty(len(text.terms), np.int64)
    some_word[text.word_term] = np.arange(word_count)
    articles[some_word] = text.term_sentences().article_frequencies(len(text.terms))

    uses = np.bincount(words.terms, minlength=word_count)
    # A capital says nothing in an article's first sentence, often a title, or at any one's start.
    starts = words.sentence_starts
    has_sentences = np.diff(words.article_starts) > 0
    _, silent = ragged.take(starts, words.article_starts[:-1][has_sentences])
    opens = np.diff(starts) > 0
    opens[words.article_starts[:-1][has_sentences]] = False
    silent = np.concatenate([silent, starts[:-1][opens]])
    inside = uses - np.bincount(words.terms[silent], minlength=word_count)

    table = pa.table(
        {
            "term": text.terms.take(text.word_term),
            "written": text.written,
            "articles": articles,
            "uses": uses.astype(np.int32),
            "inside": inside.astype(np.int32),
        }
    )
    starts, order = selection.group(term_shard.astype(np.int32)[text.word_term], count)
    return [table.take(rows) for rows in np.split(order, starts[1:-1])]


def count_terms(pieces: list[pa.Table]) -> pa.Table:
    """One row a term, with its commonest written form."""
    table = pa.concat_tables(pieces)
    terms = table["term"].combine_chunks().dictionary_encode()
    forms = table["written"].combine_chunks().dictionary_encode()
    term, form = terms.indices.to_numpy(), forms.indices.to_numpy()
    form_rank = pc.rank(forms.dictionary).to_numpy().astype(np.int64)
    words, word = np.unique(term.astype(np.int64) << 32 | form_rank[form], return_inverse=True)
    some_row = np.empty(len(words), np.int64)
    some_row[word] = np.arange(len(word))

    def total(groups: np.ndarray, column: str, mask: np.ndarray | bool = True) -> np.ndarray:
        return np.bincount(groups, table[column].to_numpy() * mask)

    order = np.lexsort((-total(word, "uses"), -total(word, "inside"), words >> 32))
    commonest = some_row[order[ragged.ranks(words[order] >> 32) == 0]]
    initials = pc.utf8_slice_codeunits(forms.dictionary, 0, 1)
    capital = pc.utf8_is_upper(initials).to_numpy(zero_copy_only=False)[form]
    return pa.table(
        {
            "term": terms.dictionary,
            "written": forms.dictionary.take(form[commonest]),
            "articles": total(term, "articles").astype(np.int32),
            "name_share": (
                total(term, "inside", capital) / np.maximum(total(term, "inside"), 1)
            ).astype(np.float32),
        }
    )


def vocabulary_of(shards: list[pa.Table]) -> Vocabulary:
    table = pa.concat_tables(shards).sort_by([("articles", "ascending"), ("term", "ascending")])
    return Vocabulary(
        table["term"].combine_chunks(),
        table["written"].combine_chunks(),
        table["articles"].to_numpy(),
        table["name_share"].to_numpy(),
    )
