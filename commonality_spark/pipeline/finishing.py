"""What follows a run's last stretch: the tables of groups, their lineage, and the report."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import Span, date_of
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.frames import write_tables
from commonality_spark.ingest.archive import REJECT_SCHEMA, Archive
from commonality_spark.lineage.changes import changes_of
from commonality_spark.lineage.records import Moves, lineage_table, next_register
from commonality_spark.lineage.schemas import GROUPS
from commonality_spark.model import schemas
from commonality_spark.model.part_files import table_of
from commonality_spark.model.saved import top_files
from commonality_spark.pipeline.draft import Draft, ScratchFolder
from commonality_spark.pipeline.facts import COUNTED, input_facts, job_facts, placement_facts
from commonality_spark.pipeline.group_rows import Choice, rows_by_id, write_in_files
from commonality_spark.pipeline.group_tables import write_group_tables
from commonality_spark.pipeline.remnants import amend_remnants
from commonality_spark.pipeline.settled import all_assignments, carry_settled
from commonality_spark.report.page import write_report
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import ONLY_PART
from commonality_spark.store.levels import EVENTS, STORIES, Level


def finish_run(engine: Engine, archive: Archive, draft: Draft, as_of: date | None = None) -> None:
    """`as_of` is the run's date, in a store."""
    folder, settings = draft.folder, draft.settings
    is_kept = not isinstance(folder, ScratchFolder)
    with engine.stage("tables"):
        amend_remnants(draft)
        counts, reasons = placement_facts(all_assignments(draft, COUNTED))
        groups = write_group_tables(draft)
        carry_settled(draft, groups[EVENTS]["cluster"].to_numpy())
        write_model(draft, groups)
        folder.manifest |= input_facts(archive) | {"reasons": reasons}
        folder.manifest["counts"] |= counts | {level.table: len(groups[level]) for level in groups}
        folder.manifest["method"] = "train" if draft.labels else settings.method
        folder.manifest["stretches"] = [_stretch_facts(archive, own) for own in draft.reworked]
        if as_of:
            write_lineage(draft, groups, as_of, archive.accepted)
        if is_kept:
            write_rejects(archive, folder)
    if is_kept:
        with engine.stage("report"):
            write_report(folder)
    folder.manifest |= job_facts(engine, settings, draft.analyser)


def write_rejects(archive: Archive, folder: Folder) -> None:
    if archive.rejected:
        write_tables(archive.rejects, folder.path("rejects"), REJECT_SCHEMA)
    else:  # saves a Spark job
        folder.write_table(f"rejects/{ONLY_PART}", REJECT_SCHEMA.empty_table())


def _stretch_facts(archive: Archive, own: Span) -> dict[str, Any]:
    days = np.array(list(archive.articles_by_day), np.int64)
    days = days[own.holds(days)].tolist()
    dates = [str(date_of(day)) for day in days if day != NO_DAY]
    articles = sum(archive.articles_by_day[day] for day in days)
    return {
        "first_date": min(dates, default=None),
        "last_date": max(dates, default=None),
        "articles": articles,
    }


def write_model(draft: Draft, groups: dict[Level, pa.Table]) -> None:
    events, stories = groups[EVENTS], groups[STORIES]
    labels = pa.nulls(len(events))
    if draft.labels:
        labels = pa.array(map(draft.labels.get, events["cluster"].to_pylist()), pa.string())
    files = top_files(
        draft.by_day,
        table_of([events["cluster"], events["name"], events["parent"], labels], schemas.CLUSTERS),
        table_of([stories["story"], stories["name"]], schemas.STORIES),
    )
    for name, data in files.items():
        draft.folder.write_bytes(f"{schemas.MODEL}/{name}", data)


def write_lineage(draft: Draft, groups: dict[Level, pa.Table], as_of: date, articles: int) -> None:
    folder, previous = draft.folder, draft.previous
    moves = {level: Moves.summed(draft.moves[level]) for level in groups}
    lineages = {}
    for level, table in groups.items():
        live, earlier = _renamed(table, level.key, "cluster"), previous.registers[level]
        lineages[level] = lineage = lineage_table(earlier, live, moves[level], as_of)
        _write_history(draft, level, next_register(earlier, live, lineage).groups)
        if level == EVENTS:
            stories = pc.coalesce(
                rows_by_id(table, "cluster", lineage["cluster"])["parent"],
                rows_by_id(previous.parents(), "cluster", lineage["previous"])["parent"],
            )
            lineage = lineage.append_column("story", stories)
        # Named for the run, so that the files of all runs can be gathered in one folder.
        name = f"{level.lineage}/part-{previous.number + 1:05d}.parquet"
        folder.write_table(name, _renamed(lineage, "cluster", level.key))
    growth = articles - (previous.run.manifest["counts"]["accepted"] if previous.run else 0)
    folder.manifest["changes"] = changes_of(
        lineages[EVENTS], lineages[STORIES], moves[EVENTS], growth
    )
    folder.manifest["highest_id"] = draft.highest_id


def _write_history(draft: Draft, level: Level, register: pa.Table) -> None:
    def revised(columns: list[str]) -> Iterator[pa.Table]:
        for table in draft.revised_rows(level, [level.key, *columns[1:]]):
            yield table.rename_columns(columns)

    ids = register["cluster"].to_numpy()
    choice = Choice.of(
        lambda columns: draft.previous.history(level, columns), revised, "cluster", ids
    )
    tables = (
        rows_by_id(register, "cluster", table["cluster"]).append_column("traits", table["traits"])
        for table in choice.tables(["cluster", "traits"])
    )
    schema = _renamed(GROUPS.empty_table(), "cluster", level.key).schema
    renamed = (table.rename_columns(schema.names) for table in tables)
    write_in_files(draft.folder, level.history, renamed, schema, [(level.key, "ascending")])


def _renamed(table: pa.Table, old: str, new: str) -> pa.Table:
    return table.rename_columns([new if name == old else name for name in table.column_names])
