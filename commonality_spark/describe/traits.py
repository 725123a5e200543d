"""What describing needs to know of each term."""

import calendar
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.vocabulary import Vocabulary

# The words of datelines, which articles of one day or one agency share.
_DATELINE = [
    *(*calendar.day_name, *calendar.day_abbr[:5], *calendar.month_name, *calendar.month_abbr),
    *("am", "pm", "AM", "PM", "a.m.", "p.m.", "updated", "Updated"),
    *("UTC", "GMT", "BST", "CET", "ET", "EST", "EDT", "PST", "PDT"),
]
_AGENCIES = ["Reuters", "REUTERS", "AP", "AFP", "UPI", "Xinhua"]


@dataclass(frozen=True)
class TermTraits:
    """Arrays over the vocabulary."""

    articles: np.ndarray
    is_word: np.ndarray  # not a number
    is_name: np.ndarray
    can_join: np.ndarray  # a phrase: it is no word of a date, and no Japanese verb or adjective
    can_name: np.ndarray  # and may start one: it is also no number or agency
    family: np.ndarray  # one number for words that begin alike, as Iran and Iranian do

    @staticmethod
    def of(vocabulary: Vocabulary) -> "TermTraits":
        def mask(flags: pa.Array) -> np.ndarray:
            return flags.to_numpy(zero_copy_only=False)

        written = vocabulary.written
        is_word = mask(pc.match_substring_regex(written, r"^\P{N}*\pL"))
        inflected = mask(pc.match_substring_regex(written, r"\p{Hiragana}$"))
        in_dateline = mask(pc.is_in(written, pa.array(_DATELINE, written.type)))
        is_agency = mask(pc.is_in(written, pa.array(_AGENCIES, written.type)))
        can_join = ~inflected & ~in_dateline
        beginning = pc.utf8_slice_codeunits(vocabulary.terms, 0, 4)
        return TermTraits(
            vocabulary.articles,
            is_word,
            vocabulary.name_share > 0.35,
            can_join,
            can_join & is_word & ~is_agency,
            beginning.dictionary_encode().indices.to_numpy(),
        )
