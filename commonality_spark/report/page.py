"""report.html: the clusters as JSON, with the style and script that show them, in one file."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import PurePosixPath
from string import Template
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.report.changes import changes_of
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import REPORT
from commonality_spark.store.reading import Run

# With the page itself, these keep any report under 20 MB.
LIST_BYTES, DETAIL_BYTES = 11_000_000, 8_000_000
_DETAILS = (
    *("cluster", "distinct_articles", "sources", "commonality", "terms", "pairs"),
    *("key_sentences", "representatives", "timeline", "timeline_days", "related"),
)
_SCRIPTS = ("elements.js", "charts.js", "detail.js", "changes.js", "explorer.js")


def write_report(folder: Folder) -> None:
    """Add the page to a run whose tables are written, but which is not yet sealed."""
    run = Run(folder.uri, folder.manifest | {"files": folder.files.sizes(folder.uri)}, folder.files)
    lineage = run.table("lineage") if run.has("lineage") else None
    folder.write_bytes(REPORT, render_report(run.manifest, run.table("clusters"), lineage).encode())


def render_report(
    manifest: dict[str, Any], clusters: pa.Table, lineage: pa.Table | None = None
) -> str:
    """Where not all clusters fit, the largest are kept, and the page says so."""
    clusters = clusters.sort_by([("size", "descending"), ("cluster", "ascending")])
    changes = None if lineage is None else changes_of(lineage, clusters)
    featured = pa.array([] if changes is None else _featured(changes), pa.int64())
    first = pc.is_in(clusters["cluster"], featured).to_numpy(zero_copy_only=False)
    order = np.argsort(~first, kind="stable")
    dates = pc.min(clusters["first_date"]).as_py(), pc.max(clusters["last_date"]).as_py()
    overview = {
        "inputs": [PurePosixPath(uri).name for uri in manifest.get("inputs", ())[:3]],
        "counts": manifest["counts"],
        "reasons": manifest["reasons"],
        "method": manifest["method"],
        "dates": dates,
        "changes": changes,
    }
    script = "\n".join(map(_asset, _SCRIPTS))
    return Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        overview=_json(overview).decode(),
        listed=_within(LIST_BYTES, _rows(_listing(clusters), order)),
        details=_within(DETAIL_BYTES, _rows(clusters.select(_DETAILS), order)),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets").joinpath(name).read_text(encoding="utf-8")


def _featured(changes: dict[str, Any]) -> list[int]:
    return [row["cluster"] for kind in changes.values() for row in kind["rows"] if row["cluster"]]


def _json(value: Any) -> bytes:
    """With no `<`, no text can end the element that holds it."""
    return orjson.dumps(value).replace(b"<", rb"\u003c")


def _listing(clusters: pa.Table) -> pa.Table:
    """Dates are day numbers, and a story named as its event has no name: both save bytes."""
    same_name = pc.equal(clusters["parent_name"], clusters["name"])
    return pa.table(
        {
            **{name: clusters[name] for name in ("cluster", "parent", "name", "size")},
            **{name: clusters[name].cast(pa.int32()) for name in ("first_date", "last_date")},
            "parent_name": pc.if_else(same_name, "", clusters["parent_name"]),
        }
    )


def _rows(table: pa.Table, order: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """In batches, so that rows past the budget are never converted."""
    table = table.combine_chunks()
    for start in range(0, len(order), 512):
        batch = table.take(order[start : start + 512])
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _within(budget: int, rows: Iterable[Any]) -> str:
    """A JSON array of the first rows that fit."""
    kept = []
    for row in map(_json, rows):
        budget -= len(row) + 1
        if budget < 0:
            break
        kept.append(row)
    return f"[{b','.join(kept).decode()}]"
