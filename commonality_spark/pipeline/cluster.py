"""From an archive to its clusters, and from those to a run folder."""

from collections.abc import Sequence
from typing import Any

from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.clustering.paper.method import cluster_paper
from commonality_spark.describe.table import describe_levels
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import files_for
from commonality_spark.indexing.index import build_index
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.archive import Archive
from commonality_spark.pipeline.numbering import Ids, ids_by_size
from commonality_spark.pipeline.results import Described, Found
from commonality_spark.pipeline.writing import write_run
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import whole_folder


def cluster_archive(
    engine: Engine,
    archive: Archive,
    settings: Settings,
    out: str,
    overwrite: bool = False,
    inputs: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the run to `out`, and return its manifest, which records `inputs`."""
    with whole_folder(files_for(engine, out), out, "run", overwrite) as folder:
        folder.manifest["inputs"] = list(inputs)
        found = find_clusters(engine, archive, settings)
        write_run(engine, describe(engine, found), settings, folder)
    return folder.manifest


def find_clusters(engine: Engine, archive: Archive, settings: Settings) -> Found:
    analyser = choose_analyser(engine, archive.articles, settings.analysis)
    index = build_index(engine, archive.articles, archive.days, analyser)
    if settings.method == "paper":
        clustering = cluster_paper(engine, index, settings.paper, archive.ids)
    else:
        clustering = cluster_auto(engine, index, settings.auto)
    return Found(archive, analyser, index, clustering)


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
        found.archive.articles,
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
