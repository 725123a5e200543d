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
from commonality_spark.ingest import balance, sources, verdict
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.chunk import Chunk, Summary
from commonality_spark.ingest.findings import Findings
from commonality_spark.ingest.ledger import Ledger, check_ids, ledger_of
from commonality_spark.ingest.listing import Listing, list_inputs
from commonality_spark.ingest.parsing import parse
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import InputSettings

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
    parsed = [source.flat_map(parse, settings, window) for source in pieces if len(source)]
    chunks = frames.union(
        parsed or [engine.distribute([[]]).flat_map(parse, settings, None)]
    ).keep()
    summaries = chunks.map(_summary).collect()

    findings = Findings()
    for summary in summaries:
        findings.add(summary.findings)
    verdict.check_readable(findings, listing, settings)
    ledger = ledger_of(summaries)
    columns = verdict.columns_used(findings)
    if len(ledger.rows):
        verdict.check_named_columns(findings, settings)
        check_ids(ledger, columns.get("id", "id"), settings)

    days = ledger.rows["date"].fill_null(NO_DAY).to_numpy()[ledger.by_number]
    rejects = verdict.reject_table(findings, ledger)
    undated = int((days == NO_DAY).sum()) if window else 0
    return Archive(
        articles=_numbered_blocks(engine, chunks, summaries, ledger),
        ids=ledger.rows["id"].take(ledger.by_number).combine_chunks(),
        days=days,
        rejects=engine.distribute([rejects]),
        rejected=len(rejects),
        columns=columns,
        notes=tuple(verdict.notes(findings, listing, undated)),
        outside=findings.counts["before"] + findings.counts["after"],
    )


@dataclass(frozen=True)
class _Fate:
    """What becomes of a chunk's rows."""

    numbers: np.ndarray  # -1 for a dropped row
    ids: pa.Array | None  # where they differ from the chunk's
    targets: np.ndarray | None  # the block of each kept row, if they move


def _numbered_blocks(
    engine: Engine, chunks: Blocks[Chunk], summaries: list[Summary], ledger: Ledger
) -> Blocks[pa.Table]:
    numbers = ledger.numbers()
    kept = numbers >= 0
    sizes = ledger.column("size").astype(np.int64) * kept
    spans = np.split(np.arange(len(kept)), np.cumsum([len(part.ledger) for part in summaries])[:-1])
    chunk_sizes = [int(sizes[span].sum()) for span in spans]
    in_place = len(summaries) == len(chunks) and balance.is_balanced(chunk_sizes, engine.cores)

    targets = np.zeros(len(kept), np.int32)
    if not in_place and kept.any():
        targets[kept] = balance.even_targets(sizes[kept], engine.cores)
    fates = engine.share(
        {
            summary.key: _Fate(
                numbers[span],
                ledger.rows["id"].take(span).combine_chunks() if ledger.renamed else None,
                None if in_place else targets[span][kept[span]],
            )
            for summary, span in zip(summaries, spans, strict=True)
        }
    )
    if in_place:
        return chunks.map(_numbered, fates)  # next to free, so the text is not cached again
    return chunks.exchange(_split, int(targets.max(initial=0)) + 1, fates).map(_joined).keep()


def _summary(chunk: Chunk) -> Summary:
    return chunk.summary


def _numbered(chunk: Chunk, fates: dict[int, _Fate]) -> pa.Table:
    if (fate := fates.get(chunk.summary.key)) is None:
        raise InputError("The input changed during the run. Run again once it is at rest.")
    articles = chunk.articles if fate.ids is None else chunk.articles.set_column(0, "id", fate.ids)
    articles = articles.add_column(0, "number", pa.array(fate.numbers))
    kept = fate.numbers >= 0
    return articles if kept.all() else articles.filter(kept)


def _split(chunk: Chunk, count: int, fates: dict[int, _Fate]) -> list[pa.Table | None]:
    articles = _numbered(chunk, fates)
    targets = fates[chunk.summary.key].targets
    assert targets is not None
    present = set(np.unique(targets).tolist()) or {0}  # so that no articles still have a schema
    return [
        articles.filter(targets == block) if block in present else None for block in range(count)
    ]


def _joined(pieces: list[pa.Table | None]) -> pa.Table:
    return pa.concat_tables(piece for piece in pieces if piece is not None).combine_chunks()
