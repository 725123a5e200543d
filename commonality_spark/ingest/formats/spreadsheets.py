"""Excel and OpenDocument workbooks: every sheet that has a text column."""

from typing import Any

from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.formats.header import (
    HEADER_WITHIN_ROWS,
    check_header,
    find_header,
    header_names,
)
from commonality_spark.ingest.formats.piece import Piece, Records, Skipped
from commonality_spark.settings.input import InputSettings


def read_workbook(piece: Piece, settings: InputSettings) -> Records:
    """Rows are numbered on from one sheet to the next."""
    tables = {}
    for name, rows in _sheets(piece).items():
        head = [header_names(map(str, row)) for row in rows[:HEADER_WITHIN_ROWS]]
        if (index := find_header(head, settings)) is not None:
            tables[name] = (head[index], index + 1, rows)
            check_header(head[index], head[index + 1 :], settings)
    columns = {name: columns_of(table[0], settings) for name, table in tables.items()}
    wanted = (
        [name for name in tables if columns[name].has_body]
        or [name for name in tables if columns[name].has_text]
        or [*tables][:1]
    )
    before = 0
    for name, (names, start, rows) in tables.items():
        if name not in wanted:
            yield before, Skipped("without articles", f", sheet {name}")
            continue
        for number, cells in enumerate(rows[start:], before + start + 1):
            is_blank = header_names(map(str, cells)) in ((), names)
            yield number, None if is_blank else dict(zip(names, cells, strict=False))
        before += len(rows)


def _sheets(piece: Piece) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with piece.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
            )
            return {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in sheets}
    except CalamineError as error:
        raise OSError(str(error)) from error
