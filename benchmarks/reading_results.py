"""The cost of reading a result: `python -m benchmarks.reading_results RUN [--clusters N]`.

Times `show` on RUN, and writes and opens a report of N clusters, made by repeating RUN's.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from commonality_spark.report.page import render_report
from commonality_spark.store.reading import open_run

COMMAND = [sys.executable, "-c", "from commonality_spark.cli import main; raise SystemExit(main())"]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=quiet)


def repeated_report(run, count):
    """Three clusters to a parent."""
    clusters = run.table("clusters")
    clusters = clusters.take(np.arange(count) % len(clusters))
    for name, values in ("cluster", np.arange(count) + 1), ("parent", np.arange(count) // 3 + 1):
        clusters = clusters.set_column(
            clusters.schema.get_field_index(name), name, pa.array(values)
        )
    manifest = run.manifest | {"counts": run.manifest["counts"] | {"clusters": count}}
    return render_report(manifest, clusters)


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--clusters", type=int, default=100_000)
    args = parser.parse_args()
    run = open_run(args.run)
    largest = str(run.table("clusters", ["cluster"])["cluster"][0])
    print(f"{run.manifest['counts']['clusters']:,} clusters; the best of 3")
    story = str(run.table("clusters", ["parent"])["parent"][0])
    views = [[], [largest], [largest, "--articles"], ["--search", "bank"], ["--csv"]]
    for extra in [*views, ["--stories"], ["--story", story], ["--from", "2000-01-01"]]:
        command = [*COMMAND, "show", args.run, *extra]
        times = [seconds(lambda c=command: subprocess.check_output(c)) for _ in range(3)]
        print(f"show {' '.join(extra):24}{min(times):6.2f} s")

    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        writing = seconds(lambda: path.write_bytes(repeated_report(run, args.clusters).encode()))
        page = browser.new_page()
        opening = seconds(lambda: (page.goto(path.as_uri()), page.wait_for_selector("#detail h2")))
        searching = seconds(lambda: page.fill("#search", "bank"))
        print(
            f"A report of {args.clusters:,} clusters: {path.stat().st_size / 1e6:.1f} MB, written "
            f"in {writing:.2f} s, opened in {opening:.2f} s, first searched in {searching:.2f} s"
        )


if __name__ == "__main__":
    main()
