"""On the driver: whether the input is fit to go on with, and what to tell of it."""

from collections import Counter
from collections.abc import Iterator

from commonality_spark.errors import InputError
from commonality_spark.ingest import columns
from commonality_spark.ingest.column_names import ROLES
from commonality_spark.ingest.file_names import ONE_ARTICLE_FORMATS
from commonality_spark.ingest.findings import Findings, Place, Rejection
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
    bad_files = _without_readable_row(findings, listing) | findings.damaged | foreign
    sizes = {file.uri: file.size for file in listing.files}
    for table in bad_files.keys() - sizes.keys():
        raise InputError(bad_files[table])
    rows = sum(count for uri, count in findings.unreadable.items() if uri not in bad_files)
    read = sum(count for uri, count in findings.read.items() if uri not in bad_files)
    _check_date_order(findings, bad_files, settings.max_unreadable * read)

    by_bytes = sum(map(sizes.__getitem__, bad_files)) / max(1, sum(sizes.values()))
    by_rows = (1 - by_bytes) * rows / max(1, read)
    lost = findings.unreadable.total() + sum(findings.read[uri] for uri in foreign)
    has_rest = read > 0 or findings.read.total() > lost
    if by_bytes + by_rows <= settings.max_unreadable and (has_rest or not bad_files):
        return
    if by_rows > by_bytes:
        first = next(row for uri, row in findings.first_unreadable.items() if uri not in bad_files)
        raise InputError(
            f"{rows:,} of {read:,} rows cannot be read, which is over"
            f" {settings.max_unreadable:.0%}. {_example(first, findings.rows_before())}"
            " Repair them, or raise --max-unreadable to go on without them."
        )
    problem = bad_files[max(bad_files, key=sizes.__getitem__)]
    if has_rest:
        problem += (
            f" Such files are {by_bytes:.0%} of the input's bytes; raise --max-unreadable to go on"
            " with what can be read."
        )
    raise InputError(problem)


def _without_readable_row(findings: Findings, listing: Listing) -> dict[str, str]:
    single = {file.uri for file in listing.files if file.format in ONE_ARTICLE_FORMATS}
    before = findings.rows_before()
    return {
        uri: f"No row of {uri} can be read. {_example(first, before)} Repair it or leave it out."
        for uri, first in findings.first_unreadable.items()
        if findings.unreadable[uri] == findings.read[uri] and uri not in single
    }


def _check_date_order(findings: Findings, bad_files: dict[str, str], allowed: float) -> None:
    """One odd date is a bad row. But where many are spelt so, it is the setting that is missing."""
    firsts = [row for uri, row in findings.first_ambiguous.items() if uri not in bad_files]
    if firsts and findings.counts["local_date"] > allowed:
        raise InputError(_example(firsts[0], findings.rows_before()))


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
