"""The analysis of each language."""

import re
from functools import cache
from typing import Protocol

import pyarrow as pa
import Stemmer
import stopwordsiso

from commonality_spark.settings.analysis import STEMMED
from commonality_spark.text.segmented import Chinese, Japanese
from commonality_spark.text.spaced import SpacedLanguage, english

# Written without spaces, and no segmenter of ours reads them.
UNSEGMENTED = {"bo": "Tibetan", "km": "Khmer", "lo": "Lao", "my": "Burmese", "th": "Thai"}

_ELIDED = re.compile(r"\b(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)['’](?=\w)", re.IGNORECASE)  # l'eau
CLITICS = {"ca": _ELIDED, "fr": _ELIDED, "it": _ELIDED, "tr": re.compile(r"(?<=\w)['’]\w+")}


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
def language_of(code: str, nouns_only: bool = False) -> Language:
    if code == "en":
        return english()
    if code == "ja":
        return Japanese(nouns_only)
    if code == "zh":
        return Chinese()
    return _OtherSpaced(code)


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
