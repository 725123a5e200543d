"""Finding the tags that outlets put on their titles, such as "... - The Kelby Post"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import regex
import xxhash

from commonality_spark.engine.blocks import Blocks
from commonality_spark.text.cleaning import plain_title
from commonality_spark.text.credits import without_opening_credits
from commonality_spark.text.markup import without_markup
from commonality_spark.text.titles import (
    LONGEST_HEADLINE,
    MAY_HAVE_PARTS,
    headline_of,
    parts_of,
    tokens_of,
)

MIN_HEADLINES = 3  # different ones that carry a tag
MIN_BARE_HEADLINES = 4  # for a prefix, where there is no text to show that it is not the subject
PREFIX_CAUTION = 5  # a prefix is often the subject, so a fifth as many mentions prove that
_OPENING = 800  # characters, in which a report names its subject
_LONGEST_TAG = 12  # words, or characters of Chinese and Japanese
_NAME = regex.compile(
    r"\W*(?:(?:(?:\p{Lu}|\d+\p{Lu})\S*|of|the|de|del|la|and|&)\s+){0,5}"
    r"(?:(?:\p{Lu}|\d+\p{Lu})\S*|\S+\.[a-z]{2,4})\W*"
)
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)\p{Ll}{4,}+(?!\.\w)")


class _Tag(NamedTuple):
    is_prefix: bool
    key: str


@dataclass
class _Evidence:
    """Sets of hashes of the headlines that carry a tag, so that reprints count once."""

    carriers: set[int] = field(default_factory=set)
    with_text: set[int] = field(default_factory=set)
    about_it: set[int] = field(default_factory=set)  # their text opens with the tag's words
    is_source: bool = False
    is_name: bool = False  # it is written as a name, and not merely in a headline's title case
    is_phrase: bool = False  # it has a word in lower case

    def add(self, other: "_Evidence") -> None:
        for name, value in vars(other).items():
            vars(self)[name] |= value


def find_title_tags(
    articles: Blocks[pa.Table], gathered: Iterable[dict[_Tag, _Evidence]]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The prefixes and the suffixes, as sorted keys, given each block's `tag_evidence`.

    A tag is a lesser part of a title that names the article's source, or that recurs or looks like
    a name and yet is not what the articles are about.
    """
    evidence: dict[_Tag, _Evidence] = defaultdict(_Evidence)
    for block in gathered:
        for tag, found in block.items():
            evidence[tag].add(found)
    tags = {tag for tag, found in evidence.items() if _may_be_tag(tag, found)}
    unsure = {tag for tag in tags if not evidence[tag].with_text and not evidence[tag].is_source}
    if unsure:
        keys = frozenset(tag.key for tag in unsure)
        mentions = sum(articles.map(_mentions, keys).collect(), Counter[str]())
        tags -= {
            tag
            for tag in unsure
            if mentions[tag.key] * (PREFIX_CAUTION if tag.is_prefix else 1)
            >= len(evidence[tag].carriers)
        }
    return (
        tuple(sorted(tag.key for tag in tags if tag.is_prefix)),
        tuple(sorted(tag.key for tag in tags if not tag.is_prefix)),
    )


def _may_be_tag(tag: _Tag, found: _Evidence) -> bool:
    if found.is_source:
        return True
    if 2 * len(found.about_it) > len(found.with_text):
        return False
    if not tag.is_prefix:
        return len(found.carriers) >= (1 if found.is_name else 3 if found.is_phrase else 2)
    if found.with_text:
        return len(found.carriers) >= MIN_HEADLINES
    return len(found.carriers) >= MIN_BARE_HEADLINES and not found.is_phrase


def _titles(articles: pa.Table) -> pa.Array:
    """Each article's title, or else as much of its text as may hold a headline."""
    titles = articles["title"].combine_chunks()
    untitled = pc.equal(pc.utf8_trim_whitespace(titles.fill_null("")), "")
    texts = articles["text"].filter(untitled).combine_chunks()
    return pc.replace_with_mask(titles, untitled, pc.utf8_slice_codeunits(texts, 0, _OPENING))


def tag_evidence(articles: pa.Table) -> dict[_Tag, _Evidence]:
    titles = _titles(articles)
    chosen = pc.match_substring_regex(titles, f"(?m){MAY_HAVE_PARTS}|<|&.*;")
    rows = articles.select(["title", "text", "source", "url"]).filter(chosen).to_pylist()
    evidence: dict[_Tag, _Evidence] = defaultdict(_Evidence)
    for title, row in zip(titles.filter(chosen).to_pylist(), rows, strict=True):
        for tag, found in _candidates(headline_of(plain_title(title)), row):
            evidence[tag].add(found)
    return evidence


def _candidates(title: str, row: dict[str, str | None]) -> Iterator[tuple[_Tag, _Evidence]]:
    parts = parts_of(title)
    if len(parts) < 2:
        return
    main = max(parts, key=lambda part: len(part.key))
    carrier = {xxhash.xxh3_64_intdigest(main.key.encode())}
    opening = _opening(row["text"] or "", main.key)
    host = (row["url"] or "").partition("//")[2].partition("/")[0].lower().split(".")
    sources = {*host, "".join(host), "".join(tokens_of(row["source"] or ""))}
    in_sentence_case = bool(_LOWER_CASE_WORD.search(title, main.start, main.end))
    for part in parts:
        words, written = part.key.split(), title[part.start : part.end]
        if part is main or len(words) > _LONGEST_TAG:
            continue
        is_prefix = part.start < main.start
        # An outlet's name may share a word with a report; a prefix that does is a subject.
        in_text = sum(word in opening for word in words) >= len(words) / (2 if is_prefix else 1)
        yield (
            _Tag(is_prefix, part.key),
            _Evidence(
                carriers=carrier,
                with_text=carrier if opening else set(),
                about_it=carrier if in_text else set(),
                is_source="".join(words) in sources,
                is_name=in_sentence_case and bool(_NAME.fullmatch(written)),
                is_phrase=bool(_LOWER_CASE_WORD.search(written)),
            ),
        )


def _opening(text: str, headline: str) -> str:
    """In lower case, less credits and a first line that is the title, as both name the outlet."""
    text = without_markup(text[: _OPENING + LONGEST_HEADLINE]).lstrip()
    line = headline_of(text)
    if headline in " ".join(tokens_of(line)):
        text = text[len(line) :].lstrip()
    return without_opening_credits(text, is_headline=False)[:_OPENING].lower()


def _mentions(articles: pa.Table, keys: frozenset[str]) -> Counter[str]:
    """How many headlines with little or no text hold each key, apart from their lesser parts."""
    title_size, text_size = (pc.binary_length(articles[c]).fill_null(0) for c in ("title", "text"))
    bare = articles.filter(pc.or_(pc.equal(title_size, 0), pc.less(text_size, LONGEST_HEADLINE)))
    first_words = {key.partition(" ")[0] for key in keys}
    counts: Counter[str] = Counter()
    for title in _titles(bare).drop_null().to_pylist():
        title = headline_of(plain_title(title))
        parts = [part.key for part in parts_of(title)]
        words = max(parts, key=len).split() if parts else tokens_of(title)
        phrases = {
            " ".join(words[start : start + length])
            for start, word in enumerate(words)
            if word in first_words
            for length in range(1, _LONGEST_TAG + 1)
        }
        counts.update(phrases & keys)
    return counts
