"""A date, however it is spelt, as seconds from 1970 in UTC. Never by the machine's zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from email.utils import parsedate_to_datetime
from functools import lru_cache

from dateutil import parser

from commonality_spark.settings.input import AUTO

DAY_SECONDS = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1600, 2200)  # outside them, a date is a placeholder or a slip
_SPREADSHEET_DAYS = range(25_569, 60_000)  # their serial numbers, from 1970 to 2064
_NUMBER = re.compile(r"-?(\d+)(\.\d*)?")
_COMPACT = re.compile(r"(1[89]|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")  # 20240131, 202401311200
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})(?!\d)")
_RFC_2822 = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})")
_CJK_DAY = re.compile(r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]")
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")  # dateutil would invert the sign
_ZONE_HOURS = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8},
    **{"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
}


class AmbiguousDate(Exception):
    """The message names the date and the setting that decides."""


def seconds_of(value: object, order: str) -> int | None:
    """None if it is no date. A time without a zone is taken as written."""
    return moment_of(value, order)[0]


def moment_of(value: object, order: str) -> tuple[int | None, bool]:
    """Its `seconds_of`, and whether it gives a time of day."""
    if isinstance(value, str | int | float | Decimal):
        return _from_text(str(value).strip(), order)
    if isinstance(value, datetime):
        return _seconds(value), True
    if isinstance(value, date):
        return _seconds(datetime(value.year, value.month, value.day)), False
    return None, False


def is_date(value: object) -> bool:
    return seconds_of(value, "dmy") is not None


def is_in_local_order(value: object) -> bool:
    """Whether it is spelt like 13/02/2024, even if these numbers allow only one reading."""
    return type(value) is str and value[4:5] != "-" and _DAY_AND_MONTH.search(value) is not None


def day_number(day: date) -> int:
    return (day - _EPOCH.date()).days


def _seconds(moment: datetime | None) -> int | None:
    if moment is None or moment.year not in _YEARS:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(seconds=1)


@lru_cache(maxsize=1 << 14)
def _from_text(text: str, order: str) -> tuple[int | None, bool]:
    try:
        if not (number := _NUMBER.fullmatch(text)):
            moment, timed = _spelt(text, order) if len(text) < 100 else (None, False)
        elif _COMPACT.fullmatch(number[1]):
            moment, timed = _spelt(number[1], order)
        else:
            moment, timed = _epoch(text, len(number[1]))
        return _seconds(moment), timed
    except (ValueError, ArithmeticError):
        return None, False


def _epoch(text: str, digits: int) -> tuple[datetime | None, bool]:
    """Seconds have 9 or 10 digits from 1973 on, milliseconds 12 or 13, and so on."""
    if int(float(text)) in _SPREADSHEET_DAYS:
        return _EPOCH + timedelta(days=float(text) - _SPREADSHEET_DAYS.start), float(text) % 1 > 0
    if digits < 9 or digits % 3 == 2:
        return None, False
    return _EPOCH + timedelta(seconds=float(text) // 1000 ** ((digits - 9) // 3)), True


def _spelt(text: str, order: str) -> tuple[datetime | None, bool]:
    # For the two standard spellings these give dateutil's answer, many times as fast.
    if _RFC_2822.fullmatch(text):
        return parsedate_to_datetime(text), True
    if text[4:5] == "-":
        with suppress(ValueError):
            # In 2024-03-01+09:00, what follows the day is its zone.
            return datetime.fromisoformat(text), text[10:11] not in ("", "+", "-")
    numeric = _DAY_AND_MONTH.search(text)
    if numeric and order == AUTO:
        _refuse_ambiguous(text, int(numeric[1]), int(numeric[3]), numeric[4])
    text = _BEFORE_OFFSET.sub("", _CJK_DAY.sub(r"\1-\2-\3 ", text))

    def parse(default: datetime) -> datetime:
        day_first, year_first = bool(numeric) and order == "dmy", order == "ymd"
        return parser.parse(
            text, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_zone
        )

    # dateutil fills in what is missing, and a month alone is not a day.
    moment = parse(datetime(1, 1, 1))
    again = moment if moment.day > 1 and moment.hour else parse(datetime(1, 1, 2, 1))
    return moment if again.day == moment.day else None, again.hour == moment.hour


def _refuse_ambiguous(text: str, first: int, second: int, last: str) -> None:
    possible = {
        "dmy": 1 <= first <= 31 and 1 <= second <= 12,
        "mdy": 1 <= first <= 12 and 1 <= second <= 31,
        "ymd": len(last) == 2 and 1 <= second <= 12 and 1 <= int(last) <= 31 and first != int(last),
    }
    orders = [f"--date-order {order}" for order, fits in possible.items() if fits]
    if first != second and len(orders) > 1:
        raise AmbiguousDate(
            f'The date "{text}" can be read in more than one order. Pass {" or ".join(orders)}'
        )


def _zone(name: str | None, offset: int | None) -> int:
    return 3600 * _ZONE_HOURS.get(name or "", 0) if offset is None else offset
