"""Recognising the single files that this program writes, by how they start."""

import re

from commonality_spark.engine.files import Files
from commonality_spark.errors import InputError

SUMMARY, CSV_EXPORT, RULE_FILE = "summary", "CSV export", "rule file"
START_BYTES = 100
_STARTS = {
    SUMMARY: re.compile(rb'\{\s*"status": "(ok|failed)",\s*"exit_code": \d'),
    CSV_EXPORT: re.compile(rb'\xef\xbb\xbf("(cluster|story)","name",|"id","cluster","score",)'),
    RULE_FILE: re.compile(rb'\{\s*"format_version": \d+,\s*"(analyser|classes|rules)"'),
}


def own_kind(start: bytes) -> str | None:
    return next((kind for kind, pattern in _STARTS.items() if pattern.match(start)), None)


def check_replaceable(files: Files, uri: str, kind: str) -> None:
    """An empty file may go: it is what mktemp makes, and how a pipe or a terminal looks."""
    entry = files.entry(uri)
    if entry is None:
        return
    if entry.is_dir:
        raise InputError(f"Cannot write the {kind} to {uri}, which is a folder. Name a file.")
    if entry.size and own_kind(files.read_bytes(uri, START_BYTES)) != kind:
        raise InputError(
            f"{uri} already exists and is not an earlier {kind}, so it is left as it is."
            f" Name another file for the {kind}."
        )
