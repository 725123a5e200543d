"""Taking a correction back, in a store that may have moved on since."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.corrections.actions import Change, Editor, Pin
from commonality_spark.corrections.log import (
    LEVEL_OF,
    MERGE,
    SPLIT,
    UNDO,
    WAS_MOVED,
    Correction,
    Log,
)
from commonality_spark.corrections.lookup import among, articles_where, members
from commonality_spark.errors import InputError
from commonality_spark.lineage.articles import NOT_BEFORE, Succession
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.store.layout import HASHES
from commonality_spark.store.levels import EVENTS
from commonality_spark.store.reading import Run


def reversal(editor: Editor, number: int) -> Change:
    """What was split off goes back whole. Other arrivals since stay where they are."""
    run, correction = editor.run, _in_force(editor.log, number)
    level, moved = LEVEL_OF[correction.level], _moved_by(editor.log, number)
    _refuse_if_built_on(editor.log, correction, moved)
    rows = _by_present_id(run, moved)
    articles = articles_where(run, among(id=rows))
    events = {each.cluster for each in articles} | {row["from_cluster"] for row in rows.values()}
    near = members(run, EVENTS, events)
    story_of = {each.cluster: each.story for each in near}
    pins = {}
    for each in articles:
        row = rows[each.id]
        if row["from_cluster"] == row["cluster"]:  # only its story was changed
            pins[each.id] = Pin(each, each.cluster, row["from_story"], None)
        else:
            story = story_of.get(row["from_cluster"], row["from_story"])
            pins[each.id] = Pin(each, row["from_cluster"], story, None)
    if correction.action == SPLIT and correction.target:
        source = correction.sources[0]
        for each in members(run, level, [correction.target]):
            back = Pin(each, source, story_of.get(source, each.story), None)
            pins[each.id] = back if level == EVENTS else Pin(each, each.cluster, source, None)
    story_of |= {pin.cluster: pin.story for pin in pins.values()}
    for each in (*near, *(pin.article for pin in pins.values())):  # an event has one story
        event = pins[each.id].cluster if each.id in pins else each.cluster
        if event != NO_GROUP and (each.id in pins or each.story != story_of[event]):
            pins[each.id] = Pin(each, event, story_of[event], None)
    name = correction.previous_name if correction.name else None
    return Change(UNDO, level, correction.target, name, pins)


def _in_force(log: Log, number: int) -> Correction:
    if not 1 <= number <= len(log.corrections):
        raise InputError(
            f"There is no correction {number}. `commonality edit STORE list` gives their numbers."
        )
    correction = log.corrections[number - 1]
    if correction.undone_in:
        raise InputError(
            f"Correction {number} was undone in run {correction.undone_in}. "
            "To have it back, make it again."
        )
    return correction


def _moved_by(log: Log, number: int) -> pa.Table:
    return log.pins.filter((pc.field("correction") == number) & WAS_MOVED)


def _refuse_if_built_on(log: Log, correction: Correction, moved: pa.Table) -> None:
    again = log.pins.filter(WAS_MOVED & pc.field("id").isin(moved["id"].combine_chunks()))
    overlapping = set(again["correction"].to_pylist())
    blocking = []
    for later in log.in_force:
        same_level = later.level == correction.level
        renames = later.name and correction.name and later.target == correction.target
        uses = correction.action == SPLIT and correction.target in (later.target, *later.sources)
        removes = later.action == MERGE and set(later.sources) & set(correction.sources)
        depends = later.number in overlapping or (same_level and (renames or uses or removes))
        if later.number > correction.number and depends:
            blocking.append(str(later.number))
    if blocking:
        raise InputError(
            f"Correction {blocking[-1]} builds on correction {correction.number}. "
            f"First undo {', then '.join(reversed(blocking))}."
        )


def _by_present_id(run: Run, pins: pa.Table) -> dict[str, dict[str, Any]]:
    """An article may have had its id changed, or have left the store."""
    wanted = {name: pins[name].drop_null().to_pylist() for name in ("id", "text", "title")}
    present, rows = run.rows(HASHES, None, among(**wanted)), pins.to_pylist()
    earlier = Succession.between(pins, present).earlier.tolist()
    pairs = zip(present["id"].to_pylist(), earlier, strict=True)
    return {id: rows[row] for id, row in pairs if row != NOT_BEFORE}
