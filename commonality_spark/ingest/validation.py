"""On the driver: the rejects, whether the input is fit to go on with, and what to tell of it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest import columns
from commonality_spark.ingest.archive import REJECT_SCHEMA
from commonality_spark.ingest.column_names import ROLES
from commonality_spark.ingest.file_names import ONE_ARTICLE_FORMATS
from commonality_spark.ingest.findings import Findings, Place, Rejection
from commonality_spark.ingest.formats.piece import UNREADABLE
from commonality_spark.ingest.id_deduplication import RowKeys
from commonality_spark.ingest.listing import Listing, printable
from commonality_spark.ingest.missing_columns import missing_column, missing_text, text_problem
from commonality_spark.settings.input import AUTO, NO_COLUMN, InputSettings
from commonality_spark.text.display import counted


def files_without_articles(findings: Findings, settings: InputSettings) -> dict[str, str]:
    """Why not, for each file whose rows are to be rejected as one."""
    problems = {
        uri: _column_problem(uri, lengths, bool(findings.files_with_body), settings)
        for uri, lengths in findings.bodiless.items()
        if uri not in findings.files_with_body and not lengths.keys() <= findings.names_beside_body
    }
    return {uri: problem for uri, problem in problems.items() if problem}


def _column_problem(
    uri: str, lengths: Counter[str], beside_bodies: bool, settings: InputSettings
) -> str | None:
    if (problem := text_problem(uri, lengths, settings)) or not beside_bodies:
        return problem
    # Beside full articles, a title or a description alone is a list of sources or of labels.
    found = columns.columns_of(tuple(lengths), settings)
    if found.candidates("title") and found.candidates("text", "date", "url"):
        return None
    return str(missing_text(uri, lengths, settings, found.candidates("text", "title")[0]))


def check_readable(
    findings: Findings, foreign: dict[str, str], listing: Listing, settings: InputSettings
) -> None:
    """Bad rows count as a share of the rows; bad files, whose rows are unknown, of the bytes."""
    unreadable = [found for found in findings.rejections if found.reason == UNREADABLE]
    bad_files = _without_readable_row(unreadable, findings, listing) | findings.damaged | foreign
    sizes = {file.uri: file.size for file in listing.files}
    for table in bad_files.keys() - sizes.keys():
        raise InputError(bad_files[table])
    rows = [found for found in unreadable if found.place[0] not in bad_files]
    read = sum(count for uri, count in findings.read.items() if uri not in bad_files)
    _check_date_order(rows, findings, settings.max_unreadable * read)

    by_bytes = sum(map(sizes.__getitem__, bad_files)) / max(1, sum(sizes.values()))
    by_rows = (1 - by_bytes) * len(rows) / max(1, read)
    lost = len(unreadable) + sum(findings.read[uri] for uri in foreign)
    has_rest = read > 0 or findings.read.total() > lost
    if by_bytes + by_rows <= settings.max_unreadable and (has_rest or not bad_files):
        return
    if by_rows > by_bytes:
        raise InputError(
            f"{len(rows):,} of {read:,} rows cannot be read, which is over"
            f" {settings.max_unreadable:.0%}. {_example(rows[0], _rows_before(findings))}"
            " Repair them, or raise --max-unreadable to go on without them."
        )
    problem = bad_files[max(bad_files, key=sizes.__getitem__)]
    if has_rest:
        problem += (
            f" Such files are {by_bytes:.0%} of the input's bytes; raise --max-unreadable to go on"
            " with what can be read."
        )
    raise InputError(problem)


def _without_readable_row(
    unreadable: list[Rejection], findings: Findings, listing: Listing
) -> dict[str, str]:
    counts = Counter(found.place[0] for found in unreadable)
    single = {file.uri for file in listing.files if file.format in ONE_ARTICLE_FORMATS}
    firsts = {found.place[0]: found for found in reversed(unreadable)}
    before = _rows_before(findings)
    return {
        uri: f"No row of {uri} can be read. {_example(first, before)} Repair it or leave it out."
        for uri, first in firsts.items()
        if counts[uri] == findings.read[uri] and uri not in single
    }


def _check_date_order(rows: list[Rejection], findings: Findings, allowed: float) -> None:
    """One odd date is a bad row. But where many are spelt so, it is the setting that is missing."""
    ambiguous = next((found for found in rows if found.ambiguous_date), None)
    if ambiguous and findings.counts["local_date"] > allowed:
        raise InputError(_example(ambiguous, _rows_before(findings)))


def _example(found: Rejection, before: dict[Place, int]) -> str:
    return f"{found.place[0]}, row {before[found.place] + found.row}: {found.detail}."


def check_named_columns(findings: Findings, settings: InputSettings) -> None:
    found = {role for role, _ in findings.columns}
    for role in ROLES:
        name = columns.chosen_column(role, settings)
        if name not in (AUTO, NO_COLUMN) and role not in found:
            raise missing_column("The input", name, findings.names, f"{role}-column")
    for name in columns.kept_columns(settings):
        if columns.kept_role(name) not in found:
            raise missing_column("The input", name, findings.names, "keep-columns")


def columns_used(findings: Findings) -> dict[str, str]:
    names = {role: sorted(name for its, name in findings.columns if its == role) for role in ROLES}
    return {role: ", ".join(found) for role, found in names.items() if found}


def reject_table(findings: Findings, foreign: dict[str, str], keys: RowKeys) -> pa.Table:
    before = _rows_before(findings)
    unread = [
        {**vars(found), "file": printable(found.place[0]), "row": before[found.place] + found.row}
        for found in findings.rejections
        if found.place[0] not in foreign
    ]
    unread += [
        {"file": printable(uri), "reason": UNREADABLE, "detail": printable(problem)}
        for uri, problem in (findings.damaged | foreign).items()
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


def notes(
    findings: Findings, foreign: dict[str, str], listing: Listing, undated_in_window: int
) -> Iterator[str]:
    skipped = {why: [*uris] for why, uris in listing.skipped.items()}
    for why, uri in sorted(findings.skipped):
        skipped.setdefault(why, []).append(printable(uri))
    for why, uris in skipped.items():
        shown = ", ".join(uris[:3]) + (", ..." if len(uris) > 3 else "")
        yield f"Skipped {counted(len(uris), 'path')} {why}: {shown}"
    if bad_files := findings.damaged | foreign:
        problem = printable(bad_files[min(bad_files)])
        yield f"Rejected all or the rest of {counted(len(bad_files), 'file')}. {problem}"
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
