"""Timing a whole process, with the memory of everything that it starts."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet as pq

from commonality_spark.evaluation.clusters import score_clusters

ROOT = Path(__file__).resolve().parents[1]
SAMPLE_SECONDS = 0.2


@dataclass(frozen=True)
class Measured:
    seconds: float
    finished: bool
    peak_bytes: int  # resident, summed over processes, so shared pages count more than once
    driver_peak_bytes: int  # of the first process alone


def measure(*command, limit=None, env=None):
    """Past `limit` seconds the command is stopped. Its output is shown only if it fails."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command], stdout=output, stderr=output, env=env, cwd=ROOT
        )
        peak = driver_peak = 0
        while not _ends(process):
            if limit and time.perf_counter() - started > limit:
                _kill(process)
                return Measured(limit, False, peak, driver_peak)
            peak = max(peak, sum(map(_resident, _family(process))))
            driver_peak = max(driver_peak, _high_water(process))
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(process.args)} failed:\n{output.read()[-4000:]}")
    return Measured(seconds, True, peak, driver_peak)


def commonality(*arguments, env=None):
    return measure(sys.executable, ROOT / "jobs" / "run.py", *arguments, env=env)


def manifest_of(run):
    return json.loads((Path(run) / "manifest.json").read_text())


def scores_of(run, labels, level="cluster"):
    """The scores of `run`/assignments on the articles in `labels`, a label by id."""
    table = pq.read_table(Path(run) / "assignments", columns=["id", level])
    found = dict(zip(table["id"].to_pylist(), table[level].fill_null(-1).to_pylist(), strict=True))
    return score_clusters(list(labels.values()), [found[article] for article in labels])


def print_row(*cells, header=False):
    """Of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")


def _ends(process):
    with suppress(subprocess.TimeoutExpired):
        process.wait(SAMPLE_SECONDS)
    return process.returncode is not None


def _family(process):
    head = psutil.Process(process.pid)
    return [head, *head.children(recursive=True)]


def _resident(member):
    with suppress(psutil.NoSuchProcess):
        return member.memory_info().rss
    return 0


def _high_water(process):
    """Linux remembers the peak, which sampling could miss."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    return _resident(psutil.Process(process.pid))


def _kill(process):
    family = _family(process)
    process.kill()
    process.wait()
    # Left alone for a moment, a JVM removes its temporary files and its workers.
    for member in psutil.wait_procs(family[1:], timeout=15)[1]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
