"""Rule learning beside Weka's JRip, from the same features: python -m benchmarks.rules_speed

The features are the presence of the 5,000 commonest words. Only learning is timed, on one core.
JRip always may test for absence and has no limit on a rule's length, so our `flat` is run likewise.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.corpora import article_table, index_table
from benchmarks.rules import split_rows
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.rules.auto import learn_auto
from commonality_spark.rules.columns import presence
from commonality_spark.rules.examples import Examples
from commonality_spark.rules.published import learn_flat
from commonality_spark.settings.rules import RuleSettings

LEARNERS = {
    "auto": (learn_auto, RuleSettings()),
    "flat, as JRip": (learn_flat, RuleSettings(negation=True, max_conditions=1000)),
}


def features(name, articles, words):
    rows = split_rows(name)[0]
    table = article_table(rows[:: max(1, len(rows) // articles)])
    index = index_table(InlineEngine(), table)
    matrix = presence(index.blocks.collect()[0].sentences, len(index.vocabulary))[:, -words:]
    return matrix, np.unique(table["label"].to_pylist(), return_inverse=True)[1]


def time_ours(matrix, labels, learn, settings):
    learn(Examples.of(matrix[::50]), np.arange(len(labels[::50])) % 2, settings)  # loads kernels
    started = time.perf_counter()
    decisions = learn(Examples.of(matrix), labels, settings)
    return time.perf_counter() - started, sum(len(rule.conditions) for rule in decisions)


def time_jrip(matrix, labels, jar, timeout):
    """By Weka's own clock, which leaves out starting Java and reading the file."""
    header = ["@relation words", *(f"@attribute w{i} {{0,1}}" for i in range(matrix.shape[1]))]
    header += [f"@attribute class {{{','.join(f'c{i}' for i in np.unique(labels))}}}", "@data"]
    rows = (
        ",".join([*map(str, matrix[[i]].toarray()[0].tolist()), f"c{label}"])
        for i, label in enumerate(labels)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.arff")
        path.write_text("\n".join([*header, *rows]) + "\n")
        command = [
            "java",
            "-Xmx3g",
            "-cp",
            jar,
            "weka.classifiers.rules.JRip",
            "-no-cv",
            "-t",
            path,
        ]
        out = subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=timeout
        ).stdout
    seconds = re.search(r"Time taken to build model: ([\d.]+)", out)[1]
    return float(seconds), len(re.findall(r"\(w\d+ = ", out))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["reuters21578", "newsgroups20"])
    parser.add_argument("--articles", type=int, default=10**9, help="about this many at most")
    parser.add_argument("--words", type=int, default=5000)
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="from Debian's weka")
    parser.add_argument("--timeout", type=int, default=300, help="seconds for JRip; 0 skips it")
    args = parser.parse_args()
    for name in args.corpora:
        matrix, labels = features(name, args.articles, args.words)
        print(f"{name}: {matrix.shape[0]:,} articles, {matrix.shape[1]:,} words")
        ours = {title: time_ours(matrix, labels, *learner) for title, learner in LEARNERS.items()}
        for title, (seconds, conditions) in ours.items():
            print(f"  {title}: {seconds:.3f} s, {conditions} conditions", flush=True)
        if not args.timeout or not Path(args.weka).exists():
            print("  JRip: not run")
            continue
        try:
            seconds, conditions = time_jrip(matrix, labels, args.weka, args.timeout)
        except subprocess.TimeoutExpired:
            print(f"  JRip: unfinished after {args.timeout} s")
            continue
        ratios = "; ".join(f"{seconds / own:.0f}x {title}" for title, (own, _) in ours.items())
        print(f"  JRip: {seconds:.1f} s, {conditions} conditions ({ratios})", flush=True)


if __name__ == "__main__":
    main()
