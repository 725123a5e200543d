"""Blocks as the records that Spark caches, shuffles and collects: their pickles, cut up.

The JVM and Python copy a record several times. That is five times as fast while it fits in the
processor's cache.
"""

import io
import pickle
from collections.abc import Iterable, Iterator
from typing import Any

RECORD_BYTES = 1 << 18


def to_records(value: Any) -> list[bytes]:
    sink = _Sink()
    with io.BufferedWriter(sink, RECORD_BYTES) as stream:
        _Pickler(stream, protocol=5).dump(value)
    return sink.records


def from_records(records: Iterable[bytes]) -> Iterator[Any]:
    """The values whose records these are, end to end."""
    with io.BufferedReader(_Source(iter(records))) as stream:
        while stream.peek(1):
            yield pickle.load(stream)


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self.records: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.records.append(bytes(data[:RECORD_BYTES]))
        return len(self.records[-1])


class _Source(io.RawIOBase):
    def __init__(self, records: Iterator[bytes]) -> None:
        self._records = records
        self._record = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._record.readinto(buffer):
            return size
        self._record = io.BytesIO(next(self._records, b""))
        return self._record.readinto(buffer)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A slice of an Arrow array would otherwise take the whole array along."""
        import pyarrow as pa

        if isinstance(value, pa.Array) and 2 * value.nbytes < value.get_total_buffer_size():
            return pa.concat_arrays([value]).__reduce__()
        return NotImplemented
