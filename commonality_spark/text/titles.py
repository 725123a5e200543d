"""The parts of a title: its headline, and what may be tags before and after it."""

import re
from collections.abc import Container
from dataclasses import dataclass

import regex

LONGEST_HEADLINE = 300  # characters
# Every title of several parts matches this. It is for Arrow, which passes over the rest.
MAY_HAVE_PARTS = r"[|｜_]|[]】)）]$|^[\[【]|^[^:：]{2,40}(?:: |：)|[^ -~]-|(?:[-–—·•»*]|::)[^!-~]"
_MARK = re.compile(r"[]|｜_:：】)）·•»*–—-]")
_SEPARATOR = re.compile(r"\s(?:[-–—·•»*]|--|::)\s|[|｜]|(?<=[\u3040-\u9fff？！])(?:_|--?)")
_OPENER = re.compile(r"\[[^]]{1,40}\]|【[^】]{1,40}】|[^:：]{2,40}(?::\s|：)")
_CLOSER = re.compile(r"[\[【(（][^][【】()（）]{1,40}[]】)）]$")
_SLUG = re.compile(
    r"(?:(?:UPDATE|WRAPUP|RPT|REFILE|CORRECTED|BRIEF|EXCLUSIVE|FACTBOX|ANALYSIS|PREVIEW)"
    r"(?: \d+)? ?-+ ?)+(?=\S)"
)
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}\p{N}]+")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+")  # the same on ASCII, and several times faster


@dataclass(frozen=True)
class Part:
    start: int
    end: int
    key: str  # its words in lower case


def tokens_of(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text.lower())


def parts_of(title: str) -> list[Part]:
    """In order, between separators. A label or a bracket at either end is a part of its own."""
    if len(title) > LONGEST_HEADLINE or not _MARK.search(title):
        return []
    edges = [0, *(at for found in _SEPARATOR.finditer(title) for at in found.span()), len(title)]
    if closer := _CLOSER.search(title, edges[-2]):
        edges[-1:-1] = [closer.start()] * 2
    if opener := _OPENER.match(title, 0, edges[1]):
        edges[1:1] = [opener.end()] * 2
    spans = zip(edges[::2], edges[1::2], strict=True)
    parts = (Part(start, end, " ".join(tokens_of(title[start:end]))) for start, end in spans)
    return [part for part in parts if part.key]


def without_slug(title: str) -> str:
    """Less a wire's mark, as in "UPDATE 2-Ferry runs aground"."""
    slug = _SLUG.match(title)
    return title[slug.end() :] if slug else title


def without_tags(title: str, prefixes: Container[str], suffixes: Container[str]) -> str:
    """Whatever follows a suffix goes with it, such as the outlet's slogan."""
    parts = parts_of(title)
    if len(parts) < 2:
        return title
    sizes = [len(p.key) * (p.key not in prefixes and p.key not in suffixes) for p in parts]
    main = sizes.index(max(sizes))
    first = next(at for at, part in enumerate(parts) if at == main or part.key not in prefixes)
    tags = (at for at in range(main + 1, len(parts)) if parts[at].key in suffixes)
    last = next(tags, len(parts)) - 1
    if last - first + 1 == len(parts):
        return title
    return title[parts[first].start : parts[last].end].strip()


def headline_of(text: str) -> str:
    """The first line of an untitled text, if it is short enough to be its headline."""
    line = text[: LONGEST_HEADLINE + 1].partition("\n")[0]
    return line if len(line) <= LONGEST_HEADLINE else ""
