"""B-cubed F1 of the command, with its defaults, beside its peers on the same input.

    python -m benchmarks.accuracy [--methods auto leiden ...] [--corpora longtail ...]

The shipped scores were fitted on these corpora; `benchmarks.fit` gives the left-out figures.
BERTopic runs when --bertopic-python names an interpreter that has `bertopic` and `pyarrow`.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.corpora import corpus_path, read_rows
from benchmarks.fitting.labels import EVENT_CORPORA, STORY_CORPORA
from benchmarks.measure import commonality, measure, print_row, scores_of

CORPORA = EVENT_CORPORA + STORY_CORPORA
WITHOUT_REAL_WORDS = "tdt2_bow"
CUTS = (0.05, 0.07, 0.1, 0.15, 0.2)
METHODS = {
    "auto": "commonality cluster",
    "paper": "commonality cluster --method paper",
    "k-means": "tf-idf, k-means, told the true k",
    "leiden": "tf-idf, 15 neighbours, Leiden",
    "group-average": "tf-idf, group average, cut at 0.07",
    "best-cut": f"tf-idf, group average, each corpus's best of {len(CUTS)} cuts",
    "bertopic": "BERTopic, defaults",
}


def f1(method, corpus, python=sys.executable, cut=0.07):
    if method == "best-cut":
        return max(f1("group-average", corpus, cut=cut) for cut in CUTS)
    labels = {row["id"]: row["label"] for row in read_rows(corpus)}
    with tempfile.TemporaryDirectory() as folder:
        path, out = corpus_path(corpus), Path(folder, "run")
        if method in ("auto", "paper"):
            commonality("cluster", path, "--out", out, "--method", method)
        else:
            options = ["--clusters", len(set(labels.values())), "--cut", cut]
            measure(python, "-m", "benchmarks.peers", method, path, out, *options)
        level = "story" if method == "auto" and corpus in STORY_CORPORA else "cluster"
        return scores_of(out, labels, level).bcubed_f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [method for method in METHODS if method not in ("paper", "bertopic")]
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=usual)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--bertopic-python")
    args = parser.parse_args()

    print_row("", *args.corpora, "mean", header=True)
    for method in dict.fromkeys(args.methods + ["bertopic"] * bool(args.bertopic_python)):
        python = (method == "bertopic" and args.bertopic_python) or sys.executable
        scores = {
            corpus: f1(method, corpus, python)
            for corpus in args.corpora
            if (method, corpus) != ("bertopic", WITHOUT_REAL_WORDS)
        }
        cells = [f"{scores[name]:.3f}" if name in scores else "n/a" for name in args.corpora]
        print_row(METHODS[method], *cells, f"{mean(scores.values()):.3f}" if scores else "n/a")


if __name__ == "__main__":
    main()
