"""Reading an archive: one job parses and caches the text, and the driver numbers the articles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine import frames
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.errors import InputError
from commonality_spark.ingest import balance, sources, validation
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.chunk import Chunk, Summary, spans_of
from commonality_spark.ingest.file_names import parse_name
from commonality_spark.ingest.findings import Findings
from commonality_spark.ingest.formats.compilations import refuse_many_lines
from commonality_spark.ingest.id_deduplication import (
    RowKeys,
    check_ids,
    deduplicate,
    id_notes,
    ids_newer_outside,
    separate_articles,
)
from commonality_spark.ingest.listing import Listing, list_inputs, printable
from commonality_spark.ingest.parsing import parse
from commonality_spark.ingest.versions import newest_versions
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import InputSettings
from commonality_spark.text.display import plain

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def read_archive(
    engine: Engine,
    inputs: Sequence[str],
    settings: InputSettings,
    window: Window | None = None,
    allow_empty: bool = False,
) -> Archive:
    """From files, folders, globs and `table:` names."""
    with engine.stage("read"):
        listing = list_inputs(engine, inputs, settings, window)
        pieces = sources.listed_pieces(engine, listing, settings, window)
        archive = _read(engine, pieces, settings, listing, window)
    return archive if allow_empty else _not_empty(archive, ", ".join(inputs[:3]))


def refuse_list_in_one_text(archive: Archive, inputs: Sequence[str]) -> None:
    """For clustering, to which one long text file is surely many articles."""
    if len(archive.ids) == 1 and parse_name(inputs[0]).format == "text":
        (text,) = pa.concat_tables(archive.articles.collect())["text"].to_pylist()
        refuse_many_lines(inputs[0], text or "")


def read_frame(engine: Engine, frame: "DataFrame", settings: InputSettings) -> Archive:
    with engine.stage("read"):
        pieces = sources.frame_pieces(engine, frame, settings, "The DataFrame")
        return _not_empty(_read(engine, [pieces], settings, Listing()), "the DataFrame")


def read_table(engine: Engine, table: pa.Table, settings: InputSettings) -> Archive:
    with engine.stage("read"):
        pieces = sources.table_pieces(engine, table)
        return _not_empty(_read(engine, [pieces], settings, Listing()), "the table")


def _not_empty(archive: Archive, place: str) -> Archive:
    if not len(archive.ids):
        rejected = [f"Rows rejected: {archive.rejected:,}."] if archive.rejected else []
        raise InputError(
            " ".join([f"There are no articles in {place}.", *rejected, *archive.notes])
        )
    return archive


def _read(
    engine: Engine,
    pieces: list[Blocks],
    settings: InputSettings,
    listing: Listing,
    window: Window | None = None,
) -> Archive:
    chunks, summaries = _parsed(engine, pieces, settings, window, frozenset())
    if contested := ids_newer_outside(summaries):
        # Rare enough to read twice for, rather than hold the text of all that the window drops.
        chunks.release()
        chunks, summaries = _parsed(engine, pieces, settings, window, contested)

    findings = Findings()
    for summary in summaries:
        findings.add(summary.findings)
    foreign = validation.files_without_articles(findings, settings)
    validation.check_readable(findings, foreign, listing, settings)
    by_given_id = deduplicate(summaries, foreign)
    columns = validation.columns_used(findings)
    if len(by_given_id.order):
        validation.check_named_columns(findings, settings)
        check_ids(by_given_id, columns.get("id", "id"), settings)
    keys = separate_articles(by_given_id, newest_versions(engine, chunks, summaries, by_given_id))

    days = keys.rows["date"].fill_null(NO_DAY).to_numpy()[keys.by_number]
    rejects = validation.reject_table(findings, foreign, keys)
    undated = int((days == NO_DAY).sum()) if window else 0
    notes = [*validation.notes(findings, foreign, listing, undated), *id_notes(by_given_id, keys)]
    return Archive(
        articles=_numbered_blocks(engine, chunks, summaries, keys),
        ids=keys.rows["id"].take(keys.by_number).combine_chunks(),
        days=days,
        accepted=len(days),
        articles_by_day=_by_day(days, np.ones(len(days))),
        bytes_by_day=_by_day(days, keys.column("size")[keys.by_number]),
        rejects=engine.distribute([rejects]),
        rejected=len(rejects),
        columns={role: plain(printable(names)) for role, names in columns.items()},
        notes=tuple(plain(printable(note)) for note in notes),
        outside=findings.counts["before"] + findings.counts["after"],
    )


def _by_day(days: np.ndarray, values: np.ndarray) -> dict[int, int]:
    distinct, day = np.unique(days, return_inverse=True)
    return dict(zip(distinct.tolist(), map(int, np.bincount(day, values)), strict=True))


def _parsed(
    engine: Engine,
    pieces: list[Blocks],
    settings: InputSettings,
    window: Window | None,
    contested: frozenset[str],
) -> tuple[Blocks[Chunk], list[Summary]]:
    ids = engine.share(contested) if contested else contested
    sources = [source for source in pieces if len(source)] or [engine.distribute([[]])]
    chunks = frames.union([source.flat_map(parse, settings, window, ids) for source in sources])
    return chunks.keep(), chunks.map(_summary).collect()


@dataclass(frozen=True)
class _ChunkNumbering:
    """What becomes of a chunk's rows."""

    numbers: np.ndarray  # -1 for a dropped row
    ids: pa.Array | None  # where they differ from the chunk's
    targets: np.ndarray | None  # the block of each kept row, if they move


