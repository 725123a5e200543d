"""What the pipeline's stages hand on."""

from dataclasses import dataclass

import pyarrow as pa

from commonality_spark.clustering.result import Clustering
from commonality_spark.indexing.index import Index
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.pipeline.numbering import Ids
from commonality_spark.text.analyser import Analyser


@dataclass(frozen=True)
class Found:
    loaded: Numbered
    analyser: Analyser
    index: Index
    clustering: Clustering


@dataclass(frozen=True)
class Described:
    """Ids, table rows and labels are in the order of the clustering's own numbers."""

    found: Found
    ids: Ids
    clusters: pa.Table
    stories: pa.Table
    labels: list[str] | None = None
