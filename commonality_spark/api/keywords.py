"""A call's settings. A keyword that would do nothing is refused; a shared file may hold any."""

import os
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.settings.load import SETTING_FIELDS, Settings, full_names, load_settings

Config = str | os.PathLike[str] | None
_OF_FILES = ("input.input_format", "input.encoding", "input.csv_escape")
_OF_STORES = {"store": "outside `recluster`; choose the days by filtering the data"}


def clustering_settings(
    data: object, config: Config, keywords: Mapping[str, Any], in_store: bool = False
) -> Settings:
    settings = load_settings(config, keywords)
    other = "paper" if settings.method == "auto" else "auto"
    idle = {other: f'without method="{other}"', "rules": "outside Rules.learn"}
    if in_store:
        idle["store"] = ""
    return _without_idle(settings, data, keywords, idle)


def rule_settings(data: object, config: Config, keywords: Mapping[str, Any]) -> Settings:
    idle = dict.fromkeys(("method", "auto", "paper"), "in Rules.learn, which finds no clusters")
    return _without_idle(load_settings(config, keywords), data, keywords, idle)


def input_settings(data: object, config: Config, keywords: Mapping[str, Any]) -> Settings:
    sections = ("method", "auto", "paper", "rules", "analysis")
    idle = dict.fromkeys(sections, "in evaluate, which only reads labels")
    return _without_idle(load_settings(config, keywords), data, keywords, idle)


def _without_idle(
    settings: Settings, data: object, keywords: Mapping[str, Any], idle: dict[str, str]
) -> Settings:
    """`idle` says where a section or a setting does nothing."""
    idle = _OF_STORES | idle
    if not isinstance(data, os.PathLike):
        idle |= dict.fromkeys(_OF_FILES, "unless the data is a path")
    problems = [
        f"{name} does nothing {reason}."
        for name in full_names(keywords)
        if (reason := idle.get(name) or idle.get(name.partition(".")[0]))
        and attrgetter(name)(settings) != SETTING_FIELDS[name].default
    ]
    if problems:
        raise InputError(" ".join([*problems, "Leave out what does nothing."]))
    return settings
