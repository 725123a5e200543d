"""The analysis of each language."""

import re
from functools import cache
from typing import Protocol

import pyarrow as pa
import sentencex
import Stemmer
import stopwordsiso

from commonality_spark.settings.analysis import STEMMED
from commonality_spark.text.segmented import Chinese, Japanese
from commonality_spark.text.spaced import SpacedLanguage, english

# Written without spaces, and no segmenter of ours reads them.
UNSEGMENTED = {"bo": "Tibetan", "km": "Khmer", "lo": "Lao", "my": "Burmese", "th": "Thai"}

_ELIDED = re.compile(r"\b(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)['’](?=\w)", re.IGNORECASE)  # l'eau
CLITICS = {"ca": _ELIDED, "fr": _ELIDED, "it": _ELIDED, "tr": re.compile(r"(?<=\w)['’]\w+")}

# sentencex compiles a pattern at every full stop of Catalan and Danish, which is 200 times slower
# than its other languages. They borrow a neighbour's rules, and add their own abbreviations.
_BORROWED = {
    "ca": ("es", "av avda dr dra mn núm pl prof sr sra srs st sta"),
    "da": ("no", "adm bl.a ca dr dvs ekskl evt f.eks fhv fr frk hhv hr iflg inkl jf pga skt sct"),
}
_CONTINUATION = re.compile(r"\W*[\da-zß-ÿ]")


class Language(Protocol):
    @property
    def libraries(self) -> tuple[str, ...]:
        """Those whose versions decide the terms."""

    def sentences(self, text: str) -> list[str]: ...

    def chunks(self, sentences: pa.Array) -> pa.ListArray:
        """Each sentence in pieces that `words` can analyse alone, so once a distinct piece."""

    def words(self, chunk: str) -> list[tuple[str, str]]:
        """The (written form, term) of each word that counts."""


@cache
def language_of(code: str, nouns_only: bool = False, borrow_rules: bool = True) -> Language:
    if code == "en":
        return english()
    if code == "ja":
        return Japanese(nouns_only)
    if code == "zh":
        return Chinese()
    return _Borrowing(code) if borrow_rules and code in _BORROWED else _OtherSpaced(code)


class _OtherSpaced(SpacedLanguage):
    libraries = ("PyStemmer", "stopwordsiso")

    def __init__(self, code: str) -> None:
        stem = Stemmer.Stemmer(code, 0).stemWord if code in STEMMED else str
        super().__init__(code, stem, stopwordsiso.stopwords("hr" if code == "sr" else code))
        self._clitics = CLITICS.get(code)

    def words(self, chunk: str) -> list[tuple[str, str]]:
        return super().words(self._clitics.sub(" ", chunk) if self._clitics else chunk)

    def fold(self, written: str) -> str:
        if self._code == "tr":
            written = written.replace("I", "ı").replace("İ", "i")
        return super().fold(written)


class _Borrowing(_OtherSpaced):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self._lender, abbreviations = _BORROWED[code]
        self._abbreviations = frozenset(f"{word}." for word in abbreviations.split())

    def sentences(self, text: str) -> list[str]:
        """A full stop before a digit or a small letter ends no sentence, as in "3. marts"."""
        groups: list[list[str]] = []
        before = ""  # the last word of the piece before, if that ended in a full stop
        for piece in sentencex.segment(self._lender, text):
            if not piece.strip():
                before = ""
                continue
            if before and (before in self._abbreviations or _CONTINUATION.match(piece)):
                groups[-1].append(piece)
            else:
                groups.append([piece])
            before = piece.rsplit(None, 1)[-1].lower() if piece.endswith(". ") else ""
        return list(map("".join, groups))
