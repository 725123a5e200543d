"""Writing a run's tables, model and report. The executors write what has a row an article."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.placement import Placement
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.frames import write_tables
from commonality_spark.ingest.archive import REJECT_SCHEMA, Archive
from commonality_spark.model.model import Clusters, Model
from commonality_spark.model.stored_sets import STORED_SETS, STORED_SETS_SCHEMA, stored_sets
from commonality_spark.pipeline.assignments import (
    assignment_schema,
    assignment_table,
    membership_table,
)
from commonality_spark.pipeline.facts import job_facts, result_facts
from commonality_spark.pipeline.numbering import Ids
from commonality_spark.pipeline.results import Described
from commonality_spark.report.page import write_report
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import ONLY_PART
from commonality_spark.store.schemas import MEMBERSHIPS


@dataclass(frozen=True)
class _Outcome:
    """What the driver decided about all articles, by their numbers."""

    placement: Placement
    ids: Ids
    labels: list[str] | None
    duplicate_of: pa.Array


def write_run(
    engine: Engine,
    described: Described,
    settings: Settings,
    folder: Folder,
    lineage: pa.Table | None = None,
) -> None:
    found, kept = described.found, settings.input.keep_columns
    method = settings.method if described.labels is None else "train"
    with engine.stage("write"):
        schema = assignment_schema(kept, described.labels is not None)
        write_tables(assignments(engine, described, kept), folder.path("assignments"), schema)
        write_tables(memberships(engine, described), folder.path("memberships"), MEMBERSHIPS)
        sets = stored_sets(engine, found.index, found.clustering.placer)
        write_tables(sets, folder.path(STORED_SETS), STORED_SETS_SCHEMA)
        write_rejects(found.archive, folder)
        clusters = largest_first(described.clusters, "cluster")
        folder.write_table(f"clusters/{ONLY_PART}", clusters)
        folder.write_table(f"stories/{ONLY_PART}", largest_first(described.stories, "story"))
        if lineage is not None:
            folder.write_table(f"lineage/{ONLY_PART}", lineage)
        for name, data in model_of(described).files():
            folder.write_bytes(f"model/{name}", data)
    folder.manifest |= result_facts(found.archive, found.clustering) | {"method": method}
    with engine.stage("report"):
        write_report(folder)
    folder.manifest |= job_facts(engine, settings, found.analyser)


def largest_first(groups: pa.Table, key: str) -> pa.Table:
    return groups.sort_by([("size", "descending"), (key, "ascending")])


def write_rejects(archive: Archive, folder: Folder) -> None:
    if archive.rejected:
        write_tables(archive.rejects, folder.path("rejects"), REJECT_SCHEMA)
    else:  # saves a Spark job
        folder.write_table(f"rejects/{ONLY_PART}", REJECT_SCHEMA.empty_table())


def model_of(described: Described) -> Model:
    found, ids = described.found, described.ids
    labels = None if described.labels is None else pa.array(described.labels, pa.string())
    return Model.of(
        found.clustering.placer,
        found.index.vocabulary,
        found.analyser,
        clusters=Clusters(ids.clusters, described.clusters["name"].combine_chunks(), labels),
        stories=Clusters(ids.stories, described.stories["name"].combine_chunks()),
    )


def assignments(
    engine: Engine, described: Described, keep_columns: Sequence[str] = ()
) -> Blocks[pa.Table]:
    archive, clustering = described.found.archive, described.found.clustering
    originals = pa.array(clustering.duplicate_of, mask=clustering.duplicate_of == NO_ARTICLE)
    outcome = _Outcome(
        clustering.placement, described.ids, described.labels, archive.ids.take(originals)
    )
    return archive.articles.map(_assignments, engine.share(outcome), keep_columns)


def memberships(engine: Engine, described: Described) -> Blocks[pa.Table]:
    placement = engine.share(described.found.clustering.placement)
    return described.found.archive.articles.map(_memberships, placement, described.ids.clusters)


def _assignments(articles: pa.Table, outcome: _Outcome, keep_columns: Sequence[str]) -> pa.Table:
    numbers = articles["number"].to_numpy()
    return assignment_table(
        articles,
        outcome.placement.take(numbers),
        outcome.ids,
        labels=outcome.labels,
        duplicate_of=outcome.duplicate_of.take(numbers),
        keep_columns=keep_columns,
    )


def _memberships(articles: pa.Table, placement: Placement, cluster_ids: np.ndarray) -> pa.Table:
    return membership_table(articles, placement.take(articles["number"].to_numpy()), cluster_ids)
