"""Dates, date folders and the window."""

import random
import time
from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from commonality_spark.errors import InputError
from commonality_spark.ingest import dates
from commonality_spark.ingest.listing import input_fingerprint
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import InputSettings


def day_of(value, order="auto"):
    seconds = dates.seconds_of(value, order)
    return seconds and datetime.fromtimestamp(seconds, UTC).date()


@pytest.fixture(params=["UTC", "Asia/Tokyo", "America/New_York"])
def machine_zone(request, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        dates._from_text.cache_clear()
        yield
    time.tzset()


def test_an_instant_is_the_same_however_it_is_spelt(machine_zone):
    generator = random.Random(0)
    for _ in range(50):
        seconds = generator.randrange(400_000_000, 1_900_000_000)
        moment = datetime.fromtimestamp(
            seconds, timezone(timedelta(hours=generator.randint(-11, 12)))
        )
        utc = moment.astimezone(UTC)
        spellings = [
            *(
                seconds,
                seconds + 0.5,
                str(seconds),
                seconds * 10**3,
                seconds * 10**6,
                seconds * 10**9,
            ),
            *(moment, moment.isoformat(), format_datetime(moment), utc.replace(tzinfo=None)),
            moment.strftime("%a %b %d %Y %H:%M:%S GMT%z"),
            *map(utc.strftime, ["%Y%m%d%H%M%S", "%Y/%m/%d %H:%M:%S", "%B %d, %Y at %I:%M:%S %p"]),
        ]
        assert [dates.seconds_of(value, "auto") for value in spellings] == [seconds] * len(
            spellings
        )


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-01", " 2024-3-1 ", "20240301", 20240301, "2024/03/01", "2024.03.01", "45352.5"),
        *("1 March 2024", "Mar 1st, 2024", "01-Mar-24", "2024年3月1日 23:30", date(2024, 3, 1)),
        *("Thu, 29 Feb 2024 22:00:00 EST", "2024-03-02 08:00 JST", "2024-03-01 23:30 XYZ"),
    ],
)
def test_spellings_of_one_day(value, machine_zone):
    assert day_of(value) == day_of(value, "dmy") == date(2024, 3, 1)


@pytest.mark.parametrize(
    "value",
    ["soon", "March 2024", "2024", "10:30", "5 March", 0, True, "0001-01-01", "2024-13-45", []],
)
def test_what_is_no_day(value):
    assert day_of(value) is None


def test_day_or_month_first(read, write):
    path = write("a.csv", "id,date,text\n1,13/02/2024,t\n2,02/02/24,t\n3,01/02/2024 10:00,t\n")
    with pytest.raises(InputError, match=r'row 4: The date "01/02/2024 10:00".*--date-order'):
        read(path)
    assert read(path, date_order="dmy")["date"] == [date(2024, 2, day) for day in (13, 2, 1)]
    assert read(path, date_order="mdy")["date"][2] == date(2024, 1, 2)
    assert day_of("24/01/02", "ymd") == date(2024, 1, 2)


def test_an_unreadable_date_keeps_its_article(read, write):
    result = read(write("a.jsonl", [{"text": "a", "date": "soon"}, {"text": "b", "date": ""}]))
    assert result["date"] == [None, None]
    assert result.archive.notes == ('Kept 1 row with an unreadable date, such as "soon".',)


@pytest.mark.parametrize(
    "layout", ["date=%Y-%m-%d", "dt=%Y%m%d", "%Y-%m-%d", "%Y/%m/%d", "year=%Y/month=%m/day=%d"]
)
def test_a_window_opens_only_its_folders(layout, read, write, tmp_path):
    for day in (date(2023, 12, 31), date(2024, 1, 7), date(2024, 2, 1)):
        write(f"{day:{layout}}/part.jsonl.gz", b"would fail the run if it were opened")
    for day in range(9, 14):
        write(f"{date(2024, 1, day):{layout}}/part.jsonl", [{"id": day, "text": "t"}])
    own_date = {"id": "own", "text": "t", "published": "2024-01-10T23:00-05:00"}
    write(f"{date(2024, 1, 9):{layout}}/late.jsonl", [own_date])
    write("undated.jsonl", [{"id": "undated", "text": "t"}])

    result = read(tmp_path, window=Window(date(2024, 1, 10), date(2024, 1, 12)))
    assert result["id"] == ["10", "11", "12", "own", "undated"]
    assert [day and day.day for day in result["date"]] == [10, 11, 12, 11, None]
    assert result.archive.outside == 2
    assert "Left out 1 row dated after the window." in result.archive.notes
    assert "Kept 1 undated article, whatever the window." in result.archive.notes


def test_a_date_in_the_given_path_says_nothing_of_the_articles(read, write, tmp_path):
    write(
        "2020-01-01/a.jsonl", [{"id": 1, "text": "t", "date": "2024-01-10"}, {"id": 2, "text": "t"}]
    )
    result = read(tmp_path / "2020-01-01", window=Window(date(2024, 1, 1)))
    assert result["date"] == [date(2024, 1, 10), None]


def test_the_fingerprint_follows_only_what_is_read(write, tmp_path):
    def fingerprint():
        return input_fingerprint(None, [str(tmp_path)], InputSettings(), Window(date(2024, 1, 10)))

    write("date=2024-01-10/a.jsonl", [{"text": "a"}])
    first = fingerprint()
    write("date=2023-01-10/a.jsonl", [{"text": "old"}])
    write("_SUCCESS", "")
    assert fingerprint() == first
    write("date=2024-01-10/a.jsonl", [{"text": "edited"}])
    assert fingerprint() != first


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-01", "2024-03-01+09:00", "20240301", "2024/03/02", "March 2nd, 2024", 45352),
        *("1 March 2024", "2024年3月2日", "Sat, 02 Mar 2024", date(2024, 3, 1)),
    ],
)
def test_a_day_alone_has_no_time(value):
    seconds, timed = dates.moment_of(value, "auto")
    assert seconds and not timed


@pytest.mark.parametrize("hour", [0, 1, 12])
@pytest.mark.parametrize("day", [1, 2])
def test_a_time_of_day_counts_even_at_midnight(day, hour):
    moment = datetime(2024, 3, day, hour, tzinfo=UTC)
    seconds = int(moment.timestamp())
    spellings = [moment, seconds, moment.isoformat(), format_datetime(moment)]
    spellings += map(moment.strftime, ["%Y%m%d%H%M", "%Y-%m-%d %H:%M", "%B %d, %Y %I %p"])
    assert {dates.moment_of(value, "auto") for value in spellings} == {(seconds, True)}
