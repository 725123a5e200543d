"""The time of `recluster` beside `cluster`, and with ten times the data outside its window.

python -m benchmarks.recluster ARCHIVE   (a folder of JSON Lines from grow_archive.py)
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

import orjson

DAYS = 30
LAST_DAY = date(2024, 6, 30)
OUTSIDE = 10


def partition(archive, folder):
    """Deal the articles into DAYS daily folders, keeping the order of their dates."""
    rows = [
        orjson.loads(line)
        for part in sorted(archive.glob("*.jsonl"))
        for line in part.read_bytes().splitlines()
    ]
    rows.sort(key=lambda row: (row["date"] is None, row["date"] or "", row["label"] or ""))
    lines = defaultdict(list)
    for position, row in enumerate(rows):
        day = LAST_DAY - timedelta(DAYS - 1 - position * DAYS // len(rows))
        lines[day].append(orjson.dumps(row | {"date": day}) + b"\n")
    for day, block in lines.items():
        part_in(folder, day).write_bytes(b"".join(block))
    return len(rows)


def part_in(folder, day):
    (folder / f"date={day}").mkdir(parents=True, exist_ok=True)
    return folder / f"date={day}" / "part.jsonl"


def with_past(recent, folder):
    """The same days after OUTSIDE times as many earlier ones. Links save the disk."""
    shutil.copytree(recent, folder, copy_function=os.link)
    for back in range(DAYS, DAYS * (OUTSIDE + 1)):
        day = LAST_DAY - timedelta(back)
        source = part_in(recent, LAST_DAY - timedelta(back % DAYS))
        if back < 2 * DAYS:  # the folders nearest the window may be opened, so date them truly
            rows = map(orjson.loads, source.read_bytes().splitlines())
            moved = (row | {"id": f"old-{row['id']}", "date": day} for row in rows)
            part_in(folder, day).write_bytes(b"\n".join(map(orjson.dumps, moved)))
        else:
            os.link(source, part_in(folder, day))


def seconds(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "commonality_spark", *map(str, arguments), "--quiet"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        recent, long, yesterday, store, run = (
            Path(scratch, name) for name in ("recent", "long", "yesterday", "store", "run")
        )
        print(f"{partition(args.archive, recent):,} articles in the window")
        with_past(recent, long)
        seconds("recluster", recent, "--store", yesterday, "--as-of", LAST_DAY - timedelta(1))
        window = ["--store", store, "--window", f"{DAYS}d", "--as-of", LAST_DAY]
        times = defaultdict(list)
        for _ in range(args.repeats):
            times["cluster"].append(seconds("cluster", recent, "--out", run, "--overwrite"))
            for name, source in (("recluster", recent), (f"with {OUTSIDE}x outside", long)):
                shutil.rmtree(store, ignore_errors=True)
                shutil.copytree(yesterday, store)
                times[name].append(seconds("recluster", source, *window))
            times["unchanged"].append(seconds("recluster", long, *window))
    medians = {name: statistics.median(values) for name, values in times.items()}
    for name, median in medians.items():
        base = "cluster" if name.endswith("cluster") else "recluster"
        print(f"{name:18} {median:6.1f} s  {median / medians[base]:.2f}x {base}")


if __name__ == "__main__":
    main()
