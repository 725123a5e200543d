"""Languages without spaces between words, which a dictionary must segment."""

import re
import unicodedata
from importlib import import_module
from types import ModuleType

import pyarrow as pa
import sentencex
import stopwordsiso

from commonality_spark.errors import InputError

# Sudachi refuses 49,149 bytes, or 65,535 once normalised, when a character may have become 33.
_PIECE = re.compile(r".{1,1900}(?:[、。，,\s]|\Z)|.{1900}", re.DOTALL)
_LINK = re.compile(r"https?://[!-~]+")  # its pieces would pass for names
_SEPARATOR = "\x1f"
_HAS_LETTER = re.compile(r"[^\W_]")
# Verbs that news uses only as parts of particles (によると, について) or of reported speech.
_FUNCTION_VERBS = ("よる", "因る", "依る", "つく", "おく", "対する", "関する", "言う", "思う")
_LONE_LETTER = re.compile(r"[a-zぁ-ヿ]")


class _Segmented:
    libraries: tuple[str, ...]

    def __init__(self, code: str, name: str) -> None:
        self._code, self._name = code, name
        self._stop_words = frozenset(stopwordsiso.stopwords(code))

    def sentences(self, text: str) -> list[str]:
        """These languages do not wrap lines, so a line's end is a sentence's."""
        lines = filter(str.strip, text.splitlines())
        pieces = (piece for line in lines for piece in sentencex.segment(self._code, line))
        return list(filter(str.strip, pieces))

    def _import(self, module: str) -> ModuleType:
        try:
            return import_module(module)
        except ImportError:
            raise InputError(
                f"The input holds {self._name}, which needs a word segmenter. Install it, on every "
                f"machine that runs tasks, with: pip install {' '.join(self.libraries)}"
            ) from None


class Japanese(_Segmented):
    """Nouns, verbs and adjectives in their dictionary forms, by Sudachi."""

    libraries = ("sudachipy", "sudachidict-core")

    def __init__(self, nouns_only: bool) -> None:
        super().__init__("ja", "Japanese")
        self._stop_words |= frozenset(_FUNCTION_VERBS)
        self._import("sudachidict_core")
        dictionary = self._import("sudachipy").Dictionary()
        self._tokenizer = dictionary.tokenizer(fields={"pos", "dictionary_form"})
        self._roles: list[str | None] = []  # by part-of-speech number
        while (part := dictionary.pos_of(len(self._roles))) is not None:
            self._roles.append(_role(part, nouns_only))

    def chunks(self, sentences: pa.Array) -> pa.ListArray:
        return pa.array(map(self._tokens, sentences.to_pylist()), pa.list_(pa.large_string()))

    def words(self, chunk: str) -> list[tuple[str, str]]:
        written, _, form = chunk.rpartition(_SEPARATOR)
        term = unicodedata.normalize("NFKC", form).lower().replace(",", "")
        if term in self._stop_words or _LONE_LETTER.fullmatch(term) or not _HAS_LETTER.search(term):
            return []
        return [(written or form, term)]

    def _tokens(self, sentence: str) -> list[str]:
        """A noun as written, a separator and its dictionary form; of other words, only the last."""
        tokens: list[str] = []
        for piece in _PIECE.findall(_LINK.sub(" ", sentence)):
            previous = None
            for morpheme in self._tokenizer.tokenize(piece):
                role = self._roles[morpheme.part_of_speech_id()]
                if previous == "number" and role in ("counter", "noun or counter"):
                    tokens[-1] = tokens[-1].partition(_SEPARATOR)[0] + morpheme.surface()  # 3月
                elif role == "inflected":
                    tokens.append(morpheme.dictionary_form())
                elif role and role != "counter":
                    tokens.append(morpheme.surface() + _SEPARATOR + morpheme.dictionary_form())
                previous = role
        return tokens


def _role(part: tuple[str, ...], nouns_only: bool) -> str | None:
    if part[2] == "助数詞":
        return "counter"
    if part[0] == "名詞":
        if part[1] == "数詞":
            return "number"
        return "noun or counter" if part[2] == "助数詞可能" else "noun"
    helper = part[1] in ("非自立可能", "助動詞語幹")  # する, ある, よう
    if part[0] in ("動詞", "形容詞", "形状詞") and not helper and not nouns_only:
        return "inflected"
    return None


class Chinese(_Segmented):
    """Words of two characters or more, by jieba."""

    libraries = ("rjieba",)

    def __init__(self) -> None:
        super().__init__("zh", "Chinese")
        self._cut = self._import("rjieba").cut

    def chunks(self, sentences: pa.Array) -> pa.ListArray:
        # The segmenter would cut full-width letters and digits apart.
        plain = (unicodedata.normalize("NFKC", _LINK.sub(" ", s)) for s in sentences.to_pylist())
        return pa.array(map(self._cut, plain), pa.list_(pa.large_string()))

    def words(self, chunk: str) -> list[tuple[str, str]]:
        if len(chunk) < 2 or chunk in self._stop_words or not _HAS_LETTER.search(chunk):
            return []
        return [(chunk, chunk.lower())]
