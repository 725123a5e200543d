"""Reading awkward input through Hadoop: python -m benchmarks.reading [CASE...] [--master URL]

Each case is read from a viewfs mount of a temporary folder, and its rejects are written back there.
The driver's peak is that of this Python process so far.
"""

import argparse
import json
import os
import random
import resource
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from commonality_spark.engine.frames import write_tables
from commonality_spark.engine.session import open_engine
from commonality_spark.ingest.archive import REJECT_SCHEMA
from commonality_spark.ingest.reading import read_archive
from commonality_spark.settings.input import InputSettings


def line(number, id):
    return json.dumps({"id": f"article-{id}", "text": f"Report {number}. " * 5}) + "\n"


def small_files(folder):
    """2,000 files of 5 articles"""
    for file in range(2000):
        numbers = range(file * 5, file * 5 + 5)
        (folder / f"{file}.jsonl").write_text("".join(map(line, numbers, numbers)))


def crawls(folder):
    """Two WARCs of 1.1 GB, mostly pictures"""
    picture = random.Random(0).randbytes(1_000_000)
    page = b"<html><body><p>" + b"The river flooded the old town. " * 20 + b"</p></body></html>"
    for name in "ab":
        with (folder / f"{name}.warc").open("wb") as file:
            for number in range(1200):
                kind, body = ("image/png", picture) if number % 12 else ("text/html", page)
                head = [
                    *("WARC/1.0", "WARC-Type: resource", "WARC-Date: 2024-01-01T00:00:00Z"),
                    f"WARC-Target-URI: https://example.org/{name}/{number}",
                    *(f"Content-Type: {kind}", f"Content-Length: {len(body)}", "", ""),
                ]
                file.write("\r\n".join(head).encode() + body + b"\r\n\r\n")


def repeats(folder):
    """600,000 articles, each delivered twice"""
    for name in "ab":
        with (folder / f"{name}.jsonl").open("w") as file:
            file.writelines(map(line, range(600_000), range(600_000)))


CASES = {case.__name__: case for case in (small_files, crawls, repeats)}


def cpu_seconds():
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--master", default="local-cluster[2,1,2048]")
    args = parser.parse_args()
    print(
        "| Input | Articles | Rejects | Reading, s | With rejects written, s | CPU s | Driver, MB |"
    )
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        settings = f"spark.hadoop.fs.viewfs.mounttable.news.link./data file://{scratch}\n"
        Path(scratch, "spark-defaults.conf").write_text(settings + "spark.executor.memory 2g\n")
        os.environ["SPARK_CONF_DIR"] = scratch
        with open_engine(args.master, progress=False) as engine:
            engine.spark.range(2).rdd.count()  # starts Spark SQL and the workers
            for name in args.cases or CASES:
                (folder := Path(scratch, name)).mkdir()
                CASES[name](folder)
                uri, started, cpu = f"viewfs://news/data/{name}", time.monotonic(), cpu_seconds()
                archive = read_archive(engine, [uri], InputSettings())
                reading = time.monotonic() - started
                write_tables(archive.rejects, f"{uri}-rejects", REJECT_SCHEMA)
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
                print(
                    f"| {CASES[name].__doc__} | {archive.accepted:,} | {archive.rejected:,} |"
                    f" {reading:.1f} | {time.monotonic() - started:.1f} |"
                    f" {cpu_seconds() - cpu:.0f} | {peak} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
