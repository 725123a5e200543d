"""From a name's terms back to the words that an article used for them."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.text.analyser import Analyser

WHOLE_SENTENCE = -1  # in place of a seed
LONGEST_NAME = 120  # characters
_READ = 1000  # characters of a sentence; a phrase is within its article's opening
# What may stand inside a phrase: a hyphen, an initial or a particle, and before a capital also
# short stop words, as in "Bank of England".
_JOINT = re.compile(r"(?:['’]s?)?\s*(?:[-‐・·=＝/&]|[A-Z]\.|\w?)\s*")
_LINK = re.compile(r"\s+\w{1,2}\s+(?:the\s+)?")
_ASIDES = re.compile(
    r"""
    (?<=.) \s?<\S+>                           # a ticker
    | [\[【] [^\]】]{1,14} [\]】]             # a tag such as [VIDEO]
    | (?<=.{24}) \s[-–—] (?:\s\S+){1,3} $   # an outlet after a dash
    | (?<=\w\w) [.。] $
    """,
    re.VERBOSE,
)
_UNDOTTED = re.compile(r"(?<![.\w])\w+(?![.\w])")  # a stop word, and not the U of U.S.
_BRACKETED = re.compile(r"<([^<>]+)>")


def phrases_as_written(
    requests: pa.Table, articles: list[list[str]], analyser: Analyser
) -> list[str]:
    """`articles` has the sentences of each request's article.

    The index holds no written forms, so the few sentences quoted are analysed again.
    """
    positions = requests["sentence"].to_pylist()
    sentences = [article[at][:_READ] for article, at in zip(articles, positions, strict=True)]
    if not sentences:
        return []
    columns = {field.name: pa.nulls(len(sentences), field.type) for field in ARTICLE_SCHEMA}
    titles = pa.array(sentences, pa.string())
    analysed = analyser.verbatim().analyse(pa.table(columns | {"title": titles}))
    starts, words = analysed.words.article_term_starts.tolist(), analysed.words.terms
    written = analysed.written.to_numpy(zero_copy_only=False)[words].tolist()
    terms = analysed.terms.to_numpy(zero_copy_only=False)[analysed.word_term[words]].tolist()
    found = []
    asked = (requests[name].to_pylist() for name in ("offset", "seed", "terms", "written"))
    for sentence, article, low, high, offset, seed, wanted, usual in zip(
        sentences, articles, starts, starts[1:], *asked, strict=False
    ):
        end = min(low + offset + len(wanted), high)
        # The user's own terms differ, as may those of an article in another language.
        alike = terms[low + offset : end] == wanted
        if seed != WHOLE_SENTENCE:
            text = _phrase(sentence, written[low:end], usual, seed) if alike else " ".join(usual)
        elif alike and _is_shouted(sentence):
            prose = " ".join(article[1:6])[:_READ]
            text = _without_asides(_calmed(sentence, written[low:end], usual, prose))
        else:
            text = _without_asides(sentence)
        found.append(tidy(text, LONGEST_NAME))
    return found


def tidy(text: str, longest: int) -> str:
    """On one line, and cut with an ellipsis."""
    text = " ".join(text.lstrip()[: 4 * longest].split())
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def _gaps(sentence: str, words: list[str]) -> Iterator[str]:
    """What stands before each word, and after the last."""
    end = 0
    for word in words:
        start = sentence.find(word, end)
        # A word may also be part of a stop word before it, which spaces then give away.
        whole = sentence.find(f" {word}", end, start + 12) + 1
        start = whole if whole and start > end and sentence[start - 1].isalpha() else start
        yield sentence[end:start] if start >= 0 else " "
        end = start + len(word) if start >= 0 else end
    yield sentence[end:]


def _is_shouted(sentence: str) -> bool:
    """An acronym among letters that have no case is not shouting."""
    return sentence.isupper() and 2 * sum(map(str.isupper, sentence)) > len(sentence)


def _without_asides(headline: str) -> str:
    longest = " ".join(max(re.split("[|｜]", headline), key=len).split())
    return _BRACKETED.sub(r"\1", _ASIDES.sub("", longest)) or headline


def _calmed(sentence: str, words: list[str], usual: list[str], prose: str) -> str:
    """A headline in capitals, in the case that its own `prose`, or else the archive, gives."""
    folded = prose.lower()
    cased = []
    for word, usually in zip(words, usual, strict=True):
        start = folded.find(f" {word.lower()}") + 1
        own, after = prose[start : start + len(word)], prose[start + len(word) :][:1]
        found = (
            start > 1 and prose[start - 2] != "." and own.upper() == word and not after.isalpha()
        )
        cased.append(own if found else _in_the_case_of(word, usually))
    gaps = (_UNDOTTED.sub(lambda word: word[0].lower(), gap) for gap in _gaps(sentence, words))
    return "".join(gap + word for gap, word in zip(gaps, [*cased, ""], strict=True))


def _phrase(sentence: str, words: list[str], usual: list[str], seed: int) -> str:
    """The phrase that ends `words`, which are the sentence's so far; only the part around the
    `seed` if punctuation or a clause runs through it. A seed that is a ticker or an abbreviation
    in brackets gives way to what it stands for. `usual` is how the archive writes the words."""
    gaps = list(_gaps(sentence, words))[-len(usual) - 1 :]
    phrase = ""
    for offset, (gap, word, usually) in enumerate(
        zip(gaps, words[-len(usual) :], usual, strict=False)
    ):
        if word.isupper() and not usually.isupper():
            word, gap = _in_the_case_of(word, usually), gap.lower()
        joined = gap == " " or _JOINT.fullmatch(gap) or (word[0].isupper() and _LINK.fullmatch(gap))
        abbreviation = word.isupper() and gap.endswith(("<", "(") if " " in phrase else "<")
        if not joined and (offset > seed or (offset == seed and abbreviation)):
            break
        phrase = phrase + gap + word if phrase and joined else word
    return phrase


def _in_the_case_of(word: str, usual: str) -> str:
    if word.lower() == usual.lower():
        return usual
    if usual.isupper():
        return word
    return word.capitalize() if usual[0].isupper() else word.lower()


def join_names(phrases: pa.ListArray) -> pa.Array:
    """Each list of phrases as one name. It gets a capital unless its first word has its own."""
    name = pc.binary_join(phrases, ", ")
    first, rest = pc.utf8_slice_codeunits(name, 0, 1), pc.utf8_slice_codeunits(name, 1)
    capitalised = pc.binary_join_element_wise(pc.utf8_upper(first), rest, "")
    name = pc.if_else(pc.match_substring_regex(name, r"^\S*\p{Lu}"), name, capitalised)
    ideographic = pc.match_substring_regex(name, r"[\p{Han}\p{Hiragana}\p{Katakana}]")
    return pc.if_else(ideographic, pc.replace_substring(name, ", ", "、"), name)
