"""Blocks packed for Spark to cache, shuffle or collect.

Spark moves bytes between Python and the JVM at a few hundred megabytes a second. Where executors
share the driver's disk, a large value therefore goes to a file, and Spark moves only its address.
"""

import io
import mmap
import os
import pickle
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_SMALL_BYTES = 1 << 14  # cheaper to carry than to file
_ALIGNMENT = 64


@dataclass(frozen=True)
class Carried:
    pickled: bytes

    def open(self, mapped: bool = False) -> Any:
        return pickle.loads(self.pickled)


@dataclass(frozen=True)
class Filed:
    """A pickle, then each of its arrays, at aligned offsets from `start`."""

    path: Path
    start: int
    sizes: tuple[int, ...]

    def open(self, mapped: bool = False) -> Any:
        """Mapped, only the pages that are used are read, but the file stays open meanwhile."""
        content: Any
        with self.path.open("rb") as file:
            if mapped:
                content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
                content = content[self.start :]
            else:
                import numpy as np

                file.seek(self.start)
                content = np.fromfile(file, np.uint8, sum(map(_aligned, self.sizes))).data
        parts, offset = [], 0
        for size in self.sizes:
            parts.append(content[offset : offset + size])
            offset += _aligned(size)
        return pickle.loads(parts[0], buffers=parts[1:])


Parcel = Carried | Filed


def pack(values: Iterable[Any], folder: Path | None) -> list[Parcel]:
    """With a folder, the large values share one new file in it."""
    if folder is None:
        return [Carried(_pickled(value)) for value in values]
    path = folder / uuid.uuid4().hex
    return [_filed(value, path) for value in values]


def _filed(value: Any, path: Path) -> Parcel:
    buffers: list[pickle.PickleBuffer] = []
    parts = [memoryview(_pickled(value, buffers)), *(buffer.raw() for buffer in buffers)]
    sizes = tuple(part.nbytes for part in parts)
    if sum(sizes) < _SMALL_BYTES:
        return Carried(_pickled(value))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        start = file.seek(0, os.SEEK_END)
        for part in parts:
            file.write(part)
            file.write(bytes(_aligned(part.nbytes) - part.nbytes))
    return Filed(path, start, sizes)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _pickled(value: Any, buffers: list[pickle.PickleBuffer] | None = None) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream, 5, buffer_callback=None if buffers is None else buffers.append).dump(value)
    return stream.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A slice of an Arrow array would otherwise take the whole array along."""
        import pyarrow as pa

        if isinstance(value, pa.Array) and 2 * value.nbytes < value.get_total_buffer_size():
            return pa.concat_arrays([value]).__reduce__()
        return NotImplemented
