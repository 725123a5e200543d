"""Globs that mean the same on every file system. Hadoop's takes ** as *, and fails on a colon."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from commonality_spark.engine.files import Entry, Files, join

WILDCARD = re.compile(r"[*?\[{]")
_ALTERNATIVES = re.compile(r"(?<!\\)\{([^{}]*)\}")


def glob(files: Files, folder: Entry, pattern: str) -> list[Entry]:
    """The matches below `folder`, by path."""
    patterns = (_in_fnmatch_syntax(each).split("/") for each in _without_braces(pattern))
    found = {entry.uri: entry for names in patterns for entry in _matches(files, folder, names)}
    return [found[uri] for uri in sorted(found)]


def _without_braces(pattern: str) -> list[str]:
    if not (group := _ALTERNATIVES.search(pattern)):
        return [pattern]
    before, after = pattern[: group.start()], pattern[group.end() :]
    return [each for one in group[1].split(",") for each in _without_braces(before + one + after)]


def _in_fnmatch_syntax(pattern: str) -> str:
    return re.sub(r"\\([*?\[{}])", r"[\1]", re.sub(r"(?<!\\)\[\^", "[!", pattern))


def _matches(files: Files, entry: Entry, names: Sequence[str]) -> Iterator[Entry]:
    if not names or (entry.is_dir and names == ["**"]):  # a folder is read to any depth anyway
        yield entry
        return
    if not entry.is_dir:
        return
    name, rest = names[0], names[1:]
    if not WILDCARD.search(name):
        if child := files.entry(join(entry.uri, name)):
            yield from _matches(files, child, rest)
        return
    if name == "**":
        yield from _matches(files, entry, rest)
    for child in files.entries(entry.uri):
        if fnmatchcase(child.name, name) and (name[0] == "." or child.name[0] != "."):
            yield from _matches(files, child, names if name == "**" else rest)
