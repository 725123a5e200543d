"""The files of `model/`: the run's groups, which part serves each day, and the parts."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import pyarrow as pa

from commonality_spark.core.spans import EARLIEST, PartsByDay, date_of, day_of
from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.model import schemas
from commonality_spark.model.part_files import json_file, part_paths
from commonality_spark.store.layout import FORMAT_VERSION
from commonality_spark.store.manifest import damaged


def top_files(by_day: PartsByDay, clusters: pa.Table, stories: pa.Table) -> dict[str, bytes]:
    """Those beside the parts' folders. The tables are CLUSTERS and STORIES."""
    spans = [
        {"from": None if start == EARLIEST else str(date_of(start)), "part": part}
        for start, part in zip(by_day.starts, by_day.parts, strict=True)
    ]
    return {
        "clusters.parquet": parquet_bytes(clusters.sort_by("id"), is_read_whole=True),
        "stories.parquet": parquet_bytes(stories.sort_by("id"), is_read_whole=True),
        schemas.DOCUMENT: json_file({"format_version": FORMAT_VERSION, "parts": spans}),
    }


def read_document(read: Callable[[str], bytes]) -> dict[str, Any]:
    document = json.loads(read(schemas.DOCUMENT))
    if document["format_version"] > FORMAT_VERSION:
        raise ValueError("a later format version")
    return document


def parts_by_day(document: dict[str, Any]) -> PartsByDay:
    """A model of format 1 or 2 is one part."""
    if document["format_version"] < 3:
        return PartsByDay()
    spans = document["parts"]
    later = (day_of(date.fromisoformat(span["from"])) for span in spans[1:])
    return PartsByDay((EARLIEST, *later), tuple(span["part"] for span in spans))


def read_part_files(read: Callable[[str], bytes], part: int) -> dict[str, bytes]:
    folder = schemas.part_folder(part)
    document = read(f"{folder}/{schemas.PART_DOCUMENT}")
    files = {name: read(f"{folder}/{name}") for name in part_paths(document)}
    return files | {schemas.PART_DOCUMENT: document}


@contextmanager
def damage_reported(source: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, OSError, pa.ArrowException) as error:
        raise damaged(source, f"its model cannot be read ({error})") from error
