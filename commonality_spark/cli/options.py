"""The options that several commands share, and the settings that they make."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import Field, fields
from datetime import date
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.settings.input import InputSettings
from commonality_spark.settings.load import SETTING_FIELDS, Settings, load_settings
from commonality_spark.settings.values import declaration_of, kind_of

_SETTING = "setting:"  # marks the arguments that are settings
_METAVARS: dict[type, str] = {int: "N", float: "NUMBER", date: "DATE", tuple: "NAME,..."}


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders or globs")
    group = parser.add_argument_group("reading the input")
    add_setting_flags(group, "input", [item.name for item in fields(InputSettings)])


def add_output(parser: argparse.ArgumentParser, metavar: str = "RUN") -> None:
    parser.add_argument("--out", required=True, metavar=metavar, help="the folder to write")
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace an earlier result there, once the new one is complete",
    )


def add_job_options(parser: argparse.ArgumentParser, language: bool = True) -> None:
    """`language` is off for a command that takes its analysis from a saved result."""
    if language:
        add_setting_flags(parser, "analysis", ["language"])
    group = parser.add_argument_group("running the job")
    group.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any setting; `commonality settings` lists them",
    )
    group.add_argument("--master", metavar="URL", help="Spark's master (default: local[*])")
    group.add_argument(
        "--summary-json", metavar="URI", help="write the outcome there, on failure too"
    )
    group.add_argument("--quiet", action="store_true", help="show no progress")


def add_method_options(parser: argparse.ArgumentParser) -> None:
    add_setting_flags(parser, "", ["method"])
    add_setting_flags(parser, "auto", ["granularity"])


def add_setting_flags(
    parser: argparse._ActionsContainer, section: str, names: Iterable[str]
) -> None:
    """A flag for each setting. Values stay text here, so that all are checked together later."""
    for name in names:
        full_name = f"{section}.{name}" if section else name
        field = SETTING_FIELDS[full_name]
        flag, dest = "--" + name.replace("_", "-"), _SETTING + full_name
        text = declaration_of(field).help.replace("%", "%%")
        if kind_of(field) is bool:
            parser.add_argument(flag, dest=dest, action=argparse.BooleanOptionalAction, help=text)
            continue
        if field.default not in (None, "", ()):
            text += f" (default: {field.default})".replace("%", "%%")
        parser.add_argument(flag, dest=dest, metavar=_metavar(field), help=text)


def _metavar(field: Field[Any]) -> str:
    choices = declaration_of(field).choices
    if 0 < len(choices) <= 4:
        return "{" + ",".join(choices) + "}"
    return _METAVARS.get(kind_of(field), field.name.rpartition("_")[2].upper())


def warn_of_idle_sections(settings: Settings, reasons: dict[str, str]) -> None:
    """One file may serve several commands, so settings that do nothing here are no error."""
    other = "paper" if settings.method == "auto" else "auto"
    for section, reason in ({other: f"without --method {other}"} | reasons).items():
        if getattr(settings, section) != getattr(Settings(), section):
            print(f"Warning: the {section}.* settings do nothing {reason}.", file=sys.stderr)


def settings_from(args: argparse.Namespace) -> Settings:
    """A flag wins over `--set`, and that over `--config`."""
    given = vars(args)
    values = {}
    for assignment in given.get("set", ()):
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE; got {assignment!r}.")
        values[name] = value.strip(" ")
    for dest, value in given.items():
        if dest.startswith(_SETTING) and value is not None:
            values.pop(dest.removeprefix(_SETTING), None)  # the last one given wins
            values[dest.removeprefix(_SETTING)] = value
    return load_settings(given.get("config"), values)
