"""Whole-process times with default settings, from raw text to written results.

python -m benchmarks.speed real                             locally and on executors, and its peers
python -m benchmarks.speed shuffle                          its bytes at 4 and at 400 partitions
python -m benchmarks.speed longer denser undated --sizes 1000000    grown from the real archive
python -m benchmarks.speed cluster --sizes 100000 1000000   memory, jobs, stages and F1
python -m benchmarks.speed peers --sizes 100000             the same, beside the peers
python -m benchmarks.speed start --sizes 1000               beside an empty Spark job
python -m benchmarks.speed skew --sizes 100000              uneven archives
python -m benchmarks.speed commands --sizes 1000 100000     every command, and the API
"""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq

from benchmarks.archives import GROWTHS, SKEWS, archive, grown, labels_of, skewed
from benchmarks.fitting.labels import REAL_ARCHIVE
from benchmarks.measure import ROOT, commonality, manifest_of, measure, print_row, scores_of
from benchmarks.partitioned import shuffled

MLLIB_FACTOR = 10  # MLlib is stopped once it has taken this many times as long
START_REPEATS = 5
EXECUTORS = "local-cluster[2,1,2048]"
TABLES = {
    "assignments": ["id"],
    "memberships": ["id", "rank"],
    "clusters": ["cluster"],
    "stories": ["story"],
}
RUN_COLUMNS = (
    *("", "Seconds", "All processes, GB", "Python driver, GB", "F1", "Clusters"),
    *("Jobs", "Shuffled, MB", "Driver alone", "Seconds a stage"),
)
API_CALLS = {
    "API: cluster, a list of texts": "commonality_spark.cluster(texts)",
    "API: Model.load and assign": "commonality_spark.Model.load(sys.argv[2]).assign(texts)",
    "API: only reading the texts": "",
}
API_PREAMBLE = """\
import sys, pathlib, commonality_spark, benchmarks.peers
texts = [row["text"] for row in benchmarks.peers.read_articles(pathlib.Path(sys.argv[1]))]
"""


def cluster(size, scratch):
    print_row(*RUN_COLUMNS, header=True)
    return _cluster_row(f"commonality, {size:,}", archive(size), scratch / "run")


