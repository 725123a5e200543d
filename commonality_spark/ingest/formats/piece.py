"""The part of a file that one task reads, and what a reader gives back."""

import codecs
import io
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, AnyStr, BinaryIO, cast

import pyarrow as pa

from commonality_spark.ingest.listing import InputFile
from commonality_spark.settings.input import InputSettings

UNREADABLE, TOO_LARGE = "unreadable", "too_large"
MAX_ROW_LENGTH = 64 << 20  # room for the largest article, with its escapes or markup
MAX_DOCUMENT_LENGTH = 512 << 20  # of what is parsed whole
_BUFFER_BYTES = 1 << 18
_EXCERPT = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadRow(Exception):
    """Raised or yielded for a row that goes to the rejects."""

    def __init__(self, detail: str, excerpt: str = "", reason: str = UNREADABLE) -> None:
        super().__init__(detail)
        self.detail = detail
        self.excerpt = excerpt
        self.reason = reason


class LongRow(BadRow):
    """A line or page that is passed over without being held in memory."""

    def __init__(self, length: int, start: str | bytes) -> None:
        excerpt = start if isinstance(start, str) else start.decode(errors="replace")
        detail = f"{length:,} bytes or more, and the limit for a row is {MAX_ROW_LENGTH:,}"
        super().__init__(detail, excerpt, TOO_LARGE)
        self.length = length


@dataclass(frozen=True)
class Skipped:
    """A file, or a `part` of one, that was never meant to hold articles."""

    why: str
    part: str = ""


# By row from 1; None if blank.
Records = Iterator[tuple[int, dict[str, Any] | BadRow | Skipped | None]]


@dataclass(frozen=True)
class Piece:
    file: InputFile
    start: int = 0  # it has the rows that start in these bytes
    end: int | None = None
    content: Any = None  # bytes, lines or an Arrow table, where the task cannot open the file
    copy: str | None = None  # or a copy of it on the executor's disk

    @property
    def path(self) -> str:
        return self.copy or self.file.uri

    def open(self) -> BinaryIO:
        """The bytes, decompressed."""
        raw: BinaryIO = (
            open(self.path, "rb", buffering=_BUFFER_BYTES)  # noqa: SIM115, PTH123
            if self.content is None
            else io.BytesIO(self.content)
        )
        if self.file.compression is None:
            return raw
        if self.file.compression == "xz":
            raw.close()
            source = self.path if self.content is None else io.BytesIO(self.content)
            return cast(BinaryIO, lzma.open(source))
        stream = pa.CompressedInputStream(raw, self.file.compression)
        return io.BufferedReader(stream, _BUFFER_BYTES)

    def open_text(self, settings: InputSettings) -> io.TextIOWrapper:
        """Undecodable bytes stay as surrogates, so that only their row is rejected, by name."""
        encoding = "utf-8-sig" if is_utf8(settings) else settings.encoding
        return io.TextIOWrapper(self.open(), encoding, "surrogateescape", newline="")


def bounded_lines(stream: IO[AnyStr]) -> Iterator[AnyStr | LongRow]:
    while line := stream.readline(MAX_ROW_LENGTH):
        if len(line) < MAX_ROW_LENGTH or _is_whole(line):
            yield line
        else:
            line = line[:_EXCERPT]
            yield LongRow(MAX_ROW_LENGTH + skip_line(stream), line)


def skip_line(stream: IO[AnyStr]) -> int:
    """The length of what was left of the line."""
    length = 0
    while part := stream.readline(_BUFFER_BYTES):
        length += len(part)
        if _is_whole(part):
            break
    return length


def _is_whole(line: str | bytes) -> bool:
    return line[-1] in (("\n", "\r") if isinstance(line, str) else (ord("\n"),))


def read_row(stream: IO[AnyStr]) -> AnyStr | LongRow:
    """All of a stream that is one article."""
    content = _read_up_to(stream, MAX_ROW_LENGTH)
    return LongRow(MAX_ROW_LENGTH, "") if content is None else content


def read_document(stream: IO[AnyStr]) -> AnyStr:
    if (content := _read_up_to(stream, MAX_DOCUMENT_LENGTH)) is None:
        raise BadRow(
            "a document is limited to 512 MB; split it, or save it as JSON Lines", reason=TOO_LARGE
        )
    return content


def _read_up_to(stream: IO[AnyStr], limit: int) -> AnyStr | None:
    """In parts, as one read would reserve the whole limit, and twice over for text."""
    parts, length = [], 0
    while part := stream.read(_BUFFER_BYTES):
        parts.append(part)
        if (length := length + len(part)) > limit:
            return None
    return part.join(parts)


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
