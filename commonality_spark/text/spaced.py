"""Languages that put spaces between words."""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import filterfalse

import pyarrow as pa
import pyarrow.compute as pc
import regex
import sentencex
import Stemmer
import stopwords

_LETTERS = r"[\p{L}\p{M}\p{N}]"
# Groups repeat possessively: the SQL export runs this in Java, which recurses at other repeats.
WORD = regex.compile(
    rf"""
    \p{{L}}\. (?: \p{{L}}\. (?:\p{{Ll}}\.)*+ (?!\p{{Ll}}) )++   # U.N.
    | \p{{L}} (?: \.\p{{L}} (?!{_LETTERS}) )++                  # U.N
    | \p{{N}}++ (?:[.,:]\p{{N}}++)++ {_LETTERS}*+               # 7.5, 1,000, 9:40pm
    | \p{{Lu}}{_LETTERS}*+ - \p{{N}}{_LETTERS}*+                # COVID-19
    | {_LETTERS}++ (?:['’&]{_LETTERS}++)*+                      # O'Neill, AT&T
    """,
    regex.VERBOSE,
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200c\u200d"))  # soft hyphens and joiners
# Snowball's list lacks these, and the longer published ones drop "fire", "bill" and "Microsoft".
_NEWS_FILLER = """
    said say says saying told tell tells according including will can might must shall
    also just now still even yet however already later ago almost really rather quite often never
    always ever else perhaps maybe instead meanwhile indeed actually away back well much many
    several another others either neither every less least since among around within without
    across along despite toward towards upon per via whether though although unless whose like
    get gets got getting go goes going went gone make makes made making take takes took taken
    come comes came put thing things something anything nothing everything someone anyone
    everyone mr mrs ms
"""


class SpacedLanguage:
    """Sentences by sentencex, stems by Snowball."""

    libraries: tuple[str, ...] = ("PyStemmer", "stopwords")

    def __init__(self, code: str, stem: Callable[[str], str], stop_words: Iterable[str]) -> None:
        self._code = code
        self._stem = stem
        self._stop_words = frozenset(unicodedata.normalize("NFC", word) for word in stop_words)

    def sentences(self, text: str) -> list[str]:
        return list(filterfalse(str.isspace, sentencex.segment(self._code, text)))

    def chunks(self, sentences: pa.Array) -> pa.ListArray:
        return pc.ascii_split_whitespace(sentences)  # faster, and `words` splits at other spaces

    def words(self, chunk: str) -> list[tuple[str, str]]:
        if not chunk.isascii():
            chunk = unicodedata.normalize("NFC", chunk.translate(_INVISIBLE))
        found = []
        for written in (chunk,) if chunk.isalpha() else WORD.findall(chunk):
            folded = self.fold(written)
            if folded in self._stop_words or (len(folded) == 1 and folded.isalpha()):
                continue
            if folded.endswith("'s"):
                written, folded = written[:-2], folded[:-2]
            if folded[0].isdigit():
                found.append((written, folded.replace(",", "")))
            elif "." in folded:
                found.append((written, folded.replace(".", "")))
            else:
                found.append((written, self._stem(folded) or folded))
        return found

    def fold(self, written: str) -> str:
        return written.lower().replace("’", "'")


def english() -> SpacedLanguage:
    stem = Stemmer.Stemmer("english", 0).stemWord
    return SpacedLanguage("en", stem, [*stopwords.get_stopwords("english"), *_NEWS_FILLER.split()])
