"""Telling that the text's column was not found, and which one could be meant."""

import re
import shlex
from collections.abc import Collection, Mapping
from typing import Any

from commonality_spark.errors import InputError
from commonality_spark.ingest.column_names import BODY, SUMMARY, is_about_other_thing, part_called
from commonality_spark.ingest.columns import columns_of
from commonality_spark.ingest.nesting import unwrapped
from commonality_spark.settings.input import AUTO, NO_COLUMN, InputSettings

SAMPLED_ROWS = 100
_LONGER_BY = 1.5
_NOT_PROSE = re.compile(r"""\s*(\w+://|www\.|[\[{]\s*["'{\[])""")  # an address, or JSON
_TWO_WORDS = re.compile(r"[^\W\d_]{2}\W*\s\W*[^\W\d_]{2}|[\u0e00-\u0eff\u3040-\u9fff]{2}")


def prose_lengths(record: Mapping[str, Any]) -> dict[str, int]:
    """0 for a value that is not running text."""
    return {name: _prose_length(value) for name, value in record.items()}


def text_problem(place: str, lengths: Mapping[str, int], settings: InputSettings) -> str | None:
    """For rows without a body. Headlines or summaries will do, unless a column looks like one."""
    columns = columns_of(tuple(lengths), settings)
    known = columns.candidates("title", "text") if columns.has_text else []
    others = [
        name for name in lengths if lengths[name] and name not in known and _may_be_text(name)
    ]
    longest = max(others, key=lengths.__getitem__, default=None)
    if not columns.has_text:
        return str(missing_text(place, lengths, settings, longest))
    shorter = max(known, key=lengths.__getitem__)
    if (
        longest
        and settings.text_column == AUTO
        and lengths[longest] > _LONGER_BY * lengths[shorter]
    ):
        problem = missing_text(place, lengths, settings, longest)
        return (
            f"{problem} To read only the shorter text, pass --text-column {shlex.quote(shorter)}."
        )
    return None


def missing_column(
    place: str, wanted: str, names: Collection[str], option: str, instead: str | None = "NAME"
) -> InputError:
    listed = ", ".join(name[:40] for name in list(names)[:30] if name)
    cure = f"Pass --{option} {shlex.quote(instead)}" if instead else "None of them holds prose"
    return InputError(f'{place} has no column "{wanted}"; it has: {listed}. {cure}.')


def missing_text(
    place: str, names: Collection[str], settings: InputSettings, longest: str | None = "NAME"
) -> InputError:
    wanted = "text" if settings.text_column in (AUTO, NO_COLUMN) else settings.text_column
    return missing_column(place, wanted, names, "text-column", longest)


def _may_be_text(name: str) -> bool:
    return part_called(name) in (None, BODY, SUMMARY, "title") and not is_about_other_thing(name)


def _prose_length(value: Any) -> int:
    if type(value) is list:  # an object's fields are measured under their own names
        paragraphs = [*map(unwrapped, value)]
        if all(type(paragraph) is str for paragraph in paragraphs):
            value = max(paragraphs, key=len, default="")  # so that a list of names is not long
    if type(value) is bytes:
        value = value.decode(errors="replace")
    if type(value) is not str or _NOT_PROSE.match(value) or not _TWO_WORDS.search(value[:200]):
        return 0
    return len(value)