def _numbered_blocks(
    engine: Engine, chunks: Blocks[Chunk], summaries: list[Summary], keys: RowKeys
) -> Blocks[pa.Table]:
    numbers = keys.numbers()
    kept = numbers >= 0
    sizes = keys.column("size").astype(np.int64) * kept
    spans = spans_of(summaries)
    chunk_sizes = [int(sizes[span].sum()) for span in spans]
    in_place = len(summaries) == len(chunks) and balance.is_balanced(chunk_sizes, engine.cores)

    targets = np.zeros(len(kept), np.int32)
    if not in_place and kept.any():
        targets[kept] = balance.even_targets(sizes[kept], engine.cores)
    numberings = engine.share(
        {
            summary.key: _ChunkNumbering(
                numbers[span],
                keys.rows["id"].take(np.r_[span]).combine_chunks() if keys.renamed else None,
                None if in_place else targets[span][kept[span]],
            )
            for summary, span in zip(summaries, spans, strict=True)
        }
    )
    if in_place:
        return chunks.map(_numbered, numberings)  # next to free, so the text is not cached again
    return chunks.exchange(_split, int(targets.max(initial=0)) + 1, numberings).map(_joined).keep()


def _summary(chunk: Chunk) -> Summary:
    return chunk.summary


def _numbered(chunk: Chunk, numberings: dict[int, _ChunkNumbering]) -> pa.Table:
    numbering = chunk.look_up(numberings)
    articles = (
        chunk.articles
        if numbering.ids is None
        else chunk.articles.set_column(0, "id", numbering.ids)
    )
    articles = articles.add_column(0, "number", pa.array(numbering.numbers))
    kept = numbering.numbers >= 0
    return articles if kept.all() else articles.filter(kept)


def _split(
    chunk: Chunk, count: int, numberings: dict[int, _ChunkNumbering]
) -> list[pa.Table | None]:
    articles = _numbered(chunk, numberings)
    targets = numberings[chunk.summary.key].targets
    assert targets is not None
    present = set(np.unique(targets).tolist()) or {0}  # so that no articles still have a schema
    return [
        articles.filter(targets == block) if block in present else None for block in range(count)
    ]


def _joined(pieces: list[pa.Table | None]) -> pa.Table:
    return pa.concat_tables(piece for piece in pieces if piece is not None).combine_chunks()
