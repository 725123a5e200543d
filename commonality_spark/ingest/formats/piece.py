"""The part of a file that one task reads, and what a reader gives back."""

import codecs
import io
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import pyarrow as pa

from commonality_spark.ingest.listing import InputFile
from commonality_spark.settings.input import InputSettings

UNREADABLE = "unreadable"
_BUFFER_BYTES = 1 << 18
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadRow(Exception):
    """Raised or yielded for a row that goes to the rejects."""

    def __init__(self, detail: str, excerpt: str = "", reason: str = UNREADABLE) -> None:
        super().__init__(detail)
        self.detail = detail
        self.excerpt = excerpt
        self.reason = reason


Records = Iterator[tuple[int, dict[str, Any] | BadRow | None]]  # by row from 1; None if blank


@dataclass(frozen=True)
class Piece:
    file: InputFile
    start: int = 0  # it has the rows that start in these bytes
    end: int | None = None
    content: Any = None  # bytes, lines or an Arrow table, where the task cannot open the file

    def open(self) -> BinaryIO:
        """The bytes, decompressed."""
        raw: BinaryIO = (
            open(self.file.uri, "rb", buffering=_BUFFER_BYTES)  # noqa: SIM115, PTH123
            if self.content is None
            else io.BytesIO(self.content)
        )
        if self.file.compression is None:
            return raw
        if self.file.compression == "xz":
            raw.close()
            source = self.file.uri if self.content is None else io.BytesIO(self.content)
            return cast(BinaryIO, lzma.open(source))
        stream = pa.CompressedInputStream(raw, self.file.compression)
        return io.BufferedReader(stream, _BUFFER_BYTES)

    def open_text(self, settings: InputSettings) -> io.TextIOWrapper:
        """Undecodable bytes stay as surrogates, so that only their row is rejected, by name."""
        encoding = "utf-8-sig" if is_utf8(settings) else settings.encoding
        return io.TextIOWrapper(self.open(), encoding, "surrogateescape", newline="")


def is_utf8(settings: InputSettings) -> bool:
    return codecs.lookup(settings.encoding).name == "utf-8"


def undecodable(text: str, encoding: str) -> str | None:
    """What is wrong with text that holds surrogates."""
    if not (found := _SURROGATE.search(text)):
        return None
    code = ord(found[0])
    after = f' after "{text[max(0, found.start() - 20) : found.start()]}"' if found.start() else ""
    if not 0xDC80 <= code <= 0xDCFF:
        return f"\\u{code:x}{after} is half a character"
    return (
        f"the byte 0x{code - 0xDC00:02x}{after} is not valid {encoding}; pass --encoding with the"
        " file's own, such as cp1252, cp932 or utf-16"
    )
