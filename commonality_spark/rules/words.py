"""Between words as written and the analyser's terms."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.rules.ruleset import Word
from commonality_spark.text.analyser import AnalysedText, Analyser


def terms_of(analyser: Analyser, texts: Sequence[str]) -> list[list[str]]:
    titles = pa.Table.from_pylist([{"title": text} for text in texts], ARTICLE_SCHEMA)
    text = analyser.verbatim().analyse(titles)
    found = text.term_sentences()
    terms = pa.LargeListArray.from_arrays(found.article_term_starts, text.terms.take(found.terms))
    return terms.to_pylist()


def needs_capitals(analyser: Analyser, term: str) -> bool:
    """Other acronyms that spell a common word, such as W.H.O., spell a stop word."""
    return analyser.language == "en" and term == "us"


def written_forms(text: AnalysedText, words: Iterable[Word]) -> Counter[tuple[str, str]]:
    """How often the text has each (term, written form) of these words' terms."""
    uses = np.bincount(text.words.terms, minlength=len(text.written))
    table = pa.table([text.terms.take(text.word_term), text.written, uses], ["term", "as", "uses"])
    wanted = pc.is_in(table["term"], pa.array([word.term for word in words], pa.string()))
    found: Counter[tuple[str, str]] = Counter()
    for term, written, count in zip(*table.filter(wanted).to_pydict().values(), strict=True):
        found[term, written] += count
    return found


def folded_forms(
    analyser: Analyser, pairs: Iterable[tuple[str, str]]
) -> dict[str, tuple[str, ...]]:
    """Each term's forms, in lower case unless that would be another word, as Turkish "IRAK" is.

    A form that gave the term only in another language (Dutch stems "code" to "cod") is left out,
    unless the term has no other.
    """
    ordered = sorted(pairs)
    as_written = terms_of(analyser, [written for _, written in ordered])
    lowered = terms_of(analyser, [written.lower() for _, written in ordered])
    own: dict[str, set[str]] = {}
    foreign: dict[str, set[str]] = {}
    for (term, written), found, lower in zip(ordered, as_written, lowered, strict=True):
        forms = (own if found == [term] else foreign).setdefault(term, set())
        forms.add(written.lower() if lower == [term] else written)
    return {term: tuple(sorted(forms)) for term, forms in (foreign | own).items()}
