"""From the paths, folders and globs that the user gave to the files that will be read."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from typing import TYPE_CHECKING

from commonality_spark.engine.files import Entry, Files, LocalFiles, files_for, is_local, join
from commonality_spark.errors import InputError
from commonality_spark.ingest.file_names import ONE_ARTICLE_FORMATS, parse_name
from commonality_spark.ingest.globs import WILDCARD, glob
from commonality_spark.ingest.side_files import OWN_RESULTS, own_file_kind, side_files
from commonality_spark.ingest.table_formats import refuse_table_files
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import AUTO, FORMATS, InputSettings
from commonality_spark.store.own_files import CSV_EXPORT

if TYPE_CHECKING:
    from commonality_spark.engine.engine import Engine

TABLE_PREFIX = "table:"
_MARKER = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc|\.DS_Store|~\$.*"
)
_MANY_PAGES = 10  # more than a README, a licence and their like
_MOST_REMOTE_LOOKS = 100  # each is a request from the driver


@dataclass(frozen=True)
class InputFile:
    uri: str
    format: str
    compression: str | None = None
    size: int = 0
    modified: int = 0
    name: str = ""  # its path from the folder common to all inputs, less the extensions
    local: bool = False
    id: str = ""  # of a file that is one article

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


@dataclass
class Listing:
    files: list[InputFile] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    skipped: dict[str, dict[str, None]] = field(default_factory=dict)  # URIs by why

    def skip(self, uri: str, why: str) -> None:
        self.skipped.setdefault(why, {})[printable(uri)] = None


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
        found: dict[str, InputFile] = {}
        ids: set[str] = set()
        by_folder: dict[str, dict[str, str]] = {}
        for uri, match in matches.items():
            walk = _Walk(systems[uri], root, settings, window, listing, by_folder)
            # The shell expands folder/* to many names, side files and all.
            by_shell = match.named and len(matches) > 1 and is_local(match.root)
            if by_shell and (side_file := walk.side_file(match.entries[0].uri, match.root)):
                listing.skip(*side_file)
                continue
            files = walk.files_of(match)
            added = [
                _with_free_id(file, match.root, ids) for file in files if file.uri not in found
            ]
            found |= {file.uri: file for file in added}
            ids.update(file.id for file in added if file.id)
    except OSError as error:
        raise InputError(f"The input cannot be listed: {error}.") from None
    listing.files = [found[uri] for uri in sorted(found)]
    return listing


def _with_free_id(file: InputFile, root: str, taken: set[str]) -> InputFile:
    """Named from its own input, so that adding another changes no id."""
    if file.format not in ONE_ARTICLE_FORMATS:
        return file
    id = parse_name(file.uri.removeprefix(root)).stem
    id, above = printable(id.lstrip("/")), printable(root).split("/")
    while id in taken and above:
        id = f"{above.pop()}/{id}"
    return replace(file, id=id)


@dataclass(frozen=True)
class _Match:
    entries: list[Entry]
    root: str
    named: bool  # a single file, which the user expects to be read whatever it is called


def _matches(files: Files, uri: str) -> _Match:
    if entry := uri and files.entry(uri):
        root = entry.uri if entry.is_dir else entry.uri.rpartition("/")[0]
        return _Match([entry], root, not entry.is_dir)
    if not (wildcard := WILDCARD.search(uri)):
        raise InputError(
            f"{uri} does not exist. Give a file, a folder, a quoted glob or {TABLE_PREFIX}NAME."
        )
    start = uri.rfind("/", 0, wildcard.start()) + 1
    base = files.entry(uri[:start] or ".")
    if base is None or not (entries := glob(files, base, uri[start:])):
        raise InputError(f"No file matches {uri}. Check the pattern.")
    return _Match(entries, base.uri, False)


@dataclass(frozen=True)
class _Walk:
    files: Files
    root: str
    settings: InputSettings
    window: Window | None
    listing: Listing
    side_files: dict[str, dict[str, str]]  # by folder

    def files_of(self, match: _Match) -> list[InputFile]:
        if match.named:
            found = self._named(match.entries[0])
        else:
            found = [file for entry in match.entries for file in self._below(entry, match.root)]
        columnar = (file.uri for file in found if file.format in ("parquet", "orc"))
        refuse_table_files(self.files, columnar)
        return self._without_notes(self._without_own_files(found, match.named))

    def _without_own_files(self, found: list[InputFile], named: bool) -> list[InputFile]:
        suspects = [file for file in found if file.format in ("json", "csv")]
        if len(suspects) > _MOST_REMOTE_LOOKS and not suspects[0].local:
            return found
        meant = (None, CSV_EXPORT) if named else (None,)
        own = [file.uri for file in suspects if own_file_kind(self.files, file.uri) not in meant]
        return self._without(found, own, OWN_RESULTS)

    def _without_notes(self, found: list[InputFile]) -> list[InputFile]:
        """A README among data files is no article, but one stray data file hides no archive."""
        pages = [file for file in found if file.format in ONE_ARTICLE_FORMATS]
        mixable = (*ONE_ARTICLE_FORMATS, "feed")  # a saved site has its sitemap
        data_bytes = sum(file.size for file in found if file.format not in mixable)
        is_archive = len(pages) >= _MANY_PAGES and sum(file.size for file in pages) > data_bytes
        if is_archive or not data_bytes:
            return found
        return self._without(found, [file.uri for file in pages], "text or HTML among data files")

    def _without(self, found: list[InputFile], uris: list[str], why: str) -> list[InputFile]:
        for uri in uris:
            self.listing.skip(uri, why)
        skipped = set(uris)
        return [file for file in found if file.uri not in skipped]

    def _named(self, entry: Entry) -> list[InputFile]:
        if self._file(entry) is None:
            raise InputError(
                f"The name of {entry.uri} does not give a format that can be read. Pass"
                f" --input-format with one of {', '.join(FORMATS)}; unpack a zip or tar first."
            )
        return list(self._below(entry, entry.uri))

    def _below(self, entry: Entry, given: str) -> Iterator[InputFile]:
        inside = entry.uri.removeprefix(given).split("/")
        path = entry.uri.removeprefix(self.root)
        folder = path if entry.is_dir else path.rpartition("/")[0]
        if side_file := self.side_file(entry.uri, given):
            self.listing.skip(*side_file)
        elif any(name.startswith((".", "_", "~$")) and "=" not in name for name in inside):
            if not _MARKER.fullmatch(entry.name):
                self.listing.skip(entry.uri, "named _* or .*")
        elif self.window and f"{entry.uri}/" != self.root and not self.window.may_reach(folder):
            self.listing.skip(entry.uri, "outside the window")
        elif entry.is_dir:
            children = self.files.entries(entry.uri)
            names = {child.name for child in children}
            self.side_files[entry.uri] = side_files(self.files, entry.uri, names)
            for child in children:
                yield from self._below(child, given)
        elif (file := self._file(entry)) is None:
            self.listing.skip(entry.uri, "of no known format")
        elif not entry.size:
            self.listing.skip(entry.uri, "empty")
        else:
            yield file

    def side_file(self, uri: str, given: str) -> tuple[str, str] | None:
        """The path to skip, and why. A glob may have matched something deep inside it."""
        folder = given
        for name in filter(None, uri.removeprefix(given).split("/")):
            if folder not in self.side_files:
                self.side_files[folder] = {}
                with suppress(PermissionError):  # a file may be open to us, and its folder not
                    names = set(self.files.list(folder))
                    self.side_files[folder] = side_files(self.files, folder, names)
            if why := self.side_files[folder].get(name):
                return join(folder, name), why
            folder = join(folder, name)
        return None

    def _file(self, entry: Entry) -> InputFile | None:
        name, format, compression = parse_name(printable(entry.uri.removeprefix(self.root)))
        if self.settings.input_format != AUTO:
            format = self.settings.input_format
        if format is None:
            return None
        local = isinstance(self.files, LocalFiles)
        return InputFile(entry.uri, format, compression, entry.size, entry.modified, name, local)
