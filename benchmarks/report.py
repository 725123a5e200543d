"""The cost of a run's report: `python -m benchmarks.report RUN`.

Builds the page, opens it and searches it. `--picture FILE --at ADDRESS` takes a screenshot too.
"""

import argparse
import resource
import shutil
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyarrow as pa

from commonality_spark.report.page import render_report
from commonality_spark.store.reading import open_run

READY = "body[aria-busy=false]"


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=quiet)


def cpu_seconds():
    """Of this process and the browser's."""
    total = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


@contextmanager
def timed(step):
    wall, cpu = time.perf_counter(), cpu_seconds()
    yield
    print(f"{step:16}{time.perf_counter() - wall:6.2f} s, {cpu_seconds() - cpu:5.2f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--picture", metavar="FILE")
    parser.add_argument("--at", metavar="ADDRESS", default="", help="such as '#story-1'")
    args = parser.parse_args()
    run = open_run(args.run)
    pa.array([0])  # Arrow's first array imports pandas, which a job has settled by now
    with timed("build"):
        report = render_report(run, run.uri)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    articles = run.manifest["counts"]["accepted"]
    print(
        f"{articles:,} articles: a file of {len(report) / 1e6:.1f} MB, in {peak:.0f} MB of memory"
    )

    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        path.write_bytes(report)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.wait_for_timeout(3000)  # the browser's own start
        with timed("open"):
            page.goto(path.as_uri() + args.at)
            page.wait_for_selector(READY)
        if args.picture:
            page.screenshot(path=args.picture)
        for step, words in ("first search", "bank"), ("next search", "oil price"):
            with timed(step):
                page.fill("#search", words)


if __name__ == "__main__":
    main()
