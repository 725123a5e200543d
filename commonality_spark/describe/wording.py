"""Making a headline or a first sentence fit to print as a name."""

import re

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.alignment import Aligned

LONGEST_NAME = 120  # characters
SHORTEST_CLAUSE = 50
_READ = 1000  # characters of a sentence, or of the prose that gives its case
_CLAUSE_END = re.compile(r"[,;:]\s|\s[-–—]|[，、；]")
_ASIDES = re.compile(
    r"""
    (?<=.) \s?<\S+>                           # a ticker
    | [\[【] [^\]】]{1,14} [\]】]             # a tag such as [VIDEO]
    | (?<=.{24}) \s[-–—] (?:\s\S+){1,3} $   # an outlet after a dash
    | ^ [-•*] \s                            # a bullet
    | (?<=\w\w) [.。] $
    """,
    re.VERBOSE,
)
_UNDOTTED = re.compile(r"(?<![.\w])\w+(?![.\w])")  # a stop word, and not the U of U.S.
_BRACKETED = re.compile(r"<([^<>]+)>")


def as_name(headline: str) -> str:
    return _shortened(_without_asides(headline[:_READ]))


def capitalised(name: str) -> str:
    """Unless its first word has a capital of its own, as "iPhone" does."""
    return (
        name[:1].upper() + name[1:] if name.partition(" ")[0].partition("-")[0].islower() else name
    )


def tidy(text: str, longest: int) -> str:
    """On one line, and cut with an ellipsis."""
    text = text.strip()[: 4 * longest]
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def is_in_capitals(sentence: str) -> bool:
    """An acronym among letters that have no case does not count."""
    return sentence.isupper() and 2 * sum(map(str.isupper, sentence)) > len(sentence)


def _without_asides(headline: str) -> str:
    longest = " ".join(max(re.split("[|｜]", headline), key=len).split())
    return _BRACKETED.sub(r"\1", _ASIDES.sub("", longest)).strip() or headline


def _shortened(name: str) -> str:
    """A long sentence ends with a clause if it can, and else with a word."""
    if len(name) <= LONGEST_NAME:
        return name
    ends = [found.start() for found in _CLAUSE_END.finditer(name, SHORTEST_CLAUSE, LONGEST_NAME)]
    if ends:
        return name[: ends[-1]]
    space = name.rfind(" ", SHORTEST_CLAUSE, LONGEST_NAME)
    return name[: space if space > 0 else LONGEST_NAME - 1] + "…"


def recased(headline: Aligned, article: list[str], vocabulary: Vocabulary) -> str:
    """A headline in capitals, in the case that its `article`, or else the archive, gives."""
    prose = " ".join(article[1:6])[:_READ]
    folded = prose.lower()
    cased = []
    for word, term in zip(headline.words, headline.terms, strict=True):
        start = folded.find(f" {word.lower()}") + 1
        own, after = prose[start : start + len(word)], prose[start + len(word) :][:1]
        if start > 1 and prose[start - 2] != "." and own.upper() == word and not after.isalpha():
            cased.append(own)
        else:
            usual = vocabulary.written[term].as_py() if term >= 0 else word
            cased.append(_in_the_case_of(word, usual))
    gaps = (_UNDOTTED.sub(lambda word: word[0].lower(), gap) for gap in headline.gaps)
    return capitalised("".join(gap + word for gap, word in zip(gaps, [*cased, ""], strict=True)))


def _in_the_case_of(word: str, usual: str) -> str:
    if word.lower() == usual.lower():
        return usual
    if usual.isupper():
        return word
    return word.capitalize() if usual[0].isupper() else word.lower()
