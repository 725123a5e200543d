"""What lies among the input and holds no articles: our own results, and a data set's metadata."""

import re
from collections.abc import Collection
from contextlib import suppress

from commonality_spark.engine.files import Files, join
from commonality_spark.store.layout import HIGHEST_ID, LATEST, MANIFEST, RUNS, STAGING
from commonality_spark.store.manifest import parse_manifest, top_names
from commonality_spark.store.own_files import START_BYTES, own_kind

OWN_RESULTS = "holding this program's results"
_METADATA = "describing a data set"
_DESCRIPTORS = re.compile(r"(dataset[_-](infos?|dict|metadata)|datapackage|croissant)\.json")
# These could be the articles themselves, but not beside other data.
_BESIDE_DATA = re.compile(
    r"(?i)(meta|(.*[._-])?metadata|info|config|schema|stats|manifest)\.json"
    r"|(codebook|data[_ -]?dictionary)\.\w+"
)
_DATA = re.compile(r"(?i).*\.(jsonl|ndjson|csv|tsv|parquet|orc|arrow|feather)(\.\w+)?")
_BESIDE_DATASET_INFO = re.compile(r"state\.json|cache-\w+\.arrow")


def side_files(files: Files, folder: str, names: Collection[str]) -> dict[str, str]:
    """Why to skip some of a folder's `names`. What the user put beside a result is still read."""
    described = "dataset_info.json" in names
    has_data = any(_DATA.fullmatch(name) and not _BESIDE_DATA.fullmatch(name) for name in names)
    patterns = [_DESCRIPTORS, *[_BESIDE_DATASET_INFO] * described, *[_BESIDE_DATA] * has_data]
    metadata = (name for pattern in patterns for name in names if pattern.fullmatch(name))
    results = _result_names(files, folder, names)
    return dict.fromkeys(metadata, _METADATA) | dict.fromkeys(results, OWN_RESULTS)


def own_file_kind(files: Files, uri: str) -> str | None:
    with suppress(OSError):  # the task that reads the file reports it
        return own_kind(files.read_bytes(uri, START_BYTES))
    return None


def _result_names(files: Files, folder: str, names: Collection[str]) -> set[str]:
    if RUNS in names and (LATEST in names or HIGHEST_ID in names):
        return {RUNS, LATEST, HIGHEST_ID, STAGING}
    if MANIFEST in names and not files.is_dir(path := join(folder, MANIFEST)):
        manifest = parse_manifest(files.read_bytes(path))
        if manifest and "kind" in manifest:
            return {MANIFEST, STAGING, *top_names(manifest)}
    return set()
