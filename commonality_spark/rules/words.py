"""Between words as written and the analyser's terms."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.text.analyser import AnalysedText, Analyser


def terms_of(analyser: Analyser, texts: Sequence[str]) -> list[list[str]]:
    titles = pa.Table.from_pylist([{"title": text} for text in texts], ARTICLE_SCHEMA)
    text = analyser.verbatim().analyse(titles)
    found = text.term_sentences()
    terms = pa.LargeListArray.from_arrays(found.article_term_starts, text.terms.take(found.terms))
    return terms.to_pylist()


def written_forms(text: AnalysedText, terms: pa.Array) -> set[tuple[str, str]]:
    """Each (term, written form) that the text has of these terms."""
    words = pa.table({"term": text.terms.take(text.word_term), "written": text.written})
    words = words.filter(pc.is_in(words["term"], terms))
    return set(zip(words["term"].to_pylist(), words["written"].to_pylist(), strict=True))


def folded_forms(analyser: Analyser, pairs: set[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Each term's forms, in lower case unless that would be another word, as "us" for "US".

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
