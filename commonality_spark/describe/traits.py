"""What describing needs to know of each term."""

import calendar
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.vocabulary import Vocabulary

_DATE_WORDS = [*calendar.day_name, *calendar.month_name, *calendar.month_abbr]


@dataclass(frozen=True)
class TermTraits:
    """Arrays over the vocabulary."""

    articles: np.ndarray
    is_word: np.ndarray  # not a number
    is_name: np.ndarray
    can_name: np.ndarray  # a word, but no day or month, and no Japanese verb or adjective
    family: np.ndarray  # one number for words that begin alike, as Iran and Iranian do

    @staticmethod
    def of(vocabulary: Vocabulary) -> "TermTraits":
        def mask(flags: pa.Array) -> np.ndarray:
            return flags.to_numpy(zero_copy_only=False)

        written = vocabulary.written
        is_word = mask(pc.match_substring_regex(written, r"^\P{N}*\pL"))
        inflected = mask(pc.match_substring_regex(written, r"\p{Hiragana}$"))
        is_date = mask(pc.is_in(written, pa.array(_DATE_WORDS, written.type)))
        beginning = pc.utf8_slice_codeunits(vocabulary.terms, 0, 4)
        return TermTraits(
            vocabulary.articles,
            is_word,
            vocabulary.name_share > 0.35,
            is_word & ~inflected & ~is_date,
            beginning.dictionary_encode().indices.to_numpy(),
        )
