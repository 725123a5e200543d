"""`commonality settings`: every setting, as a TOML file to start from."""

import argparse
import json
from typing import Any

from commonality_spark.settings.load import SETTING_FIELDS
from commonality_spark.settings.values import allowed_values, declaration_of


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("settings", help="list every setting, as a file for --config")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    current = ""
    for full_name, field in SETTING_FIELDS.items():
        section, _, name = full_name.rpartition(".")
        if section != current:
            current = section
            print(f"[{section}]")
        print(f"# {declaration_of(field).help} Takes {allowed_values(field)}.")
        print(
            f"# {name} =\n" if field.default is None else f"{name} = {json.dumps(field.default)}\n"
        )
