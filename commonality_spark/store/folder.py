"""A result folder while it is written, out of readers' sight."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from commonality_spark.engine.files import Files, join
from commonality_spark.errors import InputError
from commonality_spark.store.commit import Commit, was_interrupted
from commonality_spark.store.layout import FORMAT_VERSION, MANIFEST, STAGING
from commonality_spark.store.manifest import manifest_at, manifest_bytes

if TYPE_CHECKING:
    import pyarrow as pa

    from commonality_spark.store.reading import Run

_PASSWORD = re.compile(r"^(\w+://)[^/@:]*:[^@]*@")
_WRONG_PLACE = (PermissionError, NotADirectoryError, FileExistsError)


class Folder:
    """Names that start with a dot or an underscore are scratch, and no part of the result."""

    def __init__(self, files: Files, uri: str, kind: str, destination: str) -> None:
        self.files = files
        self.uri = uri
        self.destination = destination  # where it will be once committed
        self.manifest: dict[str, Any] = {"format_version": FORMAT_VERSION, "kind": kind}
        self._promised: set[str] = set()

    def path(self, name: str) -> str:
        """Where to write a file or a table, which must then be there when the folder is sealed."""
        self._promised.add(name)
        return join(self.uri, name)

    def write_bytes(self, name: str, data: bytes) -> None:
        self.files.write_bytes(self.path(name), data)

    def write_table(self, name: str, table: "pa.Table") -> None:
        from commonality_spark.engine.frames import parquet_bytes

        self.write_bytes(name, parquet_bytes(table))

    def carry(self, run: "Run", name: str, to: str | None = None) -> None:
        """Take over a file or a folder from an earlier run on the same file system, unchanged."""
        target = self.path(to or name)
        for path in run.manifest["files"]:
            if f"{path}/".startswith(f"{name}/"):
                self.files.copy(join(run.uri, path), target + path.removeprefix(name))

    def seal(self) -> None:
        """Write the manifest, with each file's size so that damage shows."""
        sizes = self.files.sizes(self.uri)
        present = {name for path in sizes for name in _with_parents(path)}
        if missing := sorted(filter(_is_visible, self._promised - present)):
            raise OSError(f"{missing[0]} vanished from {self.uri}, so nothing was committed.")
        if "inputs" in self.manifest:  # manifests get passed around
            self.manifest["inputs"] = [*map(without_password, self.manifest["inputs"])]
        self.manifest["created"] = datetime.now(UTC).isoformat(timespec="seconds")
        self.manifest["files"] = {path: sizes[path] for path in sorted(filter(_is_visible, sizes))}
        self.write_bytes(MANIFEST, manifest_bytes(self.manifest))


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _is_visible(path: str) -> bool:
    return not any(name.startswith((".", "_")) for name in path.split("/"))


def without_password(uri: str) -> str:
    return _PASSWORD.sub(r"\1", uri)


def check_output(files: Files, uri: str, kind: str, overwrite: bool) -> None:
    """Refuse a place that holds anything but, with `overwrite`, a result of the same kind."""
    if not files.exists(uri):
        return
    if not files.is_dir(uri):
        raise InputError(f"{uri} is a file. Give --out a new folder.")
    if set(files.list(uri)) <= {STAGING}:
        return
    manifest = manifest_at(files, uri)
    if manifest is None and was_interrupted(files, join(uri, STAGING)):
        return
    if manifest is None or manifest.get("kind") != kind:
        raise InputError(
            f"{uri} already exists and holds something other than {kind} output, "
            "which --overwrite never replaces. Give --out a new or empty folder."
        )
    if "run" in manifest:
        raise InputError(f"{uri} belongs to a store, whose runs never change. Give another --out.")
    if not overwrite:
        raise InputError(f"{uri} already exists. Pass --overwrite, or give another --out.")


@contextmanager
def whole_folder(files: Files, uri: str, kind: str, overwrite: bool = False) -> Iterator[Folder]:
    """A folder whose contents move to `uri` if the block succeeds.

    It is staged inside `uri`, which may be a mount point or a link and so cannot be renamed itself.
    Files that the user put beside an earlier result stay.
    """
    existed, earlier = files.exists(uri), manifest_at(files, uri)
    check_output(files, uri, kind, overwrite)
    commit = Commit(
        files,
        area=join(uri, STAGING),
        target=uri,
        is_open=lambda: manifest_at(files, uri) in (earlier, None),
        if_lost=f"Another job wrote {uri} meanwhile; its result was kept.",
    )
    try:
        with staged(commit, kind, shown_as=uri) as folder:
            yield folder
    except BaseException:
        if not existed:
            files.delete_if_empty(uri)
        raise


@contextmanager
def staged(commit: Commit, kind: str, shown_as: str) -> Iterator[Folder]:
    """A folder that is sealed and committed if the block succeeds, and else removed."""
    folder = Folder(commit.files, commit.staging, kind, commit.target)
    with commit.abandoned_on_failure():
        try:
            commit.begin()
        except OSError as error:
            if not isinstance(error, _WRONG_PLACE) and error.errno != errno.EROFS:
                raise
            raise InputError(
                f"Cannot write to {shown_as}: {error.strerror or error}. Give another folder."
            ) from error
        yield folder
        folder.seal()
        commit.finish(folder.manifest)
