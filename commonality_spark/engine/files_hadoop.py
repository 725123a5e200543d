"""Files on HDFS, S3 or any other Hadoop file system, through the driver's JVM."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from py4j.protocol import Py4JJavaError

from commonality_spark.engine.files import Entry, Files
from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkContext

_ATOMIC_RENAME = {"hdfs", "webhdfs", "swebhdfs"}  # Hadoop promises it of no other scheme
_ERRORS = {
    "FileNotFoundException": FileNotFoundError,
    "FileAlreadyExistsException": FileExistsError,
    "AccessControlException": PermissionError,
    "AccessDeniedException": PermissionError,
}
_CALL_BYTES = 32 << 20  # py4j holds several copies of what it passes


class HadoopFiles(Files):
    def __init__(self, context: "SparkContext", uri: str) -> None:
        private: Any = context
        self._gateway, self._jvm = private._gateway, private._jvm
        self._hadoop = self._jvm.org.apache.hadoop.fs
        self._path = self._hadoop.Path
        self._configuration = private._jsc.hadoopConfiguration()
        try:
            self._system = self._path(uri).getFileSystem(self._configuration)
        except Exception as error:
            cause = error.java_exception.toString() if isinstance(error, Py4JJavaError) else error
            raise InputError(
                f"Spark cannot open {uri}: {cause}. Check the address, and that its file system's"
                " connector is on Spark's class path (hadoop-aws for s3a://)."
            ) from None
        self.scheme = self._system.getUri().getScheme()
        self.atomic_rename = self.scheme in _ATOMIC_RENAME

    def entry(self, uri: str) -> Entry | None:
        try:
            with _os_errors():
                return _entry(self._system.getFileStatus(self._path(uri)))
        except FileNotFoundError:
            return None

    def entries(self, uri: str) -> list[Entry]:
        if not self.is_dir(uri):
            return []
        with _os_errors():
            return _entries(self._system.listStatus(self._path(uri)))

    def read_bytes(self, uri: str, limit: int | None = None) -> bytes:
        # py4j cannot call a stream's own methods where its class is not public.
        utilities = self._jvm.org.apache.commons.io.IOUtils
        with _os_errors():
            size = self._system.getFileStatus(self._path(uri)).getLen()
            size = size if limit is None else min(size, limit)
            stream = self._system.open(self._path(uri))
            try:
                return b"".join(
                    utilities.readFully(stream, min(_CALL_BYTES, size - start))
                    for start in range(0, size, _CALL_BYTES)
                )
            finally:
                stream.close()

    def write_bytes(self, uri: str, data: bytes) -> None:
        with _os_errors():
            stream = self._system.create(self._path(uri), True)
            try:
                for start in range(0, len(data), _CALL_BYTES):
                    stream.write(bytearray(data[start : start + _CALL_BYTES]))
            finally:
                stream.close()

    def copy(self, source: str, target: str) -> None:
        system, start, end = self._system, self._path(source), self._path(target)
        with _os_errors():
            self._hadoop.FileUtil.copy(system, start, system, end, False, self._configuration)

    def rename(self, source: str, target: str) -> None:
        with _os_errors():
            self._system.mkdirs(self._path(target).getParent())
        try:
            if self.exists(target) and (self.entries(target) or not self.is_dir(target)):
                raise FileExistsError(target)
            self._move(source, target)
        except OSError as error:
            if self.exists(source) and self.entries(target):
                raise FileExistsError(target) from error
            raise

    def replace(self, source: str, target: str) -> None:
        self._move(source, target)

    def _move(self, source: str, target: str) -> None:
        """FileSystem's public rename would move a folder *into* one that a rival has just made.
        The form with options does not: on HDFS it is the one atomic call that FileContext makes,
        and unlike FileContext it exists for every scheme. Resolving sees through viewfs."""
        rename = getattr(self._hadoop, "Options$Rename")
        options = self._gateway.new_array(rename, 1)
        options[0] = rename.OVERWRITE
        with _os_errors():
            start, end = self._system.resolvePath(self._path(source)), self._path(target)
            end = self._path(f"{self._system.resolvePath(end.getParent())}/{end.getName()}")
            system = start.getFileSystem(self._configuration)
            if system.getUri().getScheme() != "file" or self.is_dir(source):
                self._hadoop.FileUtil.rename(system, start, end, options)
                return
            # A local disk behind another scheme: only the public form moves a file's .crc too.
            system.delete(end, False)
            if not system.rename(start, end):
                raise OSError(f"{source} could not be renamed to {target}")

    def delete(self, uri: str) -> None:
        with _os_errors():
            self._system.delete(self._path(uri), True)

    def delete_if_empty(self, uri: str) -> None:
        with suppress(OSError), _os_errors():
            self._system.delete(self._path(uri), False)


def _entry(status: Any) -> Entry:
    uri = status.getPath().toString()
    return Entry(uri, status.isDirectory(), status.getLen(), status.getModificationTime())


def _entries(statuses: Any) -> list[Entry]:
    return sorted(map(_entry, statuses), key=lambda entry: entry.uri)


@contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        cause = error.java_exception
        raise _ERRORS.get(cause.getClass().getSimpleName(), OSError)(cause.toString()) from None
