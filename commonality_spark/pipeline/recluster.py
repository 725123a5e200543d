"""Adding a run to a store: reworking the days that have changed, and keeping the rest."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import UNDATED, date_of, in_any
from commonality_spark.corrections.log import Log
from commonality_spark.corrections.recognition import Forgotten, without_forgotten
from commonality_spark.corrections.requests import finish_forgetting, require_unforgotten
from commonality_spark.corrections.retrying import ATTEMPTS
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.progress import logger
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.stretches import Stretch, stretches_around
from commonality_spark.lineage.days import DayDigests
from commonality_spark.lineage.previous import Previous
from commonality_spark.pipeline import guards
from commonality_spark.pipeline.draft import open_draft, scratch_folder
from commonality_spark.pipeline.fingerprint import settings_fingerprint
from commonality_spark.pipeline.finishing import finish_run
from commonality_spark.pipeline.schedule import Outcome, Plan, finish, today, unchanged
from commonality_spark.pipeline.stretches import Work, cluster_stretches, every_stretch
from commonality_spark.store.commit import LostRace
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import DAY_DIGESTS, ONLY_PART, run_uri
from commonality_spark.store.reading import Run
from commonality_spark.store.runs import Store


def recluster_archive(
    engine: Engine,
    archive: Archive,
    plan: Plan,
    inputs: Sequence[str] = (),
    files_fingerprint: str | None = None,
) -> Outcome:
    """`files_fingerprint` is from before the archive was read, so a later change is noticed.

    An editor must not cost the day's run, so it starts again if an edit or a forget got in first.
    """
    for _ in range(ATTEMPTS - 1):
        try:
            return _add_run(engine, archive, plan, inputs, files_fingerprint)
        except LostRace:
            finish_forgetting(plan.store.files, plan.store.uri)
            latest = plan.store.latest()
            if not (latest and plan.latest and _only_corrected(plan.store, plan.latest, latest)):
                raise
            logger.info("The store was corrected meanwhile, so the run starts again")
            plan = replace(plan, latest=latest)
    return _add_run(engine, archive, plan, inputs, files_fingerprint)


def _only_corrected(store: Store, before: Run, now: Run) -> bool:
    since = range(before.manifest["run"] + 1, now.manifest["run"] + 1)
    return now.manifest != before.manifest and all(map(store.is_edit, since))


def _add_run(
    engine: Engine,
    archive: Archive,
    plan: Plan,
    inputs: Sequence[str],
    files_fingerprint: str | None,
) -> Outcome:
    archive = without_forgotten(engine, archive, Forgotten.load(plan.store.files, plan.store.uri))
    if not plan.force:
        guards.refuse_empty(archive, plan.window)
    with engine.stage("compare"):
        digests = DayDigests.of(archive.articles)
    content = f"{digests.fingerprint}-{archive.rejected}"
    if plan.repeats_latest("content", content):
        return unchanged(plan)
    facts = _run_facts(archive, plan) | {
        "inputs": list(inputs),
        "fingerprints": {
            "files": files_fingerprint,
            "content": content,
            "settings": settings_fingerprint(plan.settings),
        },
    }
    if plan.dry_run:
        with scratch_folder() as scratch:
            scratch.manifest |= facts
            _recluster(engine, archive, plan, digests, scratch)
        return Outcome(scratch.manifest, None)

    number = plan.latest.manifest["run"] + 1 if plan.latest else 1
    with plan.store.new_run(number) as folder:
        require_unforgotten(plan.store, plan.latest)
        folder.manifest |= facts
        _recluster(engine, archive, plan, digests, folder)
    finish(plan, folder.manifest)
    return Outcome(folder.manifest, run_uri(plan.store.uri, number))


def _recluster(
    engine: Engine, archive: Archive, plan: Plan, digests: DayDigests, folder: Folder
) -> None:
    noted = plan.latest.manifest["highest_id"] if plan.latest else 0
    previous = Previous(plan.latest, max(noted, plan.store.highest_id()))
    max_shrink = 1.0 if plan.force else plan.settings.store.max_shrink
    expected = guards.Expected.of(previous, plan.window, max_shrink)
    expected.refuse_fewer_usable(archive.accepted)
    expected.refuse_lost_bodies(digests, previous.days)

    folder.write_table(f"{DAY_DIGESTS}/{ONLY_PART}", digests.table)
    Log.of(plan.latest).write(folder)
    work = _work(archive, plan, digests, previous)
    as_of = folder.manifest["as_of"]
    with open_draft(folder, plan.settings, previous) as draft:
        cluster_stretches(engine, archive, plan.settings, work, draft)
        finish_run(engine, archive, draft, date.fromisoformat(as_of) if as_of else today())
    # Rows that arrive without their words are as much of an accident as missing rows.
    wordless = sum(folder.manifest["reasons"].get(reason, 0) for reason in guards.WORDLESS)
    expected.refuse_fewer_usable(archive.accepted - wordless)


def _work(archive: Archive, plan: Plan, digests: DayDigests, previous: Previous) -> Work:
    """If no day has changed, as after an upgrade or with --force, the newest is reworked."""
    if plan.must_rebuild:
        stretches = every_stretch(archive, plan.settings)
    else:
        changed = digests.changed_since(previous.days) or digests.days[-1:].tolist()
        stretches = _stretches_for(archive, changed, previous)
    window = guards.span_of(plan.window)
    return Work(stretches, in_store=True, rebuild=plan.must_rebuild, window=window)


def _stretches_for(archive: Archive, changed: list[int], previous: Previous) -> list[Stretch]:
    """An undated article may belong to any day's group, which cannot be reworked without it."""
    by_day, edges = archive.articles_by_day, previous.by_day.starts
    stretches = stretches_around(by_day, changed, edges)
    only_dated = [each.own for each in stretches if each.loaded.last < UNDATED]
    if (
        only_dated
        and in_any(only_dated, np.intersect1d(changed, previous.days_beside_undated())).any()
    ):
        return stretches_around(by_day, [*changed, NO_DAY], edges)
    return stretches


def _run_facts(archive: Archive, plan: Plan) -> dict[str, Any]:
    """Without an --as-of, a run reaches to its newest article that is not dated in the future."""
    dates = (date_of(day) for day in archive.articles_by_day if day != NO_DAY)
    as_of = plan.window.last or max((day for day in dates if day <= today()), default=None)
    latest = plan.latest.manifest if plan.latest else None
    return {
        "as_of": as_of and as_of.isoformat(),
        "window_start": plan.window.first and plan.window.first.isoformat(),
        "previous_run": latest and {key: latest[key] for key in ("run", "created", "as_of")},
    }
