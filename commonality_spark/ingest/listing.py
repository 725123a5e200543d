"""From the paths, folders and globs that the user gave to the files that will be read."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import TYPE_CHECKING

from commonality_spark.engine.files import Entry, Files, LocalFiles, files_for, is_local
from commonality_spark.errors import InputError
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import AUTO, FORMATS, InputSettings

if TYPE_CHECKING:
    from commonality_spark.engine.engine import Engine

TABLE_PREFIX = "table:"
ONE_ARTICLE_FORMATS = ("text", "html")
_FORMATS = {name: name for name in FORMATS} | {
    **{"ndjson": "jsonl", "jsonlines": "jsonl", "jl": "jsonl", "tab": "tsv", "pq": "parquet"},
    **{"txt": "text", "md": "text", "htm": "html", "xhtml": "html", "wet": "warc"},
}
_COMPRESSIONS = {"gz": "gzip", "bz2": "bz2", "xz": "xz", "zst": "zstd", "lz4": "lz4"}
_MARKER = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc|\.DS_Store")
_WILDCARD = re.compile(r"[*?\[{]")


@dataclass(frozen=True)
class InputFile:
    uri: str
    format: str
    compression: str | None = None
    size: int = 0
    modified: int = 0
    name: str = ""  # its path from the folder common to all inputs, less the extensions
    local: bool = False

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


@dataclass
class Listing:
    files: list[InputFile] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=dict)  # URIs by why

    def skip(self, uri: str, why: str) -> None:
        self.skipped.setdefault(why, []).append(printable(uri))


def printable(text: str) -> str:
    """With undecodable bytes, which file names have too, spelt out."""
    return text.encode(errors="backslashreplace").decode()


def check_inputs(inputs: Sequence[str]) -> None:
    """Refuse a missing local path without waiting for Spark."""
    for uri in inputs:
        if is_local(uri) and not uri.startswith(TABLE_PREFIX):
            _matches(LocalFiles(), uri)


def input_fingerprint(
    engine: "Engine | None", inputs: Sequence[str], settings: InputSettings, window: Window | None
) -> str | None:
    """Changes whenever what would be read does; None where only reading can tell."""
    listing = list_inputs(engine, inputs, settings, window)
    if listing.tables:
        return None
    return hashlib.sha256(repr((listing.files, settings, window)).encode()).hexdigest()


def list_inputs(
    engine: "Engine | None", inputs: Sequence[str], settings: InputSettings, window: Window | None
) -> Listing:
    tables = (uri.removeprefix(TABLE_PREFIX) for uri in inputs if uri.startswith(TABLE_PREFIX))
    listing = Listing(tables=sorted(set(tables)))
    systems = {uri: files_for(engine, uri) for uri in inputs if not uri.startswith(TABLE_PREFIX)}
    try:
        matches = {uri: _matches(files, uri) for uri, files in systems.items()}
        roots = [match.root.rstrip("/").split("/") for match in matches.values()]
        root = "/".join(commonprefix(roots)) + "/"  # noqa: RUF071 - of lists, by name
        found = {
            file.uri: file
            for uri, match in matches.items()
            for file in _Walk(systems[uri], root, settings, window, listing).files_of(match)
        }
    except OSError as error:
        raise InputError(f"The input cannot be listed: {error}.") from None
    listing.files = [found[uri] for uri in sorted(found)]
    return listing


@dataclass(frozen=True)
class _Match:
    entries: list[Entry]
    root: str
    named: bool  # a single file, which the user expects to be read whatever it is called


def _matches(files: Files, uri: str) -> _Match:
    if entry := uri and files.entry(uri):
        root = entry.uri if entry.is_dir else entry.uri.rpartition("/")[0]
        return _Match([entry], root, not entry.is_dir)
    if not (wildcard := _WILDCARD.search(uri)):
        raise InputError(
            f"{uri} does not exist. Give a file, a folder, a quoted glob or {TABLE_PREFIX}NAME."
        )
    base = files.entry(uri[: uri.rfind("/", 0, wildcard.start()) + 1] or ".")
    if base is None or not (entries := files.glob(uri)):
        raise InputError(f"No file matches {uri}. Check the pattern.")
    return _Match(entries, base.uri, False)


@dataclass(frozen=True)
class _Walk:
    files: Files
    root: str
    settings: InputSettings
    window: Window | None
    listing: Listing

    def files_of(self, match: _Match) -> list[InputFile]:
        if match.named:
            return self._named(match.entries[0])
        found = [file for entry in match.entries for file in self._below(entry, match.root)]
        if all(file.format in ONE_ARTICLE_FORMATS for file in found):
            return found
        for file in found:
            if file.format in ONE_ARTICLE_FORMATS:  # a README is no article
                self.listing.skip(file.uri, "text or HTML among data files")
        return [file for file in found if file.format not in ONE_ARTICLE_FORMATS]

    def _named(self, entry: Entry) -> list[InputFile]:
        if self._file(entry) is None:
            raise InputError(
                f"The name of {entry.uri} does not give a format that can be read. Pass"
                f" --input-format with one of {', '.join(FORMATS)}; unpack a zip or tar first,"
                " and save a spreadsheet as CSV."
            )
        return list(self._below(entry, entry.uri))

    def _below(self, entry: Entry, given: str) -> Iterator[InputFile]:
        inside = entry.uri.removeprefix(given).split("/")
        path = entry.uri.removeprefix(self.root)
        folder = path if entry.is_dir else path.rpartition("/")[0]
        if entry.name == "_delta_log":
            raise InputError(
                f"{given} is a Delta table, whose files include deleted rows. Read it through"
                f" the catalogue, as {TABLE_PREFIX}NAME."
            )
        if any(name.startswith((".", "_")) and "=" not in name for name in inside):
            if not _MARKER.fullmatch(entry.name):
                self.listing.skip(entry.uri, "named _* or .*")
        elif self.window and f"{entry.uri}/" != self.root and not self.window.may_reach(folder):
            self.listing.skip(entry.uri, "outside the window")
        elif entry.is_dir:
            for child in self.files.entries(entry.uri):
                yield from self._below(child, given)
        elif (file := self._file(entry)) is None:
            self.listing.skip(entry.uri, "of no known format")
        elif not entry.size:
            self.listing.skip(entry.uri, "empty")
        else:
            yield file

    def _file(self, entry: Entry) -> InputFile | None:
        name = printable(entry.uri.removeprefix(self.root))
        compression, name = _extension(name, _COMPRESSIONS)
        format, name = _extension(name, _FORMATS)
        if self.settings.input_format != AUTO:
            format = self.settings.input_format
        if format is None:
            return None
        local = isinstance(self.files, LocalFiles)
        return InputFile(entry.uri, format, compression, entry.size, entry.modified, name, local)


def _extension(name: str, meanings: dict[str, str]) -> tuple[str | None, str]:
    stem, dot, extension = name.rpartition(".")
    meaning = meanings.get(extension.lower()) if dot else None
    return meaning, stem if meaning else name
