"""Articles into sentences of words, a table at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged, selection
from commonality_spark.core.sentences import Sentences
from commonality_spark.text.cleaning import plain_article, untagged
from commonality_spark.text.detection import DETECTOR, article_language
from commonality_spark.text.languages import Language, language_of
from commonality_spark.text.wording import wording_of

# Saved models and rules are applied with the analysis that made them. The first cleaned nothing.
FIRST_REVISION, REVISION = 1, 2


@dataclass(frozen=True)
class AnalysedText:
    """Articles as sentences of words, in order and with repeats, less stop words.

    The sentences are those of `Analyser.sentences`, one for one, even where no word is left.
    """

    words: Sentences  # indexes into `written` and `word_term`
    written: pa.Array  # each word as written
    word_term: np.ndarray  # int32, indexes into `terms`
    terms: pa.Array  # distinct
    languages: np.ndarray | None = None  # each article's code, empty for the main language
    titled: np.ndarray | None = None  # whether each article's first sentence is its title
    wording: np.ndarray | None = None  # uint64 an article, from `wording_of`

    def term_sentences(self) -> Sentences:
        return self.words.renumber(self.word_term)


@dataclass(frozen=True)
class Analyser:
    language: str = "en"
    detect: bool = False  # analyse an article that is confidently in another language as that
    nouns_only: bool = False  # in Japanese, the one language whose words come tagged
    revision: int = REVISION
    title_prefixes: tuple[str, ...] = ()  # the archive's title tags, from `find_title_tags`
    title_suffixes: tuple[str, ...] = ()

    def verbatim(self) -> "Analyser":
        """For words and sentences that were cleaned already."""
        return replace(self, revision=FIRST_REVISION)

    def cleaned(self, title: str | None, text: str | None) -> tuple[str, str]:
        """The title and the text as they are analysed; either may be empty."""
        title, text = title or "", text or ""
        if self.revision == FIRST_REVISION:
            return "" if title.isspace() else title, text
        title, text = plain_article(title, text, self._language(self.language).sentences)
        return untagged(title, text, *self._tags)

    def language_of(self, title: str | None, text: str | None) -> str:
        return article_language(self.language, title, text) if self.detect else self.language

    def sentences(self, title: str | None, text: str | None) -> list[str]:
        """The title, if there is one, and then the text's sentences."""
        title, text = self.cleaned(title, text)
        return _sentences(self._language(self.language_of(title, text)), title, text)

    def analyse(self, articles: pa.Table) -> AnalysedText:
        """`articles` has `title`, `text` and `sentences`; the last, where set, is used as given."""
        given = articles["sentences"].combine_chunks()
        has_terms = given.is_valid().to_numpy(zero_copy_only=False)
        cleaned = list(map(self.cleaned, *(articles[c].to_pylist() for c in ("title", "text"))))
        rows_by_language: dict[str, list[int]] = {} if len(articles) else {self.language: []}
        for row in np.flatnonzero(~has_terms).tolist():
            rows_by_language.setdefault(self.language_of(*cleaned[row]), []).append(row)

        parts, order = [], []
        languages, wording = np.zeros(len(articles), "S4"), np.zeros(len(articles), np.uint64)
        titled = np.array([bool(title) for title, _ in cleaned], bool) & ~has_terms
        for code, rows in rows_by_language.items():
            language = self._language(code)
            split = [_sentences(language, *cleaned[row]) for row in rows]
            parts.append(_from_text(language, pa.array(split, pa.list_(pa.large_string()))))
            order += rows
            wording[rows] = np.fromiter(map(wording_of, split, titled[rows].tolist()), np.uint64)
            languages[rows] = "" if code == self.language else code
        if has_terms.any():
            parts.append(_from_terms(given.drop_null()))
            order += np.flatnonzero(has_terms).tolist()
        text = parts[0] if len(parts) == 1 else _merged(parts, np.argsort(order))
        return replace(text, languages=languages, titled=titled, wording=wording)

    def versions(self) -> dict[str, str]:
        """Of the libraries that decide the main language's terms."""
        names = ["sentencex", *self._language(self.language).libraries]
        return {name: version(name) for name in names + [DETECTOR] * self.detect}

    def _language(self, code: str) -> Language:
        return language_of(code, self.nouns_only, self.revision > FIRST_REVISION)

    @cached_property
    def _tags(self) -> tuple[frozenset[str], frozenset[str]]:
        return frozenset(self.title_prefixes), frozenset(self.title_suffixes)


def _sentences(language: Language, title: str, text: str) -> list[str]:
    body = language.sentences(text) if text else []
    return [title, *body] if title else body


def _from_text(language: Language, sentences: pa.ListArray) -> AnalysedText:
    chunks = language.chunks(sentences.flatten())
    encoded = chunks.flatten().dictionary_encode()
    trimmed = _without_punctuation(encoded.dictionary).dictionary_encode()
    # Flat lists, as a list kept for each chunk would keep the garbage collector busy.
    written, terms, chunk_starts = [], [], [0]
    for chunk in trimmed.dictionary.to_pylist():
        for word, term in language.words(chunk):
            written.append(word)
            terms.append(term)
        chunk_starts.append(len(terms))
    word_starts, words = selection.gather(
        np.array(chunk_starts, np.int64),
        np.arange(len(terms), dtype=np.int32),
        trimmed.indices.to_numpy()[encoded.indices.to_numpy()],
    )
    return _numbered(
        Sentences(_starts(sentences), word_starts[_starts(chunks)], words),
        pa.array(written, pa.string()),
        pa.array(terms, pa.string()),
    )


def _without_punctuation(chunks: pa.Array) -> pa.Array:
    """Half of the distinct chunks are a plain word and a stop, which need no second analysis."""
    bare = pc.ascii_trim(chunks, '.,;:!?"()')
    return pc.if_else(pc.ascii_is_alpha(bare), bare, chunks)


def _starts(lists: pa.ListArray) -> np.ndarray:
    return ragged.starts_of(pc.list_value_length(lists).fill_null(0).to_numpy())


def _from_terms(articles: pa.ListArray) -> AnalysedText:
    sentences = articles.flatten()
    encoded = sentences.flatten().fill_null("").dictionary_encode()
    words = Sentences(_starts(articles), _starts(sentences), encoded.indices.to_numpy().copy())
    blank = pc.equal(encoded.dictionary, "").to_numpy(zero_copy_only=False)
    words = words.renumber(np.where(blank, -1, np.cumsum(~blank) - 1))
    terms = encoded.dictionary.filter(~blank)
    return _numbered(words, terms, terms)


def _numbered(words: Sentences, written: pa.Array, word_terms: pa.Array) -> AnalysedText:
    encoded = word_terms.dictionary_encode()
    return AnalysedText(words, written, encoded.indices.to_numpy(), encoded.dictionary)


def _merged(parts: list[AnalysedText], order: np.ndarray) -> AnalysedText:
    """The parts' articles, laid end to end and then taken in `order`."""
    offsets = np.cumsum([0] + [len(part.written) for part in parts])
    words = Sentences.concatenate(
        [
            part.words.renumber(np.arange(len(part.written)) + offset)
            for part, offset in zip(parts, offsets, strict=False)
        ]
    )
    return _numbered(
        words.take(order),
        pa.concat_arrays([part.written for part in parts]),
        pa.concat_arrays([part.terms.take(part.word_term) for part in parts]),
    )
