"""Removing articles from a run, or from every kept run of a store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pyarrow as pa

from commonality_spark.corrections.lookup import among
from commonality_spark.corrections.recognition import FORGOTTEN, Forgotten, hashes_of
from commonality_spark.corrections.requests import AREA, REQUESTS, Request, finish_forgetting
from commonality_spark.corrections.retrying import retried
from commonality_spark.corrections.rewriting import Rewrite, rewrite
from commonality_spark.corrections.scrubbing import Scrubber
from commonality_spark.corrections.traces import Traces, find_traces
from commonality_spark.engine.files import Files, join
from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.errors import InputError
from commonality_spark.model.part_files import read_parquet
from commonality_spark.model.schemas import MODEL
from commonality_spark.pipeline.group_rows import ROWS_A_GROUP
from commonality_spark.report.page import render_report
from commonality_spark.store.commit import LostRace, fence_jobs
from commonality_spark.store.layout import (
    CORRECTED_ARTICLES,
    MANIFEST,
    REPORT,
    RUNS,
    STAGING,
    run_numbers,
    run_uri,
)
from commonality_spark.store.manifest import manifest_bytes
from commonality_spark.store.reading import REWRITING, Run, open_folder, open_run


@dataclass(frozen=True)
class Forgetting:
    """What `forget` did, or with `dry_run` would do."""

    articles: dict[str, str | None]  # the title, by every id that they had
    runs: int  # of those kept, that held any
    names: int  # of events and stories, replaced
    sentences: int
    reprints: list[str]  # the ids of copies, which remain
    other_files: list[str]  # in the runs' folders, but no part of them; they were not read
    is_store: bool


def forget(
    files: Files, uri: str, ids: Sequence[str], names: Sequence[str] = (), dry_run: bool = False
) -> Forgetting:
    """`names` are of events or stories whose articles are in no kept run."""
    if not ids and not names:
        raise InputError("Name the id of an article to forget.")
    is_store = not files.exists(join(uri, MANIFEST))
    manifest = open_run(uri, files).manifest
    if manifest["kind"] != "run":
        raise InputError(
            f"{uri} holds {manifest['kind']} output, not a run. Delete it, and make it again "
            "from an input without the articles."
        )
    if "run" in manifest and not is_store:
        raise InputError(
            f"{uri} is one run of a store, whose other runs would keep the articles. "
            "Name the store itself, the folder above runs/."
        )
    request = Request(*(frozenset(hashes_of(list(each)).tolist()) for each in (ids, names)))
    if not dry_run:
        finish_forgetting(files, uri)
    runs, before = _kept_runs(files, uri), Forgotten.load(files, uri)
    traces = find_traces(runs, request, before)
    _require_found(uri, runs, traces, before, ids)
    if not dry_run:
        for path in request.paths:
            files.write_bytes(join(uri, path), b"")
        carry_out(files, uri, (runs, traces))
    rows = [row for table in traces.versions.rows[::-1] for row in table.to_pylist()]
    return Forgetting(
        articles={row["id"]: row["title"] for row in rows},
        runs=sum(len(table) > 0 for table in traces.versions.rows),
        names=len(traces.names),
        sentences=len(traces.sentences),
        reprints=traces.versions.reprints,
        other_files=[path for run in runs for path in _other_files(run)],
        is_store=is_store,
    )


def carry_out(files: Files, uri: str, found: tuple[list[Run], Traces] | None = None) -> None:
    """All pending requests. `found` is used if it is still true."""

    def attempt() -> None:
        with rewrite(files, uri) as job:
            if not (request := Request.pending(files, uri)).paths:
                return
            _clear_unfinished(job)
            numbers = run_numbers(files, uri)
            try:
                runs = _kept_runs(files, uri)
                is_current = found and (_state(runs), request) == (
                    _state(found[0]),
                    found[1].request,
                )
                traces = found[1] if found and is_current else None
                _stage(job, runs, traces or find_traces(runs, request, Forgotten.load(files, uri)))
            except (InputError, OSError):
                if run_numbers(files, uri) != numbers:
                    raise LostRace(f"A run of {uri} was pruned meanwhile. Run again.") from None
                raise

    retried(attempt)
    for folder in (REQUESTS, f"{AREA}/jobs", f"{AREA}/votes", AREA):
        files.delete_if_empty(join(uri, folder))


def _kept_runs(files: Files, uri: str) -> list[Run]:
    """Newest first. An older one without a manifest was being pruned."""
    if files.exists(join(uri, MANIFEST)):
        return [open_folder(uri, files)]
    *older, latest = (run_uri(uri, number) for number in run_numbers(files, uri))
    whole = [each for each in older if files.exists(join(each, MANIFEST))]
    return [open_folder(each, files) for each in (latest, *reversed(whole))]


def _state(runs: list[Run]) -> list[dict[str, Any]]:
    return [run.manifest for run in runs]


def _clear_unfinished(job: Rewrite) -> None:
    """Fence off the jobs under way, and delete what they and killed ones have written."""
    files, uri = job.files, job.root
    staging = join(uri, STAGING)
    if files.exists(join(uri, MANIFEST)):
        fence_jobs(files, staging)
        return
    for area in files.entries(staging):
        if area.is_dir:
            fence_jobs(files, area.uri)
    latest = run_uri(uri, run_numbers(files, uri)[-1])
    for name in files.list(join(uri, RUNS)):
        folder = join(uri, RUNS, name)
        if name.isdecimal() and folder != latest and not files.exists(join(folder, MANIFEST)):
            job.discard(folder)


def _stage(job: Rewrite, runs: list[Run], traces: Traces) -> None:
    if "run" in runs[0].manifest:
        job.then("add", f"{FORGOTTEN}/{job.job}.parquet", job.stage(traces.forgotten.file()))
    for run, lost in zip(runs, traces.versions.rows, strict=True):
        _stage_run(job, Scrubber.of(run, traces, lost), is_latest=run is runs[0])
    for path in traces.request.paths:
        job.then("delete", path)


def _stage_run(job: Rewrite, scrubber: Scrubber, is_latest: bool) -> None:
    """While its files are replaced, its manifest allows each its old size or its new."""
    run, staged, sizes = scrubber.run, {}, {}
    for path, table in scrubber.files():
        if not table.equals(read_parquet(run.read_bytes(path))):
            is_model = path.startswith(MODEL)
            data = parquet_bytes(table, is_model, None if is_model else ROWS_A_GROUP)
            staged[path], sizes[path] = job.stage(data), len(data)
    if not staged and not is_latest:
        return
    # The latest manifest always changes, which is how a job that is under way finds out.
    manifest = scrubber.manifest()
    manifest["rewritten"] = job.job
    manifest["files"] = run.manifest["files"] | sizes
    if staged and run.files.exists(join(run.uri, REPORT)):
        view = _StagedView(run.files, {join(run.uri, path): uri for path, uri in staged.items()})
        page = render_report(replace(run, manifest=manifest, files=cast(Files, view)), run.uri)
        staged[REPORT], manifest["files"][REPORT] = job.stage(page), len(page)
    prefix = f"{RUNS}/{manifest['run']}/" if "run" in manifest else ""
    interim = manifest | {REWRITING: {path: run.manifest["files"][path] for path in sizes}}
    job.then("replace", prefix + MANIFEST, job.stage(manifest_bytes(interim)))
    for path, uri in staged.items():
        job.then("replace", prefix + path, uri)
    job.then("replace", prefix + MANIFEST, job.stage(manifest_bytes(manifest)))


@dataclass(frozen=True)
class _StagedView:
    """Enough of `Files` to read a run as it will be."""

    files: Files
    staged: dict[str, str]

    def open(self, uri: str) -> pa.NativeFile:
        return self.files.open(self.staged.get(uri, uri))


def _require_found(
    uri: str, runs: list[Run], traces: Traces, before: Forgotten, ids: Sequence[str]
) -> None:
    found = set(traces.ids)
    for run in runs:
        for name in filter(run.has, ("rejects", CORRECTED_ARTICLES)):
            found.update(run.rows(name, ["id"], among(id=ids))["id"].to_pylist())
    is_done = np.isin(hashes_of(list(ids)), before.ids)
    for id, done in zip(ids, is_done, strict=True):
        if id not in found and not done:
            raise InputError(
                f'{uri} has no article "{id}", so nothing was forgotten. Check the id. If an ended '
                "event or story still has its headline as a name, pass that as --name."
            )


def _other_files(run: Run) -> list[str]:
    own = {MANIFEST, REPORT, *run.manifest["files"]}
    names = (path for path in run.files.sizes(run.uri) if path not in own)
    return [join(run.uri, path) for path in names if "/." not in f"/{path}"]
