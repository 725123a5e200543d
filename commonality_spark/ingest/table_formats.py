"""Refusing the data files of Delta, Iceberg and Hudi tables, which still hold deleted rows."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from commonality_spark.engine.files import Files, LocalFiles, join
from commonality_spark.errors import InputError

_FILE_SYSTEM_ROOT = re.compile(r"([^/]*:(//[^/]*)?)?")


def refuse_table_files(files: Files, uris: Iterable[str]) -> None:
    """The table's log may be anywhere above what the user named."""
    folders = {uri.rpartition("/")[0] for uri in uris}
    if isinstance(files, LocalFiles):
        folders |= set(map(os.path.realpath, folders))
    for folder in sorted({root for below in folders for root in _possible_roots(below)}):
        if kind := _table_format(files, folder):
            raise InputError(
                f"{folder} is {kind} table, whose files include deleted rows. Read it through"
                " the catalogue, as table:NAME."
            )


def _possible_roots(folder: str) -> Iterator[str]:
    while not _FILE_SYSTEM_ROOT.fullmatch(folder):
        parent, _, name = folder.rpartition("/")
        if "=" not in name:  # a partition is no table, and there may be thousands to ask about
            yield folder
        folder = parent


def _table_format(files: Files, folder: str) -> str | None:
    with suppress(PermissionError):  # access may be granted only from some folder down
        if files.exists(join(folder, "_delta_log")):
            return "a Delta"
        if files.exists(join(folder, ".hoodie")):
            return "a Hudi"
        names = files.list(join(folder, "metadata"))
        if any(name.endswith((".metadata.json", ".metadata.json.gz")) for name in names):
            return "an Iceberg"
    return None
