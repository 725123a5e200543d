"""Files that only Hadoop can open, as the same pieces that local files give."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files_spark import FileLines, file_lines, whole_files
from commonality_spark.errors import InputError
from commonality_spark.ingest import balance
from commonality_spark.ingest.formats.piece import Piece, is_utf8
from commonality_spark.ingest.listing import InputFile
from commonality_spark.settings.input import InputSettings

STREAM_ABOVE_BYTES = 32 << 20  # a smaller file reaches its task in one piece
MAX_WHOLE_BYTES = 1 << 30
_UNPACKED = (".gz", ".bz2")  # by Spark, on the way
_MISREAD = (".zst", ".lz4")  # Hadoop would try codecs that are missing or have another format
_TEXT = ("jsonl", "json", "csv", "tsv", "warc", "feed")  # a last line feed changes nothing


def hadoop_pieces(
    engine: Engine, files: Sequence[InputFile], settings: InputSettings
) -> list[Blocks]:
    whole: dict[str, InputFile] = {}
    split: dict[str, InputFile] = {}
    streamed: dict[str, InputFile] = {}
    for file in files:
        if file.size <= STREAM_ABOVE_BYTES or not _can_stream(file, settings):
            whole[file.uri] = _checked(file)
        elif file.format == "jsonl" and is_utf8(settings) and not _unpacked(file).compression:
            split[file.uri] = _unpacked(file)
        else:
            streamed[file.uri] = file
    sources: list[Blocks] = []
    if whole:
        contents = whole_files(engine, list(whole), _partition_bytes(whole, engine.cores))
        sources.append(contents.map(_whole, engine.share(whole)))
    if split:
        lines = file_lines(engine, list(split), _partition_bytes(split, engine.cores))
        sources.append(lines.map(_split, engine.share(split)))
    for ending in sorted(set(map(_ending, streamed.values()))):
        uris = [uri for uri, file in streamed.items() if _ending(file) == ending]
        sources.append(file_lines(engine, uris, ending=ending).map(_copied, engine.share(streamed)))
    return sources


def _can_stream(file: InputFile, settings: InputSettings) -> bool:
    """Whether its lines give back its bytes. Only a size tells if the last ended in a line feed."""
    if file.uri.endswith(_UNPACKED):
        return file.format in _TEXT and "a\n".encode(settings.encoding).endswith(b"a\n")
    return not file.uri.endswith(_MISREAD)


def _ending(file: InputFile) -> str:
    """Each line costs a Spark row, so a crawl goes by its records."""
    return "\r\n\r\n" if file.format == "warc" else "\n"


def _unpacked(file: InputFile) -> InputFile:
    return replace(file, compression=None) if file.uri.endswith(_UNPACKED) else file


def _checked(file: InputFile) -> InputFile:
    if file.size > MAX_WHOLE_BYTES:
        raise InputError(
            f"{file.uri} has {file.size:,} bytes, and away from a local disk a file compressed"
            " this way is limited to 1 GB. Split it, or unpack it."
        )
    return file


def _partition_bytes(files: dict[str, InputFile], cores: int) -> int:
    count = balance.block_count(sum(map(balance.weight_of, files.values())), cores)
    return ceil(sum(file.size for file in files.values()) / count)


def _whole(contents: Iterator[tuple[str, bytes]], files: dict[str, InputFile]) -> Iterator[Piece]:
    return (Piece(files[uri], content=content) for uri, content in contents)


def _split(parts: list[FileLines], files: dict[str, InputFile]) -> list[Piece]:
    return [Piece(files[part.uri], part.partition, content=part.lines) for part in parts]


def _copied(parts: list[FileLines], files: dict[str, InputFile]) -> Iterator[Piece]:
    """Through the executor's disk, as readers seek in a file and open it twice."""
    folder = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0] or None
    for part in parts:
        file = files[part.uri]
        ending = _ending(file).encode()
        with tempfile.NamedTemporaryFile(dir=folder) as copy:
            copy.writelines(line + ending for line in part.lines)
            copy.flush()
            if not file.uri.endswith(_UNPACKED):
                copy.truncate(min(file.size, copy.tell()))
            yield Piece(_unpacked(file), copy=copy.name)