def peers(size, scratch):
    own = cluster(size, scratch)
    for peer, options, limit in (
        ("leiden", ["--max-df", 0.1], None),
        ("mllib", ["--clusters", min(1000, size // 10)], MLLIB_FACTOR * own.seconds),
    ):
        out = scratch / peer
        measured = _peer(peer, archive(size), out, *options, limit=limit)
        ratio = f"{measured.seconds / own.seconds:.1f}x"
        name = f"{peer} ({ratio})" if measured.finished else f"{peer} (unfinished at {ratio})"
        score = _f1(out, archive(size)) if measured.finished else ""
        print_row(name, *_costs(measured), score, *[""] * 5)


def real(_, scratch):
    print_row(*RUN_COLUMNS, header=True)
    runs = {"local[*]": scratch / "local", EXECUTORS: scratch / "executors"}
    seconds = {
        master: _cluster_row(f"commonality, {master}", REAL_ARCHIVE, run, master).seconds
        for master, run in runs.items()
    }
    for peer, options in (("leiden", ["--max-df", 0.1]), ("monthly", ["--cut", 0.28])):
        measured = _peer(peer, REAL_ARCHIVE, scratch / peer, *options)
        ratios = " and ".join(f"{measured.seconds / own:.2f}x" for own in seconds.values())
        score = _f1(scratch / peer, REAL_ARCHIVE)
        print_row(f"{peer} ({ratios})", *_costs(measured), score, *[""] * 5)
    _require_equal(*runs.values())


def shuffle(_, scratch):
    print_row("Partitions", "Shuffled bytes an article", "By shuffle, in order", header=True)
    totals, runs = [], [scratch / "4", scratch / "400"]
    for run in runs:
        partitions, sizes = shuffled(REAL_ARCHIVE, run, int(run.name))
        sizes = [size / manifest_of(run)["counts"]["accepted"] for size in sizes]
        totals.append(sum(sizes))
        print_row(partitions, f"{totals[-1]:,.0f}", ", ".join(f"{size:.0f}" for size in sizes))
    print(f"\nThe ratio is {totals[1] / totals[0]:.2f}.")
    _require_equal(*runs)


def growth(kind, size, scratch):
    print_row(*RUN_COLUMNS, header=True)
    _cluster_row(f"{kind}, {size:,}", grown(kind, size, REAL_ARCHIVE), scratch / "run")


def start(size, scratch):
    """The first run has an empty kernel cache: a copy of the package, with no cache elsewhere."""
    source = archive(size)
    fresh = _fresh_install(scratch / "fresh")
    first = commonality("cluster", source, "--out", scratch / "first", env=fresh)
    empty, later = [], []
    for repeat in range(START_REPEATS):
        empty.append(_peer("empty-job").seconds)
        later.append(commonality("cluster", source, "--out", scratch / str(repeat)).seconds)
    print_row("", "Seconds", header=True)
    print_row("An empty Spark job", f"{median(empty):.1f}")
    print_row(f"{size:,} articles", f"{median(later):.1f}")
    print_row("The difference", f"{median(later) - median(empty):.1f}")
    print_row(f"{size:,} articles, the first run after installing", f"{first.seconds:.1f}")
    print_row("--help", f"{commonality('--help').seconds:.2f}")
    print_row("show", f"{commonality('show', scratch / 'first').seconds:.2f}")


def skew(size, scratch):
    cluster(size, scratch)
    for case in SKEWS:
        _cluster_row(case, skewed(case, size), scratch / case)


def commands(size, scratch):
    source, run, store, rules = archive(size), scratch / "run", scratch / "store", scratch / "rules"
    print_row(f"{size:,} articles", *RUN_COLUMNS[1:4], header=True)

    def row(name, *arguments):
        print_row(name, *_costs(commonality(*arguments)))

    row("cluster", "cluster", source, "--out", run)
    placed = pq.read_table(run / "assignments", columns=["id", "cluster"]).drop_null()
    row("recluster, first", "recluster", source, "--store", store)
    row("recluster, unchanged input", "recluster", source, "--store", store)
    row("recluster --force", "recluster", source, "--store", store, "--force")
    row("assign", "assign", run, source, "--out", scratch / "assigned")
    row("train", "train", source, "--out", scratch / "trained")
    row("evaluate", "evaluate", run, source)
    row("show", "show", run)
    row("show CLUSTER", "show", run, placed["cluster"][0])
    row("explain", "explain", run, placed["id"][0])
    row("report", "report", run)
    row("rules learn --from-run", "rules", "learn", source, "--from-run", run, "--out", rules)
    row("rules apply", "rules", "apply", rules, source, "--out", scratch / "applied")
    for name, call in API_CALLS.items():
        print_row(name, *_costs(measure(sys.executable, "-c", API_PREAMBLE + call, source, run)))


def _require_equal(one, other):
    for name, keys in TABLES.items():
        order = [(key, "ascending") for key in keys]
        if pq.read_table(one / name).sort_by(order) != pq.read_table(other / name).sort_by(order):
            sys.exit(f"The two runs' {name} differ.")
    print(f"\nThe two runs have equal {', '.join(TABLES)}.")


def _cluster_row(name, source, run, master="local[*]"):
    # pip's Spark has no build folders, from which its executors' launcher would tell this.
    scala = {"SPARK_SCALA_VERSION": "2.12" if version("pyspark") < "4" else "2.13"}
    measured = commonality(
        "cluster", source, "--out", run, "--master", master, env=scala | os.environ
    )
    manifest = manifest_of(run)
    spark = manifest["spark"]
    print_row(
        name,
        *_costs(measured),
        _f1(run, source),
        f"{manifest['counts']['clusters']:,}",
        spark["jobs"],
        f"{spark['shuffled_bytes'] / 1e6:,.0f}",
        f"{1 - spark['job_seconds'] / measured.seconds:.0%}",
        ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in manifest["seconds"].items()),
    )
    return measured


def _peer(*arguments, limit=None):
    return measure(sys.executable, "-m", "benchmarks.peers", *arguments, limit=limit)


def _costs(measured):
    peaks = (measured.peak_bytes, measured.driver_peak_bytes)
    return f"{measured.seconds:.1f}", *(f"{peak / 1e9:.2f}" for peak in peaks)


def _f1(run, source):
    return f"{scores_of(run, labels_of(source)).bcubed_f1:.3f}"


def _fresh_install(folder):
    ignored = shutil.ignore_patterns("kernels")
    shutil.copytree(ROOT / "commonality_spark", folder / "commonality_spark", ignore=ignored)
    return os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(folder / "cache")}


PARTS = {part.__name__: part for part in (real, shuffle, cluster, peers, start, skew, commands)}
PARTS |= {kind: partial(growth, kind) for kind in GROWTHS}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:  # so that no timed run compiles by chance
        commonality("cluster", archive(1000), "--out", Path(folder, "run"))
    for part in args.parts:
        for size in args.sizes:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[part](size, Path(folder))
            print()


if __name__ == "__main__":
    main()
