"""Clustering the archive as it is now, and carrying the ids over from a store's latest run."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from commonality_spark.core.placement import NO_DAY, NO_TERMS, NO_TEXT
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import Archive
from commonality_spark.lineage.history import History
from commonality_spark.pipeline import guards
from commonality_spark.pipeline.carrying import Carried, carry_over
from commonality_spark.pipeline.cluster import find_clusters
from commonality_spark.pipeline.facts import job_facts, result_facts
from commonality_spark.pipeline.fingerprint import content_fingerprint, settings_fingerprint
from commonality_spark.pipeline.schedule import Outcome, Plan, finish, today, unchanged
from commonality_spark.pipeline.writing import write_run
from commonality_spark.store.layout import ONLY_PART, run_uri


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
        carried = _recluster(engine, archive, plan)
        found = carried.described.found
        facts |= result_facts(archive, found.clustering) | {"changes": carried.changes}
        return Outcome(facts | job_facts(engine, plan.settings, found.analyser), None)

    number = plan.latest.manifest["run"] + 1 if plan.latest else 1
    with plan.store.new_run(number) as folder:
        carried = _recluster(engine, archive, plan)
        folder.manifest |= facts | {"inputs": list(inputs), "changes": carried.changes}
        folder.manifest["highest_id"] = carried.highest_id
        for name, table in carried.tables.items():
            folder.write_table(f"{name}/{ONLY_PART}", table)
        write_run(engine, carried.described, plan.settings, folder, carried.lineage)
    finish(plan, folder.manifest)
    return Outcome(folder.manifest, run_uri(plan.store.uri, number))


def _recluster(engine: Engine, archive: Archive, plan: Plan) -> Carried:
    history = History.of(plan.latest, plan.store.highest_id())
    max_shrink = 1.0 if plan.force else plan.settings.store.max_shrink
    guards.refuse_shrink(history, len(archive.ids), plan.window, max_shrink)
    found = find_clusters(engine, archive, plan.settings)
    # Rows that arrive without their text are as much of an accident as missing rows.
    usable = ~np.isin(found.clustering.placement.reason, (NO_TEXT, NO_TERMS))
    guards.refuse_shrink(history, int(usable.sum()), plan.window, max_shrink)
    return carry_over(engine, found, history, plan.settings)


def _window_facts(archive: Archive, plan: Plan) -> dict[str, Any]:
    """Without an --as-of, a run reaches to its newest article that is not dated in the future."""
    dates = archive.days[archive.days != NO_DAY].astype("datetime64[D]")
    past = dates[dates <= np.datetime64(today())]
    as_of: date | None = plan.window.last or (past.max().item() if len(past) else None)
    return {
        "as_of": as_of and as_of.isoformat(),
        "window_start": plan.window.first and plan.window.first.isoformat(),
    }
