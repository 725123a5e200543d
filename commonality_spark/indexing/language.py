"""Finding an archive's main language."""

import numpy as np
import pyarrow as pa

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.errors import InputError
from commonality_spark.settings.analysis import AnalysisSettings
from commonality_spark.text.analyser import Analyser
from commonality_spark.text.detection import detect, main_language
from commonality_spark.text.languages import UNSEGMENTED

_SAMPLE = 101


def choose_analyser(
    engine: Engine, articles: Blocks[pa.Table], settings: AnalysisSettings
) -> Analyser:
    if settings.language != "auto":
        return Analyser(settings.language)
    with engine.stage("language"):
        sample = sorted(vote for votes in articles.map(_votes).collect() for vote in votes)
    language = main_language([code for _, code in sample[:_SAMPLE]])
    if language in UNSEGMENTED:
        raise InputError(
            f"Most articles are in {UNSEGMENTED[language]}, whose words cannot be told apart here. "
            'Segment them yourself and give a "sentences" column (a list of lists of terms).'
        )
    return Analyser(language, detect=True)


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """A distinct key for each article number; those with the least keys are an even sample."""
    return numbers.astype(np.uint32) * np.uint32(0x9E3779B1)


def _votes(articles: pa.Table) -> list[tuple[int, str | None]]:
    keys = scrambled(articles["number"].to_numpy())
    rows = np.flatnonzero(articles["sentences"].is_null().to_numpy())
    rows = rows[np.argsort(keys[rows])[:_SAMPLE]].tolist()
    titles, texts = articles["title"], articles["text"]
    return [(int(keys[row]), detect(titles[row].as_py(), texts[row].as_py())[0]) for row in rows]
