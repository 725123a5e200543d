"""On the driver: the rejects, whether the input is fit to go on with, and what to tell of it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest import columns
from commonality_spark.ingest.archive import REJECT_SCHEMA
from commonality_spark.ingest.findings import Findings, Place, Rejection
from commonality_spark.ingest.formats.piece import UNREADABLE
from commonality_spark.ingest.id_deduplication import RowKeys
from commonality_spark.ingest.listing import ONE_ARTICLE_FORMATS, Listing, printable
from commonality_spark.settings.input import AUTO, NO_COLUMN, InputSettings
from commonality_spark.text.display import counted


def check_readable(findings: Findings, listing: Listing, settings: InputSettings) -> None:
    _check_text(findings, settings)
    unreadable = [found for found in findings.rejections if found.reason == UNREADABLE]
    if not unreadable:
        return
    by_file = Counter(found.place[0] for found in unreadable)
    single = {file.uri for file in listing.files if file.format in ONE_ARTICLE_FORMATS}
    for found in unreadable:
        uri = found.place[0]
        if by_file[uri] == findings.read[uri] and uri not in single:
            raise InputError(
                f"No row of {uri} can be read. {_example(found, findings)} Repair the file or"
                " leave it out."
            )
    read = findings.read.total()
    if len(unreadable) > settings.max_unreadable * read:
        raise InputError(
            f"{len(unreadable):,} of {read:,} rows cannot be read, which is over"
            f" {settings.max_unreadable:.0%}. {_example(unreadable[0], findings)} Repair them, or"
            " raise --max-unreadable to go on without them."
        )


def _example(found: Rejection, findings: Findings) -> str:
    row = _rows_before(findings)[found.place] + found.row
    return f"{found.place[0]}, row {row}: {found.detail}."


def _check_text(findings: Findings, settings: InputSettings) -> None:
    for uri, lengths in findings.textless.items():
        left_out_nulls = lengths.keys() <= findings.names_beside_text
        if uri not in findings.files_with_text and not left_out_nulls:
            raise columns.missing_text(
                uri, lengths, settings, max(lengths, key=lengths.__getitem__)
            )


def check_named_columns(findings: Findings, settings: InputSettings) -> None:
    found = {role for role, _ in findings.columns}
    for role in columns.ROLES:
        name = columns.chosen_column(role, settings)
        if name not in (AUTO, NO_COLUMN) and role not in found:
            raise columns.missing_column("The input", name, findings.names, f"{role}-column")
    for name in columns.kept_columns(settings):
        if columns.kept_role(name) not in found:
            raise columns.missing_column("The input", name, findings.names, "keep-columns")


def columns_used(findings: Findings) -> dict[str, str]:
    names = {
        role: sorted(name for its, name in findings.columns if its == role)
        for role in columns.ROLES
    }
    return {role: ", ".join(found) for role, found in names.items() if found}


def reject_table(findings: Findings, keys: RowKeys) -> pa.Table:
    before = _rows_before(findings)
    unread = [
        {**vars(found), "file": printable(found.place[0]), "row": before[found.place] + found.row}
        for found in findings.rejections
    ]
    files = pa.array([printable(uri) for uri, _ in keys.places], pa.string())
    place = keys.column("place")
    row = np.array([before[at] for at in keys.places], np.int64)[place] + keys.column("row")
    same = keys.same_as_newest("content_hash") & keys.same_as_newest("other_hash")
    repeated, newest = same[keys.dropped], keys.newest[keys.dropped]
    kept_row = pa.array(row[newest]).cast(pa.string())
    kept_file = files.take(place[newest])
    dropped = [
        files.take(place[keys.dropped]),
        row[keys.dropped],
        keys.rows["id"].take(keys.dropped),
        pa.array(["superseded", "repeated"]).take(repeated.astype(np.int8)),
        pc.binary_join_element_wise("kept instead: ", kept_file, ", row ", kept_row, ""),
        pa.nulls(len(repeated), pa.string()),
    ]
    tables = [pa.Table.from_pylist(unread, REJECT_SCHEMA), pa.table(dropped, schema=REJECT_SCHEMA)]
    return pa.concat_tables(tables).sort_by([("file", "ascending"), ("row", "ascending")])


def _rows_before(findings: Findings) -> dict[Place, int]:
    """The rows of its file that come before each piece."""
    before, so_far = {}, Counter[str]()
    for place in sorted(findings.rows):
        before[place] = so_far[place[0]]
        so_far[place[0]] += findings.rows[place]
    return before


def notes(findings: Findings, listing: Listing, undated_in_window: int) -> Iterator[str]:
    for why, uris in listing.skipped.items():
        shown = ", ".join(list(uris)[:3]) + (", ..." if len(uris) > 3 else "")
        yield f"Skipped {counted(len(uris), 'path')} {why}: {shown}"
    yield from sorted(findings.doubts)
    if count := findings.counts["bad_date"]:
        yield (
            f"Kept {counted(count, 'row')} with an unreadable date, such as"
            f' "{min(findings.bad_dates)}".'
        )
    if count := findings.counts["bad_id"]:
        yield f'Made an id for {counted(count, "row")} with one such as "{min(findings.bad_ids)}".'
    for side in ("before", "after"):
        if count := findings.counts[side]:
            yield f"Left out {counted(count, 'row')} dated {side} the window."
    if undated_in_window:
        yield f"Kept {counted(undated_in_window, 'undated article')}, whatever the window."
