"""The limit on a sentence where sentences are not cut: its pairs grow as its length squared."""

import numpy as np
import pyarrow as pa

from commonality_spark.core import ragged
from commonality_spark.core.sentences import Sentences
from commonality_spark.errors import InputError

MOST_TERMS_A_SENTENCE = 2000


def overlong_articles(sets: Sentences) -> np.ndarray:
    too_long = np.diff(sets.sentence_starts) > MOST_TERMS_A_SENTENCE
    return np.flatnonzero(ragged.sums(sets.article_starts, too_long))


def refuse_overlong(articles: np.ndarray, ids: pa.Array | None = None) -> None:
    """`articles` are positions in `ids`."""
    if len(articles):
        first = int(articles.min())
        name = f"number {first + 1}" if ids is None else f'"{ids[first].as_py()}"'
        others = f" (and {len(articles) - 1:,} more)" if len(articles) > 1 else ""
        raise InputError(
            f"Article {name}{others} has a sentence of over {MOST_TERMS_A_SENTENCE:,} distinct "
            "terms, and the paper's method counts every pair of them. Punctuate or remove the "
            "article, or use the default method, which cuts long sentences."
        )
