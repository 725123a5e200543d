"""The sample archive, and plain readers of results that do not use the package."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

SAMPLE = Path(__file__).resolve().parents[1] / "examples" / "news.jsonl"
FORMAT_1 = Path(__file__).resolve().parent / "store" / "format_1"  # as released; never remade


def sample_rows():
    return [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


def largest_story():
    labels = [row["label"] for row in sample_rows()]
    return max(sorted(labels), key=labels.count)


def reprint_of(row):
    return row | {"id": f"reprint-{row['id']}", "source": "Another outlet"}


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def rows_of(run, name):
    parts = sorted((run / name).glob("*.parquet"))
    return [row for part in parts for row in pq.ParquetFile(part).read().to_pylist()]


def clusters_of(run, column="cluster"):
    return {row["id"]: row[column] for row in rows_of(run, "assignments")}


def stories_of(run):
    return clusters_of(run, "story")


def groups_of(run, column="cluster"):
    """The clusters, or the stories, as sets of article ids, whatever their own ids."""
    groups = defaultdict(set)
    for article, cluster in clusters_of(run, column).items():
        groups[cluster].add(article)
    return {frozenset(group) for cluster, group in groups.items() if cluster is not None}


def manifest_of(run):
    return json.loads((run / "manifest.json").read_text(encoding="utf-8"))


def digest(folder):
    """A hash of every file below a folder, by its path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}
