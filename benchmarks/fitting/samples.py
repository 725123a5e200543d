"""The inputs that the scores are fitted on: each source as it is, and in other shapes."""

import random
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from benchmarks.corpora import analysed
from benchmarks.fitting import labels
from benchmarks.inline import InlineEngine
from commonality_spark.clustering.auto.originals import Originals, prepare_originals
from commonality_spark.indexing.index import Index

# What each shape weighs in the fit. For a corpus, in itself; for the fortnights, all together.
CORPUS_WEIGHTS = {"whole": 1, "undated": 0.3, "long tail": 0.25}
FORTNIGHT_WEIGHTS = {"in the archive": 6, "alone": 3, "undated": 0.5, "headlines": 0.5}
LONG_TAILED = ("allsides", "gunviolence", "longtail")  # already


@dataclass(frozen=True)
class Sample:
    """Arrays are by article number. A label is a number, or -1 for none."""

    shape: str
    weight: float
    index: Index
    originals: Originals
    source: np.ndarray  # of names, empty for an unlabelled article
    event: np.ndarray
    story: np.ndarray
    chain: np.ndarray  # the story, joined across fortnights


def all_samples():
    samples = list(_fortnight_samples())
    for name in labels.EVENT_CORPORA + labels.STORY_CORPORA:
        samples += _corpus_samples(name)
    return samples


def sample_of(rows, shape="whole", weight=1.0):
    rows = sorted(rows, key=lambda row: row["id"])
    index = analysed(rows)
    return Sample(
        shape=shape,
        weight=weight,
        index=index,
        originals=prepare_originals(InlineEngine(), index),
        source=np.array([row["source"] or "" for row in rows]),
        event=_numbered(row["event"] for row in rows),
        story=_numbered(row["story"] for row in rows),
        chain=_numbered(row.get("chain", row["story"]) for row in rows),
    )


def _fortnight_samples():
    archive = labels.real_archive()
    names = sorted(labels.shared_fortnights() + labels.own_fortnights())
    alone = [[row for row in archive if row["source"] == name] for name in names]
    shapes = {
        "in the archive": [archive],
        "alone": alone,
        "undated": [_without(rows, "date") for rows in alone[::4]],
        "headlines": [_without(rows, "text") for rows in alone[2::4]],
    }
    for shape, inputs in shapes.items():
        for rows in inputs:
            yield sample_of(rows, shape, FORTNIGHT_WEIGHTS[shape] / len(inputs))


def _corpus_samples(name):
    rows = labels.labelled_corpus(name)
    inputs = [("whole", rows)]
    if any(row["date"] for row in rows):
        inputs.append(("undated", _without(rows, "date")))
    if name not in LONG_TAILED:
        inputs += [("long tail", _long_tail(rows, seed)) for seed in range(2)]
    share = 0.5 if name.startswith("uci") else 1  # two days of one source
    return [sample_of(rows, shape, share * CORPUS_WEIGHTS[shape]) for shape, rows in inputs]


def _without(rows, column):
    return [row | {column: None} for row in rows]


def _long_tail(rows, seed):
    """A few articles of most groups, and most articles of a few."""
    generator, groups = random.Random(seed), defaultdict(list)
    for row in rows:
        groups[row["label"]].append(row)
    return [
        row
        for group in groups.values()
        for row in generator.sample(group, int(len(group) ** generator.random() ** 1.5))
    ]


def _numbered(names):
    numbers = {None: -1}
    return np.array([numbers.setdefault(name, len(numbers) - 1) for name in names])
