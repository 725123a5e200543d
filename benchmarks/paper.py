"""The paper's method with the paper's parameters, on Spark.

python -m benchmarks.paper scores [--submit]   its scores on three corpora
python -m benchmarks.paper speed               7,500 articles, and 180 scorings of real profiles
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.archives import archive
from benchmarks.corpora import corpus_path, read_rows
from benchmarks.measure import ROOT, commonality, manifest_of, measure, print_row, scores_of
from commonality_spark.clustering.paper.method import find_clusters
from commonality_spark.clustering.paper.passes import Passes
from commonality_spark.engine.session import open_engine
from commonality_spark.indexing.index import build_index
from commonality_spark.ingest.numbering import numbered
from commonality_spark.ingest.reading import read_archive
from commonality_spark.settings.load import Settings
from commonality_spark.text.analyser import Analyser

CORPORA = ("ecbplus", "timeline17", "reuters21578")


class RecordingPasses(Passes):
    """Keeps every profile that a growth builds."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.built = []

    def profiles(self, groups):
        self.built += super().profiles(groups)
        return self.built[-len(groups) :]


def scores(args, scratch):
    print_row("", "Labels", "Clusters", "Accuracy", "B-cubed F1", "Unassigned", header=True)
    for corpus in args.corpora:
        arguments = ["cluster", corpus_path(corpus), "--out", scratch / corpus, "--method", "paper"]
        if args.submit:
            measure(ROOT / "scripts" / "submit.sh", *arguments)
        else:
            commonality(*arguments)
        labels = {row["id"]: row["label"] for row in read_rows(corpus) if row.get("label")}
        found = scores_of(scratch / corpus, labels)
        print_row(
            *(corpus, found.events, manifest_of(scratch / corpus)["counts"]["clusters"]),
            *(f"{found.accuracy:.3f}", f"{found.bcubed_f1:.3f}", f"{found.unassigned_share:.1%}"),
        )


def speed(args, scratch):
    source = archive(args.size)
    whole = commonality("cluster", source, "--out", scratch / "run", "--method", "paper")
    manifest = manifest_of(scratch / "run")
    stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in manifest["seconds"].items())
    print_row("", "Seconds", "Spark jobs", "Seconds a stage", header=True)
    name = f"{args.size:,} articles, whole process"
    print_row(name, f"{whole.seconds:.1f}", manifest["spark"]["jobs"], stages)

    settings = Settings()
    with open_engine(progress=False) as engine:
        read = numbered(engine, read_archive(engine, [str(source)], settings.input).articles)
        index = build_index(engine, read.articles, read.days, Analyser())
        with RecordingPasses(engine, index, settings.paper) as passes:
            find_clusters(passes)
            jobs, started = engine.usage().jobs, time.perf_counter()
            for profile in islice(cycle(passes.built), args.scorings):
                passes.score([profile], settings.paper.res_th)
            seconds = time.perf_counter() - started
            name = f"{args.scorings} scorings, one at a time, of {len(passes.built)} real profiles"
            print_row(name, f"{seconds:.1f}", engine.usage().jobs - jobs, "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("scores", "speed"))
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--submit", action="store_true", help="run through spark-submit")
    parser.add_argument("--size", type=int, default=7500)
    parser.add_argument("--scorings", type=int, default=180)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"scores": scores, "speed": speed}[args.table](args, Path(scratch))


if __name__ == "__main__":
    main()
