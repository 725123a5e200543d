"""The days to read, and what a folder's name says of the days inside it."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import unquote

_DAY_KEYS = "date|dt|ds|day|[a-z_]+_(?:date|day)|published"
_DAY_FOLDER = re.compile(rf"/(?:(?:{_DAY_KEYS})=)?(\d{{4}})(-?)(\d\d)\2(\d\d)(?=/)", re.I)
_NESTED_FOLDERS = re.compile(
    r"/year=(\d{4})(?:/month=(\d\d?)(?:/day=(\d\d?))?)?(?=/)|/(\d{4})/(\d\d)(?:/(\d\d))?(?=/)", re.I
)
_SLACK = timedelta(days=1)  # folders may go by local days, and articles go by UTC


@dataclass(frozen=True)
class Window:
    """Both days are inside it; None leaves that end open."""

    first: date | None = None
    last: date | None = None

    def may_reach(self, folder: str) -> bool:
        """Whether a folder, given from the input's root, can hold any of these days."""
        span = folder_span(folder)
        return span is None or not (
            (self.first and span[1] < self.first - _SLACK)
            or (self.last and span[0] - _SLACK > self.last)
        )


def folder_span(folder: str) -> tuple[date, date] | None:
    """The first and last day of date=2024-01-31, 2024-01-31, 2024/01/31 or year=2024/month=1."""
    path = f"/{folder}/"
    if days := _DAY_FOLDER.findall(path):
        parts = [days[-1][0], *days[-1][2:]]
    elif nested := _NESTED_FOLDERS.search(path):
        parts = [part for part in nested.groups() if part]
    else:
        return None
    year, month, day = [*map(int, parts), None, None][:3]
    assert year is not None
    if not 1800 <= year <= 2200:
        return None
    try:
        last = date(year, month or 12, day or monthrange(year, month or 12)[1])
    except ValueError:
        return None
    return date(year, month or 1, day or 1), last


def folder_columns(folder: str) -> dict[str, str]:
    """The columns that Spark and Hive move out of the files, into name=value folders."""
    pairs = (name.partition("=") for name in folder.split("/"))
    return {
        unquote(key): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, equals, value in pairs
        if equals
    }
