"""Reading files through `pyarrow.fs`, which needs no JVM."""

import pyarrow as pa
from pyarrow import fs

from commonality_spark.engine.files import is_local, local_path, scheme_of
from commonality_spark.errors import InputError

# Hadoop's names for the stores that Arrow knows by others.
_ARROW_SCHEMES = {"s3a": "s3", "s3n": "s3"}


class ArrowFiles:
    """The files at and under `root`."""

    def __init__(self, root: str) -> None:
        self._root = root.rstrip("/")
        if is_local(root):
            self._system, self._base = fs.LocalFileSystem(), local_path(root).absolute()
        else:
            scheme = scheme_of(root)
            known = _ARROW_SCHEMES.get(scheme, scheme) + root[len(scheme) :]
            try:
                self._system, self._base = fs.FileSystem.from_uri(known)
            except (pa.ArrowException, OSError) as error:
                raise InputError(
                    f"Cannot open {root} without Spark ({error}). Copy it to a local folder."
                ) from error
        self.atomic_rename = self._system.type_name in ("local", "hdfs")

    def exists(self, uri: str) -> bool:
        return self._system.get_file_info(self._path(uri)).type != fs.FileType.NotFound

    def is_dir(self, uri: str) -> bool:
        return self._system.get_file_info(self._path(uri)).type == fs.FileType.Directory

    def sizes(self, uri: str) -> dict[str, int]:
        folder = self._path(uri)
        found = self._system.get_file_info(fs.FileSelector(folder, recursive=True))
        return {item.path[len(folder) + 1 :]: item.size for item in found if item.is_file}

    def open(self, uri: str) -> pa.NativeFile:
        return self._system.open_input_file(self._path(uri))

    def read_bytes(self, uri: str) -> bytes:
        with self.open(uri) as file:
            return file.read()

    def list(self, uri: str) -> list[str]:
        found = self._system.get_file_info(fs.FileSelector(self._path(uri), allow_not_found=True))
        return [item.base_name for item in found]

    def _path(self, uri: str) -> str:
        return (str(self._base).rstrip("/") + uri[len(self._root) :]).rstrip("/")
