"""Finding the row of column names in a CSV file or a sheet. Titles may be above it."""

from collections.abc import Iterable, Sequence

from commonality_spark.errors import InputError
from commonality_spark.ingest.column_names import ROLES
from commonality_spark.ingest.columns import columns_of
from commonality_spark.settings.input import InputSettings

HEADER_WITHIN_ROWS = 30
_LONGEST_NAME = 80


def header_names(cells: Iterable[str]) -> tuple[str, ...]:
    names = [name.strip() for name in cells]
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def find_header(rows: Iterable[tuple[str, ...]], settings: InputSettings) -> int | None:
    """The index of the row with most known names.

    One known name is too little to outweigh an earlier row as wide: it may be a value, such as
    the type `article`.
    """
    best, most, width = None, 0, 0
    for index, names in enumerate(rows):
        columns = columns_of(names, settings)
        known = columns.role_count
        is_wider = len(names) > width and max(map(len, names)) <= _LONGEST_NAME
        is_below_title = is_wider and known >= most and (known > 0 or width == 1)
        if names and (best is None or known > max(most, 1) or is_below_title):
            best, most, width = index, known, len(names)
        if most > 1 and best == index and columns.has_text:
            break
    return best


def check_header(
    names: tuple[str, ...], below: Sequence[tuple[str, ...]], settings: InputSettings
) -> None:
    columns = columns_of(names, settings)
    for name in columns.candidates("id", "text"):
        if names.count(name) > 1:
            raise InputError(f'two columns are called "{name}". Go on after renaming one.')
    if len(known := columns.candidates(*ROLES)) == 1 and len(below) > 1:
        at = names.index(known[0])
        if all(row[at : at + 1] == (known[0],) for row in below):
            raise InputError("it has no header. Add a first line that names the columns.")
