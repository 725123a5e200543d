"""Refit the default method's scores, and print how they do on sources left out of the fit.

python -m benchmarks.fit              both, and rewrite scores.json
python -m benchmarks.fit --check      only the left-out scores; nothing is written
python -m benchmarks.fit --ablation   also the scores without pairs and without growth
"""

import argparse
import json
import multiprocessing
import re
from collections import defaultdict
from functools import cache, partial
from importlib.resources import files
from statistics import mean
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.fitting import labels
from benchmarks.fitting.samples import all_samples
from benchmarks.fitting.stages import fit_scores, linked_articles
from benchmarks.measure import print_row
from commonality_spark.clustering.auto import candidates
from commonality_spark.clustering.auto.fitted import scores_of
from commonality_spark.clustering.auto.hierarchy import build_hierarchy
from commonality_spark.clustering.auto.method import grow
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.evaluation.clusters import score_clusters

SCORES = files("commonality_spark.clustering.auto") / "scores.json"
CORPORA = labels.EVENT_CORPORA + labels.STORY_CORPORA + labels.PARTLY_LABELLED
SCORED_SHAPES = ("whole", "in the archive", "in twelve weeks", "alone")
SHIPPED, NO_PAIRS, NO_GROWTH = "", "without pairs", "without growth"


@cache
def inputs():
    return linked_articles(all_samples())


def folds():
    """(scored, hidden) sources. Each of the first five folds also has a fifth of the fortnights."""
    shared, own = labels.shared_fortnights(), labels.own_fortnights()
    for number, (corpora, related) in enumerate(labels.CORPUS_FOLDS):
        scored = [*corpora, *shared[number : number + 1], *(own[number::5] if number < 5 else ())]
        scored += labels.SEARCHED[number :: len(labels.CORPUS_FOLDS)]
        yield scored, [*scored, *related]


def left_out_scores(fold, variants):
    """B-cubed F1 by (variant, level, source, shape), from scores fitted without the fold."""
    scored, hidden = fold
    scores, found = scores_of(fit_scores(inputs(), hidden)), {}
    for sample in (each.sample for each in inputs()):
        sources = set(sample.source) & set(scored)
        if sources and sample.shape in SCORED_SHAPES:
            hierarchy = build_hierarchy(InlineEngine(), sample.originals.items, scores)
            for variant in variants:
                for level, groups in _groups(sample, hierarchy, variant).items():
                    for source in sources:
                        own, truth = sample.source == source, getattr(sample, level)
                        if truth[own][0] >= 0:
                            f1 = score_clusters(truth[own], groups[own]).bcubed_f1
                            found[variant, level, source, sample.shape] = f1
    return found


def _groups(sample, hierarchy, variant):
    if variant == NO_GROWTH:
        item = sample.originals.item
        return {"event": hierarchy.event[item], "story": hierarchy.story[item]}
    with patch.object(
        candidates, "PAIR_WEIGHT", 0 if variant == NO_PAIRS else candidates.PAIR_WEIGHT
    ):
        placement = grow(InlineEngine(), sample.index, sample.originals, hierarchy).placement
    return {"event": placement.cluster, "story": placement.story}


def print_scores(found, variants):
    shared, own = labels.shared_fortnights(), labels.own_fortnights()
    rows = {
        "Five fortnights, inside the archive": (shared, "in the archive"),
        **{f"- {name}": ([name], "in the archive") for name in shared},
        "The same, each alone": (shared, "alone"),
        f"{len(own)} more fortnights, inside the archive": (own, "in the archive"),
        "Ten of all these, inside twelve weeks": (sorted(shared + own)[1::2], "in twelve weeks"),
        **{name: ([name], "whole") for name in CORPORA},
        "Long stories of the archive, by themselves": (labels.SEARCHED, "whole"),
    }
    columns = [(variant, level) for variant in variants for level in ("event", "story")]
    print_row(
        "Left out", *(f"{level} {variant}".strip() for variant, level in columns), header=True
    )
    for title, (sources, shape) in rows.items():
        cells = ([found.get((*column, source, shape)) for source in sources] for column in columns)
        print_row(title, *("" if None in cell else f"{mean(cell):.3f}" for cell in cells))
    print_row("Eight event corpora, uci as one", *(_mean_of_eight(found, each) for each in columns))


def _mean_of_eight(found, column):
    by_source = defaultdict(list)
    for name in labels.EVENT_CORPORA:
        by_source[name.split("_")[0]].append(found[*column, name, "whole"])
    return f"{np.mean([mean(scores) for scores in by_source.values()]):.3f}"


def write_scores():
    """A line for each statistic."""
    text = json.dumps(fit_scores(inputs()), indent=1)
    SCORES.write_text(
        re.sub(r"\[[^\]]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--ablation", action="store_true")
    args = parser.parse_args()
    variants = [SHIPPED, NO_PAIRS, NO_GROWTH] if args.ablation else [SHIPPED]

    inputs()  # before the fork, so that the workers share them
    with threadpool_limits(1), multiprocessing.get_context("fork").Pool(2) as pool:
        writing = None if args.check else pool.apply_async(write_scores)
        parts = pool.map(partial(left_out_scores, variants=variants), folds(), chunksize=1)
        if writing:
            writing.get()
    print_scores({key: f1 for part in parts for key, f1 in part.items()}, variants)


if __name__ == "__main__":
    main()
