"""Bringing the document of an earlier model up to date, so that it places articles as it did."""

from typing import Any

from commonality_spark.text.analyser import FIRST_REVISION


def migrate_from_1(document: dict[str, Any]) -> None:
    placer = document["placer"]
    document["analyser"]["revision"] = FIRST_REVISION
    document["stories"] = document["clusters"]
    placer["preparation"]["most_boilerplate"] = 0.95
    if calendar := placer["calendar"]:
        only_day = calendar.pop("only_day") | {"column": "only_day"}
        calendar.update(first_day=only_day, last_day=only_day)
