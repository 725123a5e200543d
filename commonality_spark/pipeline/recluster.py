"""Clustering the archive as it is now, and carrying the ids over from a store's latest run."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_DAY, NO_TERMS, NO_TEXT
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import Archive
from commonality_spark.lineage.changes import changes_of
from commonality_spark.lineage.history import History
from commonality_spark.lineage.matching import Current, Overlaps, carry_ids
from commonality_spark.lineage.records import events_table, lineage_table
from commonality_spark.lineage.traits import Traits
from commonality_spark.pipeline import guards
from commonality_spark.pipeline.cluster import describe, find_clusters
from commonality_spark.pipeline.facts import job_facts, result_facts
from commonality_spark.pipeline.fingerprint import content_fingerprint, settings_fingerprint
from commonality_spark.pipeline.numbering import ids_by_size
from commonality_spark.pipeline.results import Described, Found
from commonality_spark.pipeline.schedule import Outcome, Plan, finish, today, unchanged
from commonality_spark.pipeline.writing import write_run
from commonality_spark.store.layout import ONLY_PART, run_uri


@dataclass(frozen=True)
class _Succession:
    described: Described
    lineage: pa.Table
    events: pa.Table
    changes: dict[str, Any]


def recluster_archive(
    engine: Engine,
    archive: Archive,
    plan: Plan,
    inputs: Sequence[str] = (),
    files_fingerprint: str | None = None,
) -> Outcome:
    """`files_fingerprint` is from before the archive was read, so a later change is noticed."""
    if not plan.force:
        guards.refuse_empty(archive, plan.window)
    with engine.stage("compare"):
        content = content_fingerprint(archive)
    if plan.repeats_latest("content", content):
        return unchanged(plan)
    facts = _window_facts(archive, plan) | {
        "fingerprints": {
            "files": files_fingerprint,
            "content": content,
            "settings": settings_fingerprint(plan.settings),
        },
    }
    if plan.dry_run:
        succession = _succession(engine, archive, plan)
        found = succession.described.found
        facts |= result_facts(archive, found.clustering) | {"changes": succession.changes}
        return Outcome(facts | job_facts(engine, plan.settings, found.analyser), None)

    number = plan.latest.manifest["run"] + 1 if plan.latest else 1
    with plan.store.new_run(number) as folder:
        succession = _succession(engine, archive, plan)
        folder.manifest |= facts | {"inputs": list(inputs), "changes": succession.changes}
        folder.manifest["highest_id"] = len(succession.events)
        folder.write_table(f"events/{ONLY_PART}", succession.events)
        write_run(engine, succession.described, plan.settings, folder, succession.lineage)
    finish(plan, folder.manifest)
    return Outcome(folder.manifest, run_uri(plan.store.uri, number))


def _current(found: Found) -> Current:
    clustering = found.clustering
    traits = Traits.of(clustering.placer.profiles, found.index.vocabulary)
    largest_first = np.argsort(ids_by_size(clustering))
    return Current(found.archive.ids, clustering.placement.cluster, traits, largest_first)


def _succession(engine: Engine, archive: Archive, plan: Plan) -> _Succession:
    history = History.of(plan.latest).reserving(plan.store.highest_id())
    max_shrink = 1.0 if plan.force else plan.settings.store.max_shrink
    guards.refuse_shrink(history, len(archive.ids), plan.window, max_shrink)
    found = find_clusters(engine, archive, plan.settings)
    # Rows that arrive without their text are as much of an accident as missing rows.
    usable = ~np.isin(found.clustering.placement.reason, (NO_TEXT, NO_TERMS))
    guards.refuse_shrink(history, int(usable.sum()), plan.window, max_shrink)
    with engine.stage("match"):
        current = _current(found)
        overlaps = Overlaps.between(history, current)
        ids = carry_ids(history, current, overlaps)
        lineage = lineage_table(history, current, overlaps, ids)
    described = describe(engine, found, ids)
    return _Succession(
        described,
        lineage,
        events_table(history, described.clusters, current.traits, lineage),
        changes_of(history, lineage, described.clusters, archive.ids),
    )


def _window_facts(archive: Archive, plan: Plan) -> dict[str, Any]:
    """Without an --as-of, a run reaches to its newest article that is not dated in the future."""
    dates = archive.days[archive.days != NO_DAY].astype("datetime64[D]")
    past = dates[dates <= np.datetime64(today())]
    as_of: date | None = plan.window.last or (past.max().item() if len(past) else None)
    return {
        "as_of": as_of and as_of.isoformat(),
        "window_start": plan.window.first and plan.window.first.isoformat(),
    }
