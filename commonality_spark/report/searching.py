"""Finding whole words in text, whatever their case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no space between words, and Korean none
# before a particle. Python's patterns and Arrow's (RE2) both read these ranges.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff"
    "\u3400-\u9fff\U00020000-\U000323af"
)
_ACCENTS = "[\u0300-\u036f]"
_APOSTROPHES = "'’‘ʼ`"
_SEPARATOR = r"[^\pL\pN\pM]"
_BOUNDARY = rf"(?:^|$|{_SEPARATOR}|[{_APOSTROPHES}{_UNSPACED}])"
# Decomposed, ガ starts with カ, and 한 with 하.
_SYLLABLE_END = "(?:$|[^\u3099\u309a\u11a8-\u11ff])"
_BETWEEN_WORDS = re.compile(r"[\s、。・]|(?<!\d),|,(?!\d)")


def word_patterns(query: str) -> list[str]:
    """A pattern for each word of the query."""
    text = re.sub(f"{_ACCENTS}|[{_APOSTROPHES}]", "", unicodedata.normalize("NFKD", query))
    words = (_parts(word) for word in _BETWEEN_WORDS.split(text))
    return list(dict.fromkeys(_pattern(parts) for parts in words if parts))


def holds_all(texts: pa.ChunkedArray, patterns: Sequence[str]) -> pa.ChunkedArray:
    """A mask of the texts that hold every word."""
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), _ACCENTS, "")
    masks = (pc.match_substring_regex(texts, word, ignore_case=True) for word in patterns)
    return reduce(pc.and_, masks)


def _parts(word: str) -> list[str]:
    """The runs of letters, marks and digits: S and P, of S&P."""
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in word)
    return "".join(kept).split()


def _pattern(parts: list[str]) -> str:
    """Moodys finds Moody’s, 1000 finds 1,000, and U.S. finds US."""
    inside = f"{_SEPARATOR}*".join(f"[{_APOSTROPHES},]?".join(part) for part in parts)
    start = "" if re.match(f"[{_UNSPACED}]", parts[0]) else _BOUNDARY
    end = _SYLLABLE_END if re.match(f"[{_UNSPACED}]", parts[-1][-1]) else _BOUNDARY
    return start + inside + end
