"""Reading an archive: one job parses and caches the text, and a second finds the repeated ids."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine import frames
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files_spark import read_failures_explained
from commonality_spark.errors import InputError
from commonality_spark.ingest import article_blocks, id_ranges, sources, validation
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.article_blocks import ArticleBlock
from commonality_spark.ingest.chunk import Chunk, Summary
from commonality_spark.ingest.file_names import parse_name
from commonality_spark.ingest.findings import Findings
from commonality_spark.ingest.formats.compilations import refuse_many_lines
from commonality_spark.ingest.id_counts import (
    RangeCounts,
    check_ids,
    count_range,
    id_notes,
    total_of,
)
from commonality_spark.ingest.id_deduplication import RowKeys
from commonality_spark.ingest.listing import Listing, list_inputs, printable
from commonality_spark.ingest.parsing import parse
from commonality_spark.ingest.rejects import FileIndex, reject_blocks
from commonality_spark.ingest.versions import separate_unrelated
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
    if archive.accepted == 1 and parse_name(inputs[0]).format == "text":
        (text,) = pa.concat_tables(archive.articles.collect())["text"].to_pylist()
        refuse_many_lines(inputs[0], text or "")


def read_frame(
    engine: Engine, frame: "DataFrame", settings: InputSettings, window: Window | None = None
) -> Archive:
    with engine.stage("read"):
        pieces = sources.frame_pieces(engine, frame, settings, "The DataFrame")
        archive = _read(engine, [pieces], settings, Listing(), window)
    return archive if window else _not_empty(archive, "the DataFrame")


def read_table(
    engine: Engine, table: pa.Table, settings: InputSettings, window: Window | None = None
) -> Archive:
    with engine.stage("read"):
        pieces = sources.table_pieces(engine, table)
        archive = _read(engine, [pieces], settings, Listing(), window)
    return archive if window else _not_empty(archive, "the table")


def _not_empty(archive: Archive, place: str) -> Archive:
    if not archive.accepted:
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
    if contested := id_ranges.ids_newer_outside(chunks, summaries):
        # Rare enough to read twice for, rather than hold the text of all that the window drops.
        chunks.release()
        chunks, summaries = _parsed(engine, pieces, settings, window, contested)

    findings = Findings()
    for summary in summaries:
        findings.add(summary.findings)
    foreign = validation.files_without_articles(findings, settings)
    validation.check_readable(findings, foreign, listing, settings)
    files = FileIndex.of(findings, findings.damaged | foreign)
    numbers = {uri: number for number, uri in enumerate(files.uris) if uri not in foreign}
    places = article_blocks.chunk_places(summaries, numbers, findings.rows_before())
    sizes = [
        sum(size for uri, size in summary.bytes_by_file.items() if uri not in foreign)
        for summary in summaries
    ]
    if any(sizes):
        validation.check_named_columns(findings, settings)
    largest_row = max(summary.largest_row for summary in summaries)
    blocks = chunks.map(article_blocks.block_of, engine.share(places))
    blocks = article_blocks.evened(engine, blocks, sizes, largest_row)

    columns = validation.columns_used(findings)
    ranges, counts = _unique_ids(engine, blocks, summaries, columns.get("id", "id"), settings)
    if counts.renamed or counts.accepted < counts.rows:
        sizes = [counts.bytes_by_block[block] for block in range(len(blocks))]
        blocks = article_blocks.only_kept(blocks, ranges.map(RowKeys.kept_rows))
        blocks = article_blocks.evened(engine, blocks, sizes, largest_row)

    unread = sum(count for uri, count in findings.rejected.items() if uri not in foreign)
    rejected = unread + len(files.problems) + counts.dropped
    undated = counts.articles_by_day[NO_DAY] if window else 0
    notes = [*validation.notes(findings, foreign, listing, undated), *id_notes(counts)]
    return Archive(
        articles=blocks.map(getattr, "articles"),
        accepted=counts.accepted,
        articles_by_day=dict(sorted(counts.articles_by_day.items())),
        bytes_by_day=dict(sorted(counts.bytes_by_day.items())),
        rejects=reject_blocks(engine, chunks, places, ranges, files, rejected),
        rejected=rejected,
        columns={role: plain(printable(names)) for role, names in columns.items()},
        notes=tuple(plain(printable(note)) for note in notes),
        outside=findings.counts["before"] + findings.counts["after"],
    )


def _unique_ids(
    engine: Engine,
    blocks: Blocks[ArticleBlock],
    summaries: list[Summary],
    column: str,
    settings: InputSettings,
) -> tuple[Blocks[RowKeys], RangeCounts]:
    starts = id_ranges.range_starts(summaries)
    ranges = id_ranges.by_id(blocks, starts).keep()
    by_range = ranges.map(count_range).collect()
    counts = total_of(by_range)
    check_ids(counts, column, settings)
    if counts.doubtful_bytes:
        range_rows = [each.rows for each in by_range]
        ranges = separate_unrelated(engine, blocks, ranges, range_rows, counts.doubtful_bytes)
        ranges = id_ranges.regrouped(ranges, starts).keep()
        counts = total_of(ranges.map(count_range).collect())
    return ranges, counts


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
    with read_failures_explained():
        return chunks.keep(), chunks.map(_summary).collect()


def _summary(chunk: Chunk) -> Summary:
    return chunk.summary
