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
    *("Reuters", "REUTERS", "AP", "AFP", "UPI", "Xinhua"),
]
LEAST_NAME_SHARE = 0.5


@dataclass(frozen=True)
class TermTraits:
    """Arrays over the vocabulary."""

    articles: np.ndarray
    is_word: np.ndarray  # not a number
    can_name: np.ndarray  # it is no word of a dateline
    is_name: np.ndarray  # it is mostly capitalised inside a sentence

    @staticmethod
    def of(vocabulary: Vocabulary) -> "TermTraits":
        written = vocabulary.written
        is_word = pc.match_substring_regex(written, r"^\P{N}*\pL")
        in_dateline = pc.is_in(written, pa.array(_DATELINE, written.type))
        return TermTraits(
            vocabulary.articles,
            is_word.to_numpy(zero_copy_only=False),
            ~in_dateline.to_numpy(zero_copy_only=False),
            vocabulary.name_share >= LEAST_NAME_SHARE,
        )
