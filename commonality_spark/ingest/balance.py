"""Equal work for every task: first by the files' sizes, and then, if that missed, by the text's."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from commonality_spark.ingest.formats.piece import Piece, is_utf8
from commonality_spark.ingest.listing import InputFile
from commonality_spark.settings.input import InputSettings

BLOCK_BYTES = 50_000_000
_SMALLEST_BLOCK = 100_000
_TOLERANCE = 1.25  # a shuffle costs more than an imbalance below this
_OPENING_BYTES = 200  # what opening a file costs, in bytes of text


def block_count(size: float, cores: int) -> int:
    return max(1, min(ceil(size / BLOCK_BYTES / cores) * cores, int(size // _SMALLEST_BLOCK)))


def plan_tasks(
    files: Sequence[InputFile], cores: int, settings: InputSettings
) -> list[list[Piece]]:
    """The files laid end to end and cut evenly; one that cannot be cut goes by its middle."""
    weights = [*map(weight_of, files)]
    count = block_count(sum(weights), cores)
    share = ceil(sum(weights) / count)
    tasks: list[list[Piece]] = [[] for _ in range(count)]
    offset = 0
    for file, weight in zip(files, weights, strict=True):
        if _can_cut(file, settings):
            for task in range(offset // share, (offset + weight - 1) // share + 1):
                start, end = (
                    min(max(edge * share - offset, 0), weight) * file.size // weight
                    for edge in (task, task + 1)
                )
                if start < end:
                    tasks[task].append(Piece(file, start, end))
        else:
            tasks[(offset + weight // 2) // share].append(Piece(file))
        offset += weight
    return [task for task in tasks if task]


def weight_of(file: InputFile) -> int:
    """About how many bytes of text it holds."""
    expansion = 3 if file.compression else 2 if file.format in ("parquet", "orc") else 1
    return file.size * expansion + _OPENING_BYTES


def _can_cut(file: InputFile, settings: InputSettings) -> bool:
    by_lines = file.format == "jsonl" and is_utf8(settings)
    return file.compression is None and (by_lines or file.format in ("parquet", "orc"))


def is_balanced(block_sizes: Sequence[int], cores: int) -> bool:
    count, total = len(block_sizes), sum(block_sizes)
    wanted = block_count(total, cores)
    return (
        (count == wanted or (count % cores == 0 and wanted / _TOLERANCE <= count <= 2 * wanted))
        and min(block_sizes) > 0
        and max(block_sizes) <= _TOLERANCE * total / count
    )


def even_count(total: int, largest_row: int, cores: int) -> int:
    """Few enough that every block gets the middle of some row."""
    return max(1, min(block_count(total, cores), total // max(largest_row, 1)))


def even_targets(sizes: np.ndarray, start: int, total: int, count: int) -> np.ndarray:
    """A block for each row, in runs of equal bytes. They come after `start` of `total` bytes."""
    middles = start + np.cumsum(sizes) - (sizes + 1) // 2
    return middles * count // max(total, 1)
