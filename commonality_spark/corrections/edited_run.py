"""Writing the run that shows an edit. What the edit leaves alone is carried from the run before."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from commonality_spark.core.spans import Span, days_of
from commonality_spark.corrections.actions import Change, Editor
from commonality_spark.corrections.article_rows import Placements, with_days_due
from commonality_spark.corrections.descriptions import (
    Quotations,
    Row,
    best_descriptions,
    fresh_name,
    rows_of_groups,
)
from commonality_spark.corrections.log import NO_NAME, Log
from commonality_spark.corrections.lookup import Article, among, articles_where, name_of
from commonality_spark.corrections.refitting import Refitted, refitted_parts
from commonality_spark.describe.schema import CLUSTER_SCHEMA, STORY_SCHEMA
from commonality_spark.lineage.names import withdrawn_names
from commonality_spark.lineage.records import Moves
from commonality_spark.lineage.schemas import GROUPS, NO_GROUP
from commonality_spark.model.part_files import part_files
from commonality_spark.model.schemas import MODEL, part_folder
from commonality_spark.model.stored_sets import STORED_SETS
from commonality_spark.pipeline.draft import open_draft
from commonality_spark.pipeline.facts import COUNTED, placement_facts
from commonality_spark.pipeline.finishing import write_lineage, write_model
from commonality_spark.pipeline.group_tables import write_group_tables
from commonality_spark.pipeline.revisions import Revision
from commonality_spark.pipeline.schedule import today
from commonality_spark.pipeline.settled import part_paths
from commonality_spark.report.page import write_report
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import DAY_DIGESTS, HASHES, ONLY_PART
from commonality_spark.store.levels import EVENTS, LEVELS, STORIES, Level
from commonality_spark.store.reading import Run

_NO_DAYS = Span(1, 0)
_SCHEMAS = {EVENTS: CLUSTER_SCHEMA, STORIES: STORY_SCHEMA}


@dataclass(frozen=True)
class _Effect:
    changed: dict[Level, set[int]]  # the groups that gain or lose articles
    before: list[Article]  # all of theirs, and the moved
    after: list[Article]  # row for row

    @staticmethod
    def of(run: Run, change: Change) -> "_Effect":
        changed: dict[Level, set[int]] = {level: set() for level in LEVELS}
        moved = {pin.article.id: pin.placed for pin in change.moved}
        for pin in change.moved:
            for level in LEVELS:
                if len(ends := {pin.article.group(level), moved[pin.article.id].group(level)}) > 1:
                    changed[level] |= ends - {NO_GROUP}
        where = among(id=moved, cluster=changed[EVENTS], story=changed[STORIES])
        before = articles_where(run, where) if moved else []
        return _Effect(changed, before, [moved.get(each.id, each) for each in before])

    def groups(self, level: Level) -> tuple[np.ndarray, np.ndarray]:
        """By article, before and after."""
        groups = [[each.group(level) for each in side] for side in (self.before, self.after)]
        return np.array(groups[0], np.int64), np.array(groups[1], np.int64)

    def ended(self, level: Level) -> set[int]:
        return self.changed[level] - set(self.groups(level)[1].tolist())


def write_edited_run(editor: Editor, change: Change, log: Log, folder: Folder) -> None:
    """`log` already has the change."""
    run, previous = editor.run, editor.previous
    effect, moved = _Effect.of(run, change), {pin.article.id for pin in change.moved}
    parts = list(refitted_parts(run, effect.after, effect.changed, moved)) if moved else []
    _write_parts(editor, change, effect, parts, folder)
    log.write(folder)
    folder.manifest |= _facts(run, is_due=bool(moved)) | folder.manifest
    with open_draft(folder, Settings(), previous) as draft:
        draft.highest_id = max(draft.highest_id, change.target or 0)
        revisions = {
            level: _revision(editor, change, log, effect, parts, level) for level in LEVELS
        }
        draft.revise(_NO_DAYS, revisions)
        counts, reasons = placement_facts(draft.staged().tables("assignments", COUNTED))
        groups = write_group_tables(draft)
        write_model(draft, groups)
        counts |= {level.table: len(groups[level]) for level in LEVELS}
        folder.manifest |= {"counts": run.manifest["counts"] | counts, "reasons": reasons}
        as_of = date.fromisoformat(run.manifest["as_of"]) if run.manifest["as_of"] else today()
        write_lineage(draft, groups, as_of, run.manifest["counts"]["accepted"])
    write_report(folder)


def _facts(run: Run, is_due: bool) -> dict:
    manifest = run.manifest
    prints = manifest["fingerprints"] | (dict.fromkeys(("files", "content")) if is_due else {})
    return {key: manifest[key] for key in manifest if key not in ("files", "spark")} | {
        "previous_run": {key: manifest[key] for key in ("run", "created", "as_of")},
        "fingerprints": prints,
        "stretches": [],
        "seconds": {},
    }


def _write_parts(
    editor: Editor, change: Change, effect: _Effect, parts: list[Refitted], folder: Folder
) -> None:
    run, by_day = editor.run, editor.previous.by_day
    homes = by_day.of(days_of(pa.array([each.date for each in effect.after], pa.date32())))
    home_of = dict(zip((each.id for each in effect.after), homes.tolist(), strict=True))
    by_part = {each.number: each.scores(EVENTS) for each in parts}
    scores = {}
    for each in effect.after:
        own = by_part[home_of[each.id]]
        if (score := own.get(each.id, own.get(each.duplicate_of or ""))) is not None:
            scores[each.id] = score
    moved = {pin.article.id: pin for pin in change.moved}
    placements = Placements(moved, scores, effect.ended(EVENTS))
    joining = [pin for pin in change.moved if pin.cluster not in (NO_GROUP, pin.article.cluster)]
    for number in set(by_day.parts):
        for path in part_paths(run, "assignments", number):
            placements.write_assignments(run, folder, path)
        arriving = [pin for pin in joining if home_of[pin.article.id] == number]
        for index, path in enumerate(part_paths(run, "memberships", number)):
            placements.write_memberships(run, folder, path, [] if index else arriving)
        if number not in by_part:
            folder.carry(run, f"{MODEL}/{part_folder(number)}")
    for refitted in parts:
        for name, data in part_files(refitted.part).items():
            folder.write_bytes(f"{MODEL}/{part_folder(refitted.number)}/{name}", data)
    for name in (HASHES, STORED_SETS, "rejects"):
        folder.carry(run, name)
    due = days_of(pa.array([pin.article.date for pin in change.moved], pa.date32()))
    folder.write_table(f"{DAY_DIGESTS}/{ONLY_PART}", with_days_due(run.table(DAY_DIGESTS), due))


def _revision(
    editor: Editor, change: Change, log: Log, effect: _Effect, parts: list[Refitted], level: Level
) -> Revision:
    changed, (before, after) = effect.changed[level], effect.groups(level)
    named = {change.target} if change.name and change.level == level and change.target else set()
    carried = {pin.cluster for pin in change.moved} if level == EVENTS else set()
    rows = rows_of_groups(editor.run, level, changed | named | carried)
    quoted = rows_of_groups(editor.run, EVENTS, effect.changed[EVENTS])
    quotations = Quotations.of([*rows.values(), *quoted.values()])
    for id, description in best_descriptions(parts, level, quotations).items():
        earlier: Row = {level.key: id, "name": name_of(editor.previous, level, id), "related": []}
        row = rows[id] = earlier | rows.get(id, {}) | description
        if row["name"] is None or _quotes_a_departure(row, level, effect):
            row["name"] = fresh_name(row)
    for id, name in (log.names(level) | dict.fromkeys(named, change.name)).items():
        if id in rows:
            rows[id]["name"] = name
    parents = {each.cluster: each.story for each in effect.after}
    for id, row in rows.items():
        if row["name"] == NO_NAME:
            row["name"] = fresh_name(row)
        row["size"] = row.get("size", 0)
        if level == EVENTS and id in parents:
            row["parent"] = parents[id]
        if id in effect.ended(level):  # or a later group that resembles it would take its id
            row["traits"] = []
    schema = _SCHEMAS[level].append(GROUPS.field("traits"))
    table = pa.Table.from_pylist(list(rows.values()), schema)
    return Revision(table, np.array([*changed], np.int64), Moves.of(before, after))


def _quotes_a_departure(row: Row, level: Level, effect: _Effect) -> bool:
    id, pairs = row[level.key], zip(effect.before, effect.after, strict=True)
    titles = [old.title for old, new in pairs if old.group(level) == id != new.group(level)]
    departures = pa.table({"cluster": [id] * len(titles), "headline": titles})
    return bool(withdrawn_names(np.array([id]), pa.chunked_array([[row["name"]]]), departures)[0])
