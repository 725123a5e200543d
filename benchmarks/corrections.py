"""Time each edit, and `forget`, on a copy of a store: python -m benchmarks.corrections STORE"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from commonality_spark.store.reading import open_run


def timed(label, *arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "commonality_spark", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, label
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"| {label} | {seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss // 1024:,} |", flush=True)


def main(source):
    run = open_run(source)
    columns = ["cluster", "parent", "size", "representative_ids"]
    events = run.table("clusters", columns).sort_by([("size", "descending")])[:4].to_pylist()
    stories = run.table("stories", ["story", "size"]).sort_by([("size", "descending")])["story"]
    first, second, third, fourth = events
    print(f"{run.manifest['counts']['accepted']:,} articles; the largest events and stories.\n")
    print("| | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        store = shutil.copytree(source, Path(folder, "store"))
        timed("forget", "forget", store, fourth["representative_ids"][0])
        edits = {
            "rename": ("rename", first["cluster"], "A name"),
            "merge events": ("merge", first["cluster"], second["cluster"]),
            "split an event": ("split", third["cluster"], *third["representative_ids"][:2]),
            "move an article": ("move", fourth["representative_ids"][1], "--to", first["cluster"]),
            "merge stories": ("merge", "--story", stories[0], stories[1]),
            "undo that": ("undo", 5),
        }
        for label, edit in edits.items():
            timed(label, "edit", store, *edit)
        timed("forget, with 6 more runs", "forget", store, first["representative_ids"][0])


if __name__ == "__main__":
    main(sys.argv[1])
