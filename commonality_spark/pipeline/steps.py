"""From some articles to their clusters, and those described."""

from collections.abc import Sequence

import numpy as np

from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.clustering.paper.method import cluster_paper
from commonality_spark.clustering.placing import flat_clustering
from commonality_spark.core.placer import Placer
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.describe.table import describe_levels
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import build_index
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.pipeline.numbering import Ids, ids_by_size
from commonality_spark.pipeline.results import Described, Found
from commonality_spark.settings.load import Settings


def find_clusters(engine: Engine, loaded: Numbered, settings: Settings) -> Found:
    analyser = choose_analyser(engine, loaded.articles, settings.analysis)
    index = build_index(engine, loaded.articles, loaded.days, analyser)
    if len(index) == 0:  # a store's run may be forced on an empty input
        nothing = Placer(Preparation(), Profiles.empty(0), np.empty(0), np.empty(0))
        clustering = flat_clustering(engine, index, nothing)
    elif settings.method == "paper":
        clustering = cluster_paper(engine, index, settings.paper, loaded.ids)
    else:
        clustering = cluster_auto(engine, index, settings.auto)
    return Found(loaded, analyser, index, clustering)


def describe(
    engine: Engine,
    found: Found,
    ids: Ids | None = None,
    labels: Sequence[str] | None = None,
) -> Described:
    """Ids go by size unless given. `labels`, where clusters were trained, are also their names."""
    ids = ids or ids_by_size(found.clustering)
    description = describe_levels(
        engine,
        found.loaded.articles,
        found.index,
        found.clustering,
        found.analyser,
        cluster_ids=ids.clusters,
        story_ids=ids.stories,
        names=labels,
    )
    return Described(
        found,
        ids=ids,
        clusters=description.clusters,
        stories=description.stories,
        labels=None if labels is None else list(labels),
    )
