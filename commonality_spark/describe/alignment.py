"""Where the words of a text stand in it. The index holds neither written forms nor stop words."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.text.analyser import Analyser


@dataclass(frozen=True)
class Aligned:
    """A text is gaps[0], words[0], gaps[1] and so on; stop words are in the gaps."""

    words: list[str]
    terms: list[int]  # vocabulary numbers, or -1
    gaps: list[str]


def align(texts: list[str], analyser: Analyser, vocabulary: Vocabulary) -> list[Aligned]:
    """The texts are clean already."""
    if not texts:
        return []
    columns = {field.name: pa.nulls(len(texts), field.type) for field in ARTICLE_SCHEMA}
    analysed = analyser.verbatim().analyse(pa.table(columns | {"title": texts}))
    starts, used = analysed.words.article_term_starts.tolist(), analysed.words.terms
    words = np.array(analysed.written.to_pylist(), object)[used].tolist()
    terms = vocabulary.numbers(analysed.terms)[analysed.word_term[used]].tolist()
    return [
        Aligned(words[low:high], terms[low:high], _gaps(text, words[low:high]))
        for text, low, high in zip(texts, starts, starts[1:], strict=False)
    ]


def _gaps(text: str, words: list[str]) -> list[str]:
    gaps, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0:  # a dictionary form
            gaps.append("\t")
            continue
        if start > end + 1 and text[start - 1].isalpha():
            # It may be part of a stop word before it, which spaces then give away.
            start = text.find(f" {word}", end, start + 12 + len(word)) + 1 or start
        gaps.append(text[end:start])
        end = start + len(word)
    return [*gaps, text[end:]]
