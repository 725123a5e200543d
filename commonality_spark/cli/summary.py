"""The lines that close a job."""

import argparse
import shlex
import time
from typing import Any

from commonality_spark.cli.job import files_of, is_on_own_disk
from commonality_spark.engine.files import is_local, join
from commonality_spark.text.display import counted


def print_input(manifest: dict[str, Any], uri: str | None) -> None:
    """What was read. `uri` holds the rejects, if they were written."""
    counts = manifest["counts"]
    where = f" (see {join(uri, 'rejects')})" if uri and counts["rejected"] else ""
    print(f"Read {counted(counts['read'], 'row')}: {counts['rejected']:,} rejected{where}.")
    columns = (
        role if role == name else f"{name} as {role}" for role, name in manifest["columns"].items()
    )
    if manifest["columns"]:
        print(f"Columns: {', '.join(columns)}.")
    for note in manifest["notes"]:
        print(note)


def print_clusters(manifest: dict[str, Any]) -> None:
    counts = manifest["counts"]
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in manifest["reasons"].items())
    print(
        f"Found {counted(counts['clusters'], 'cluster')} in "
        f"{counted(counts['accepted'], 'article')}: {counts['assigned']:,} assigned, "
        f"{counts['unassigned']:,} unassigned{f' ({reasons})' if reasons else ''}, "
        f"{counted(counts['duplicates'], 'duplicate')}."
    )
    print_stories(manifest)


def print_stories(manifest: dict[str, Any]) -> None:
    counts = manifest["counts"]
    print(
        f"Stories: {counts['stories']:,}, with {counted(counts['in_story'], 'article')}, "
        f"{counts['in_story'] - counts['assigned']:,} of them in no cluster."
    )


def print_closing(args: argparse.Namespace, uri: str) -> None:
    print(f"Done in {time.perf_counter() - args.started:.1f} s. The results are in {uri}")


def print_results(args: argparse.Namespace, uri: str) -> None:
    print_closing(args, uri)
    if not is_on_own_disk(args, uri) and (entry := files_of(args, uri).entry(uri)):
        uri = entry.uri  # on a cluster, a path without a scheme is on Hadoop's file system
    options = "" if is_local(uri) else " (with this job's Spark options)"
    print(f"Open {join(uri, 'report.html')}, or run: commonality show {shlex.quote(uri)}{options}")


def run_summary(args: argparse.Namespace, manifest: dict[str, Any], uri: str) -> dict[str, Any]:
    """Print a written run's summary, and return what `--summary-json` says of it."""
    print_input(manifest, uri)
    print_clusters(manifest)
    print_results(args, uri)
    return summary_of(manifest, uri)


def summary_of(manifest: dict[str, Any], uri: str | None) -> dict[str, Any]:
    return {"output": uri} | {key: value for key, value in manifest.items() if key != "files"}
