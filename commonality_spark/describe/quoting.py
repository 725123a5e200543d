"""The second job: the chosen headlines, sentences and phrases, as the articles wrote them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from commonality_spark.core.hashing import term_hashes
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.text.analyser import Analyser

LONGEST_QUOTE = 400  # characters
LONGEST_HEADLINE = 200
# What may stand between two words of a phrase: a hyphen, an initial, or one short stop word.
_LINK = regex.compile(r"(?:['’]s?)?\s*(?:[-‐・·=＝/&]|\s\p{L}{1,3}\s|\p{Lu}\.|\p{L}?)\s*")


@dataclass(frozen=True)
class Requests:
    """Tables of rows with an article's `number` and their own `place` in the answer."""

    representatives: pa.Table
    sentences: pa.Table  # and `sentence`
    phrases: pa.Table  # and `sentence`, `offset`, `seed`, `terms`, `written`
    cluster: np.ndarray  # by article number


@dataclass(frozen=True)
class Quotes:
    representatives: pa.Table
    sentences: pa.Table  # `place`, `text`
    phrases: pa.Table  # `place`, `text`
    sources: pa.Table  # the distinct (`cluster`, hash of a `source`)


def quote(articles: pa.Table, requests: Requests, analyser: Analyser) -> Quotes:
    numbers = articles["number"].to_numpy()
    row_of = np.full(len(requests.cluster), -1, np.int32)
    row_of[numbers] = np.arange(len(numbers))
    title, text, given = articles["title"], articles["text"], articles["sentences"]

    def here(table: pa.Table) -> tuple[pa.Table, np.ndarray]:
        """The requests for this block's articles, and those articles' rows."""
        rows = row_of[table["number"].to_numpy()]
        return table.filter(rows >= 0), rows[rows >= 0]

    @cache
    def sentences_of(row: int) -> list[str]:
        if given[row].is_valid:
            return [" ".join(filter(None, terms or ())) for terms in given[row].as_py()]
        return analyser.sentences(title[row].as_py(), text[row].as_py())

    def sentences_at(table: pa.Table, rows: np.ndarray) -> list[str]:
        positions = table["sentence"].to_pylist()
        return [sentences_of(row)[at] for row, at in zip(rows.tolist(), positions, strict=True)]

    wanted, rows = here(requests.representatives)
    chosen = articles.select(["id", "title", "url", "source", "date"]).take(rows)
    headlines = [
        _tidy(
            own if own and not own.isspace() else "".join(sentences_of(row)[:1]), LONGEST_HEADLINE
        )
        for own, row in zip(chosen["title"].to_pylist(), rows.tolist(), strict=True)
    ]
    chosen = chosen.set_column(1, "headline", pa.array(headlines, pa.string()))
    representatives = chosen.append_column("place", wanted["place"])

    wanted, rows = here(requests.sentences)
    sentences = _answer(wanted, [_tidy(each, LONGEST_QUOTE) for each in sentences_at(wanted, rows)])
    wanted, rows = here(requests.phrases)
    phrases = _answer(wanted, _phrases(wanted, sentences_at(wanted, rows), analyser))
    return Quotes(
        representatives, sentences, phrases, _sources(articles, requests.cluster[numbers])
    )


def _answer(requests: pa.Table, texts: list[str]) -> pa.Table:
    return pa.table({"place": requests["place"], "text": pa.array(texts, pa.string())})


def _tidy(text: str, longest: int) -> str:
    text = " ".join(text[: 4 * longest].split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def _sources(articles: pa.Table, cluster: np.ndarray) -> pa.Table:
    source = articles["source"].combine_chunks().dictionary_encode()
    known = source.is_valid().to_numpy(zero_copy_only=False) & (cluster != NO_CLUSTER)
    hashes = term_hashes(source.dictionary)[source.indices.filter(known).to_numpy()]
    return pa.table({"cluster": cluster[known], "source": hashes})


def _phrases(requests: pa.Table, sentences: list[str], analyser: Analyser) -> list[str]:
    """The index holds no written forms, so the few sentences quoted are analysed again."""
    if not sentences:
        return []
    columns = {field.name: pa.nulls(len(sentences), field.type) for field in ARTICLE_SCHEMA}
    titles = pa.array([sentence[: 4 * LONGEST_QUOTE] for sentence in sentences], pa.string())
    analysed = analyser.analyse(pa.table(columns | {"title": titles}))
    starts, words = analysed.words.article_term_starts.tolist(), analysed.words.terms
    written = np.array(analysed.written.to_pylist(), object)[words].tolist()
    terms = np.array(analysed.terms.to_pylist(), object)[analysed.word_term[words]].tolist()
    found = []
    asked = (requests[name].to_pylist() for name in ("offset", "seed", "terms", "written"))
    for sentence, low, high, offset, seed, wanted, usual in zip(
        sentences, starts, starts[1:], *asked, strict=False
    ):
        end = min(low + offset + len(wanted), high)
        if terms[low + offset : end] == wanted:
            found.append(_as_written(sentence, written[low:end], usual, seed))
        else:  # the user's own terms, or another language than the sentence alone suggests
            found.append(" ".join(usual))
    return found


def _as_written(sentence: str, words: list[str], usual: list[str], seed: int) -> str:
    """The phrase that ends `words`, which are the sentence's so far; only the part around the
    `seed` if punctuation or a clause runs through it. `usual` is how the archive writes them."""
    end = 0
    for word in words[: -len(usual)]:
        end = max(sentence.find(word, end) + len(word), end)
    phrase = ""
    for offset, (word, usually) in enumerate(zip(words[-len(usual) :], usual, strict=True)):
        start = sentence.find(word, end)
        gap, end = (sentence[end:start], start + len(word)) if start >= 0 else (" ", end)
        if word.isupper() and not usually.isupper():
            word, gap = _in_the_case_of(word, usually), gap.lower()
        if offset and gap != " " and not _LINK.fullmatch(gap):
            if offset > seed:
                break
            phrase = ""
        phrase += gap + word if phrase else word
    return " ".join(phrase.split())


def _in_the_case_of(word: str, usual: str) -> str:
    if word.lower() == usual.lower():
        return usual
    return word.capitalize() if usual[0].isupper() else word.lower()


def join_names(phrases: pa.ListArray) -> pa.Array:
    """Each list of phrases as one name. It gets a capital unless its first word has its own."""
    name = pc.binary_join(phrases, ", ")
    first, rest = pc.utf8_slice_codeunits(name, 0, 1), pc.utf8_slice_codeunits(name, 1)
    capitalised = pc.binary_join_element_wise(pc.utf8_upper(first), rest, "")
    name = pc.if_else(pc.match_substring_regex(name, r"^\S*\p{Lu}"), name, capitalised)
    return pc.replace_substring_regex(name, r"([\p{Han}\p{Hiragana}\p{Katakana}ー]), ", r"\1、")
