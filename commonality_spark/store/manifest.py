"""The manifest, which is written last and so marks a folder as complete."""

import json
from typing import Any

from commonality_spark.engine.files import Files, join
from commonality_spark.errors import InputError
from commonality_spark.store.layout import FORMAT_VERSION, MANIFEST


def damaged(uri: str, fault: str) -> InputError:
    return InputError(
        f"{uri} is damaged: {fault}. Restore it from a backup, or move it away and run again."
    )


def parse_manifest(data: bytes) -> dict[str, Any] | None:
    """None if these bytes are not a manifest of ours, of whatever version."""
    try:
        manifest = json.loads(data)
    except ValueError:
        return None
    is_ours = isinstance(manifest, dict) and isinstance(manifest.get("format_version"), int)
    return manifest if is_ours else None


def manifest_bytes(manifest: dict[str, Any]) -> bytes:
    text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="replace")  # a path may not be UTF-8


def manifest_at(files: Files, uri: str) -> dict[str, Any] | None:
    try:
        return parse_manifest(files.read_bytes(join(uri, MANIFEST)))
    except (FileNotFoundError, NotADirectoryError):
        return None


def top_names(manifest: dict[str, Any]) -> set[str]:
    """The result's own files and folders, as against what a user put beside them."""
    return {path.partition("/")[0] for path in manifest.get("files", ())}


def read_manifest(files: Files, uri: str) -> dict[str, Any]:
    if not files.exists(join(uri, MANIFEST)):
        raise damaged(uri, f"it has no {MANIFEST}")
    manifest = parse_manifest(files.read_bytes(join(uri, MANIFEST)))
    if manifest is not None and manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{uri} has format version {manifest['format_version']}, and this program reads "
            f"version {FORMAT_VERSION}. Upgrade commonality-spark."
        )
    if manifest is None or "kind" not in manifest or not isinstance(manifest.get("files"), dict):
        raise damaged(uri, f"its {MANIFEST} cannot be read")
    return manifest
