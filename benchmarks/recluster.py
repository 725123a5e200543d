"""What one more day costs on a store of the whole real archive, beside the store's first run.

python -m benchmarks.recluster [--repeats N]
"""

import argparse
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks.fitting.labels import REAL_ARCHIVE
from benchmarks.measure import commonality, manifest_of, print_row

LAST_DAY = date(2013, 11, 19)  # a weekday near the archive's end


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    days = {"The first run": 2, "One more day": 1, "The day after": 0}
    seconds, manifests = {name: [] for name in days}, {}
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "store")
        for _ in range(repeats):
            shutil.rmtree(store, ignore_errors=True)
            for number, (name, back) in enumerate(days.items(), 1):
                options = ["--store", store, "--as-of", LAST_DAY - timedelta(back)]
                seconds[name].append(commonality("recluster", REAL_ARCHIVE, *options).seconds)
                manifests[name] = manifest_of(store / "runs" / str(number))
    print_row("", "Seconds", "Of the first", "Articles reworked", "Spark jobs", header=True)
    for name, manifest in manifests.items():
        took, first = median(seconds[name]), median(seconds["The first run"])
        reworked = sum(each["articles"] for each in manifest["stretches"])
        print_row(
            name, f"{took:.1f}", f"{took / first:.0%}", f"{reworked:,}", manifest["spark"]["jobs"]
        )


if __name__ == "__main__":
    main()
