"""Fitting the analyser to an archive: its main language and its title tags."""

from itertools import chain

import numpy as np
import pyarrow as pa

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.errors import InputError
from commonality_spark.indexing.title_tags import find_title_tags, tag_evidence
from commonality_spark.settings.analysis import AnalysisSettings
from commonality_spark.text.analyser import Analyser
from commonality_spark.text.detection import detect, main_language
from commonality_spark.text.languages import UNSEGMENTED

_SAMPLE = 101


def choose_analyser(
    engine: Engine, articles: Blocks[pa.Table], settings: AnalysisSettings
) -> Analyser:
    detects = settings.language == "auto"
    with engine.stage("language"):
        votes, evidence = zip(*articles.map(_surveyed, detects).collect(), strict=True)
        language = _main_language(sorted(chain(*votes))) if detects else settings.language
        prefixes, suffixes = find_title_tags(articles, evidence)
    return Analyser(language, detects, title_prefixes=prefixes, title_suffixes=suffixes)


def _surveyed(articles: pa.Table, detects: bool) -> tuple[list[tuple[int, str | None]], dict]:
    return _votes(articles) if detects else [], tag_evidence(articles)


def _main_language(sample: list[tuple[int, str | None]]) -> str:
    language = main_language([code for _, code in sample[:_SAMPLE]])
    if language in UNSEGMENTED:
        raise InputError(
            f"Most articles are in {UNSEGMENTED[language]}, whose words cannot be told apart here. "
            'Segment them yourself and give a "sentences" column (a list of lists of terms).'
        )
    return language


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """A distinct key for each article number; those with the least keys are an even sample."""
    return numbers.astype(np.uint32) * np.uint32(0x9E3779B1)


def _votes(articles: pa.Table) -> list[tuple[int, str | None]]:
    keys = scrambled(articles["number"].to_numpy())
    rows = np.flatnonzero(articles["sentences"].is_null().to_numpy())
    rows = rows[np.argsort(keys[rows])[:_SAMPLE]].tolist()
    titles, texts = articles["title"], articles["text"]
    cleaned = (Analyser().cleaned(titles[row].as_py(), texts[row].as_py()) for row in rows)
    return [(int(keys[row]), detect(*each)[0]) for row, each in zip(rows, cleaned, strict=True)]
