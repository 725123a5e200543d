"""Making an edit: one more run of the store, committed like any other."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import pyarrow as pa

from commonality_spark.corrections.actions import Change, Editor
from commonality_spark.corrections.edited_run import write_edited_run
from commonality_spark.corrections.log import NOUNS, PIN_SCHEMA, RENAME, UNDO, Correction, Log
from commonality_spark.corrections.lookup import among, name_of
from commonality_spark.corrections.requests import finish_forgetting, require_unforgotten
from commonality_spark.corrections.retrying import retried
from commonality_spark.corrections.undoing import reversal
from commonality_spark.errors import InputError
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.schemas import ARTICLE_HASHES, NO_GROUP
from commonality_spark.store.layout import FORMAT_VERSION, HASHES, run_uri
from commonality_spark.store.reading import Run, open_run
from commonality_spark.store.runs import Store


@dataclass(frozen=True)
class Edited:
    correction: Correction
    uri: str  # of the run that shows it
    moved: int  # articles
    left_alone: list[int]  # the events that ended, as one article was left


def correct(store: Store, edit: Callable[[Editor], Change]) -> Edited:
    """If another job commits first, the edit is worked out again on that job's run."""

    def attempt(editor: Editor, run: int) -> tuple[Change, Log, int]:
        change = edit(editor)
        if change.action != RENAME and editor.run.manifest["method"] == "paper":
            raise InputError(
                "The paper's method clusters afresh in every run, so it cannot keep a "
                f"{change.action}. Only rename works; or run recluster with the default method."
            )
        correction = _record(editor, change, run)
        log = editor.log.added(correction, _pins(editor.run, change, correction.number))
        return change, log, correction.number

    return retried(lambda: _commit(store, attempt))


def undo(store: Store, number: int) -> Edited:
    def attempt(editor: Editor, run: int) -> tuple[Change, Log, int]:
        change = reversal(editor, number)
        returned = [pin.article.id for pin in change.moved]
        return change, editor.log.undone(number, run, returned), number

    return retried(lambda: _commit(store, attempt))


def _commit(store: Store, attempt: Callable[[Editor, int], tuple[Change, Log, int]]) -> Edited:
    finish_forgetting(store.files, store.uri)
    latest = open_run(store.uri, store.files)
    if (version := latest.manifest["format_version"]) < FORMAT_VERSION:
        raise InputError(
            f"{store.uri} has format version {version}, which cannot hold corrections. "
            "Run `commonality recluster` on it once, which keeps its ids."
        )
    number = latest.manifest["run"] + 1
    with store.new_run(number) as folder:
        require_unforgotten(store, latest)
        previous = Previous(latest, max(latest.manifest["highest_id"], store.highest_id()))
        editor = Editor(latest, previous, Log.of(latest))
        change, log, correction = attempt(editor, number)
        folder.manifest["correction"] = correction
        write_edited_run(editor, change, log, folder)
    store.note_id(folder.manifest["highest_id"])
    store.tidy()
    ended = (
        [] if change.action == UNDO else [p.article.cluster for p in change.moved if not p.holds]
    )
    uri = run_uri(store.uri, number)
    return Edited(log.corrections[correction - 1], uri, len(change.moved), ended)


def _record(editor: Editor, change: Change, run: int) -> Correction:
    level, target = change.level, change.target
    sources = {pin.article.group(level) for pin in change.moved if pin.holds} - {NO_GROUP, target}
    return Correction(
        number=len(editor.log.corrections) + 1,
        action=change.action,
        level=NOUNS[level],
        sources=sorted(sources),
        target=target,
        name=change.name,
        previous_name=name_of(editor.previous, level, target) if target and change.name else None,
        moved=sum(pin.holds is not None for pin in change.moved),
        made=datetime.now(UTC).replace(microsecond=0),
        run=run,
    )


def _pins(run: Run, change: Change, number: int) -> pa.Table:
    rows = run.rows(HASHES, ARTICLE_HASHES.names, among(id=change.pins)).to_pylist()
    for row in rows:
        pin = change.pins[row["id"]]
        row |= {
            "correction": number,
            "from_cluster": pin.article.cluster,
            "from_story": pin.article.story,
            "cluster": pin.cluster,
            "story": pin.story,
            "holds": pin.holds and NOUNS[pin.holds],
        }
    return pa.Table.from_pylist(rows, PIN_SCHEMA)
