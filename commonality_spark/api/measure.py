"""The commonality of any set of texts. No Spark."""

from collections.abc import Iterable

import pyarrow as pa

from commonality_spark.core import commonality as mathematics
from commonality_spark.core.limits import overlong_articles, refuse_overlong
from commonality_spark.errors import InputError
from commonality_spark.model.texts import Text, article_batches
from commonality_spark.settings.load import load_settings
from commonality_spark.text.analyser import Analyser
from commonality_spark.text.detection import detect, main_language


def commonality(texts: Iterable[Text], *, linear: bool = False, language: str = "auto") -> float:
    """How much two or more texts all have in common, from 0 to 1: the paper's equation (7).

    It is 0 unless some term is in every one of them. `linear` counts terms but not pairs (6).
    """
    load_settings(values={"language": language})
    batches = list(article_batches(texts))
    if (count := sum(map(len, batches))) < 2:
        raise InputError(f"Commonality takes two texts or more; got {count}.")
    articles = pa.concat_tables(batches)
    if language == "auto":
        found = map(detect, articles["title"].to_pylist(), articles["text"].to_pylist())
        language = main_language([detected[0] for detected in found])
    sets = Analyser(language).analyse(articles).term_sentences().as_sets()
    refuse_overlong(overlong_articles(sets), articles["id"])
    return mathematics.commonality(sets, linear)
