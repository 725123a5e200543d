"""The cost of reading a result: `python -m benchmarks.reading_results RUN [--times 10]`.

Times `show` and `explain` as whole processes, and `Result`'s methods in a running one, as in a
notebook. With --times, RUN is first replicated (see `replicated_run`).
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from io import BytesIO
from pathlib import Path

from benchmarks.measure import print_row
from commonality_spark import Result

COMMAND = [sys.executable, "-m", "commonality_spark"]


def command_cost(arguments):
    """Seconds, CPU seconds and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{shlex.join(arguments)} failed")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def call_cost(call):
    started, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - started, time.process_time() - cpu


def time_reading(run, subject, search, repeats):
    cluster, story, article = subject["cluster"], subject["story"], subject["id"]
    first, last = subject["date"], subject["date"] + timedelta(6)
    views = [
        "",
        "--stories",
        f"{cluster}",
        f"{cluster} --articles --by-date",
        f"--story {story}",
        f"--from {first} --to {last}",
        f"--search {shlex.quote(search)} --by-date",
        f"--search {shlex.quote(search)} --articles",
        "--csv",
    ]
    commands = {f"show RUN {view}": ["show", run, *shlex.split(view)] for view in views}
    commands["explain RUN ID"] = ["explain", run, article]
    print_row("What", "Seconds", "CPU seconds", "Peak MB", header=True)
    for name, arguments in commands.items():
        seconds, cpu, peak = min(command_cost(arguments) for _ in range(repeats))
        print_row(name, f"{seconds:.2f}", f"{cpu:.2f}", f"{peak:.0f}")

    result = Result.load(run)
    calls = {
        "Result.load, displayed": lambda: Result.load(run)._repr_html_(),
        "stories": lambda: Result.load(run).stories,
        "show(story=)": lambda: result.show(story=story)._repr_html_(),
        "show(search=)": lambda: result.show(search=search)._repr_html_(),
        "explain": lambda: result.explain(article),
        "plot_timeline": lambda: result.plot_timeline(stories=True).savefig(BytesIO()),
        "plot_story": lambda: result.plot_story(story).savefig(BytesIO()),
    }
    for name, call in calls.items():
        seconds, cpu = min(call_cost(call) for _ in range(repeats))
        print_row(name, f"{seconds:.2f}", f"{cpu:.2f}", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--search", default="bank")
    parser.add_argument("--repeats", type=int, default=3, help="the best counts")
    args = parser.parse_args()
    result = Result.load(args.run)
    subject = result.show(result.show().table["cluster"][0], articles=True).table.to_pylist()[0]
    with tempfile.TemporaryDirectory() as folder:
        run = args.run
        if args.times > 1:  # in a process of its own, as a child's peak starts from its parent's
            run = str(Path(folder, "run"))
            script = ["-m", "benchmarks.replicated_run", args.run, run, f"--times={args.times}"]
            subprocess.check_call([sys.executable, *script])
        time_reading(run, subject, args.search, args.repeats)


if __name__ == "__main__":
    main()
