"""Writing a result folder whole or not at all."""

import errno
import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from commonality_spark.engine.files import Files, join
from commonality_spark.errors import InputError
from commonality_spark.store.layout import FORMAT_VERSION, MANIFEST, STAGING
from commonality_spark.store.manifest import parse_manifest, top_names

if TYPE_CHECKING:
    import pyarrow as pa

# Inside a job's staging folder: where the earlier result and other jobs' folders are moved.
_REPLACED = ".replaced"
_INTACT = ".intact"  # in there; missing if the folder was taken away and later writes remade it
_PASSWORD = re.compile(r"^(\w+://)[^/@:]*:[^@]*@")
_PROBE = ".writable"
_WRONG_PLACE = (PermissionError, NotADirectoryError, FileExistsError)


class LostRace(OSError):
    """Another job wrote the same result first."""


class Folder:
    """A result folder being written, out of readers' sight."""

    def __init__(self, files: Files, uri: str, kind: str, destination: str) -> None:
        self.files = files
        self.uri = uri
        self.destination = destination  # where it will be once committed
        self.manifest: dict[str, Any] = {"format_version": FORMAT_VERSION, "kind": kind}

    def require_writable(self, shown_as: str) -> None:
        """Find out now, and not after the work."""
        try:
            self.write_bytes(_PROBE, b"")
        except OSError as error:
            if not isinstance(error, _WRONG_PLACE) and error.errno != errno.EROFS:
                raise
            raise InputError(
                f"Cannot write to {shown_as}: {error.strerror or error}. Give another folder."
            ) from error
        self.files.delete(self.path(_PROBE))

    def path(self, name: str) -> str:
        return join(self.uri, name)

    def write_bytes(self, name: str, data: bytes) -> None:
        self.files.write_bytes(self.path(name), data)

    def write_table(self, name: str, table: "pa.Table") -> None:
        from commonality_spark.engine.frames import parquet_bytes

        self.write_bytes(name, parquet_bytes(table))

    def seal(self) -> None:
        """Write the manifest, with each file's size so that damage shows."""
        if "inputs" in self.manifest:  # manifests get passed around
            self.manifest["inputs"] = [*map(without_password, self.manifest["inputs"])]
        self.manifest["created"] = datetime.now(UTC).isoformat(timespec="seconds")
        self.manifest["files"] = {
            path: size
            for path, size in sorted(self.files.sizes(self.uri).items())
            if not path.rpartition("/")[2].startswith((".", "_"))
        }
        text = json.dumps(self.manifest, indent=2, ensure_ascii=False) + "\n"
        self.write_bytes(MANIFEST, text.encode(errors="replace"))  # a path may not be UTF-8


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
    manifest = _manifest_at(files, uri, MANIFEST)
    if manifest is None and _interrupted(files, uri):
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
    """A staging folder whose contents move to `uri`, manifest last, if the block succeeds.

    It lies inside `uri`, which may be a mount point or a link and so cannot be renamed itself.
    Files that the user put beside an earlier result stay.
    """
    check_output(files, uri, kind, overwrite)
    existed, earlier = files.exists(uri), _manifest_at(files, uri, MANIFEST)
    folder = Folder(files, join(uri, STAGING, uuid.uuid4().hex), kind, uri)
    staged = False
    try:
        folder.require_writable(uri)
        folder.write_bytes(join(_REPLACED, _INTACT), b"")
        staged = True
        yield folder
        folder.seal()
        if _was_taken(folder) or _manifest_at(files, uri, MANIFEST) != earlier:
            raise _lost_race(uri)
    except BaseException as error:
        lost = staged and isinstance(error, Exception) and _was_taken(folder)
        _clear_staging(folder, uri)
        if not existed:
            files.delete_if_empty(uri)
        if lost:
            raise _lost_race(uri) from None
        raise
    try:
        _take_other_jobs(folder, uri)
        won = _manifest_at(files, uri, MANIFEST) in (earlier, None)
        if won:
            _move_into_place(folder, uri)
    except OSError:
        if not _was_taken(folder):
            raise  # what is staged stays, and tells the next job that `uri` is ours
        won = False
    _clear_staging(folder, uri)
    if not won:
        raise _lost_race(uri)


def _take_other_jobs(folder: Folder, uri: str) -> None:
    """Fencing, in place of a lock that a killed job would never release.

    From here on each step is a rename into or out of the job's own staging folder. So a job whose
    folder is taken, be it dead or only slow, can change nothing more.
    """
    for name in folder.files.list(join(uri, STAGING)):
        if not folder.uri.endswith(name):
            with suppress(FileNotFoundError):  # if ours is what is missing, the next step fails
                folder.files.replace(join(uri, STAGING, name), join(folder.uri, _REPLACED, name))


def _move_into_place(folder: Folder, uri: str) -> None:
    files, replaced = folder.files, folder.path(_REPLACED)
    if files.exists(join(uri, MANIFEST)):
        files.replace(join(uri, MANIFEST), join(replaced, MANIFEST))
    # A job that was stopped halfway leaves parts of its own result and of the one before.
    manifests = [path for path in files.sizes(replaced) if path.endswith(MANIFEST)]
    names = top_names(folder.manifest)
    stale = names.union(*(top_names(_manifest_at(files, replaced, at) or {}) for at in manifests))
    for name in stale & set(files.list(uri)):
        files.replace(join(uri, name), join(replaced, name))
    for name in [*sorted(names), MANIFEST]:
        files.replace(folder.path(name), join(uri, name))


def _was_taken(folder: Folder) -> bool:
    return not folder.files.exists(join(folder.uri, _REPLACED, _INTACT))


def _lost_race(uri: str) -> LostRace:
    return LostRace(f"Another job wrote {uri} meanwhile; its result was kept.")


def _clear_staging(folder: Folder, uri: str) -> None:
    with suppress(OSError):
        folder.files.delete(folder.uri)
    folder.files.delete_if_empty(join(uri, STAGING))


def _interrupted(files: Files, uri: str) -> bool:
    """Whether a job was killed while moving its finished result into `uri`."""
    staged = (join(uri, STAGING, name) for name in files.list(join(uri, STAGING)))
    return any(files.is_dir(place) and files.exists(join(place, MANIFEST)) for place in staged)


def _manifest_at(files: Files, uri: str, *names: str) -> dict[str, Any] | None:
    path = join(uri, *names)
    return parse_manifest(files.read_bytes(path)) if files.exists(path) else None
