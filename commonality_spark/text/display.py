"""Wording for messages and terminals."""

import re

CONTROLS = re.compile("[\\x00-\\x1f\\x7f-\\x9f\u202a-\u202e\u2066-\u2069]")  # Arrow reads it too


def plain(text: object) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "" if text is None else CONTROLS.sub(" ", str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
