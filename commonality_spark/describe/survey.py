"""The first job: what describing needs of each article's title and source, as numbers."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core import selection
from commonality_spark.core.hashing import term_hashes
from commonality_spark.describe.headlines import title_forms
from commonality_spark.engine.blocks import Blocks

NO_SOURCE = 0


@dataclass(frozen=True)
class Survey:
    """Arrays by article number."""

    title_form: np.ndarray
    source: np.ndarray  # int32: a number for each source, or NO_SOURCE


def survey_articles(articles: Blocks[pa.Table]) -> Survey:
    numbers, forms, hashes = selection.joined(articles.map(_survey).collect())
    order = np.argsort(numbers)
    source = np.searchsorted(np.union1d(hashes, np.zeros(1, np.uint64)), hashes[order])
    return Survey(forms[order], source.astype(np.int32))


def _survey(articles: pa.Table) -> tuple[np.ndarray, ...]:
    source = articles["source"].combine_chunks().dictionary_encode()
    hashes = np.append(term_hashes(source.dictionary), np.uint64(NO_SOURCE))
    return (
        articles["number"].to_numpy(),
        title_forms(articles["title"]),
        hashes[source.indices.fill_null(-1).to_numpy()],
    )
