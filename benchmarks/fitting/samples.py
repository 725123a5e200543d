"""The inputs that the scores are fitted on: each source as it is, and in other shapes."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from benchmarks.corpora import analysed
from benchmarks.fitting import labels
from benchmarks.fitting.templates import reworded_headlines, templated_reports
from commonality_spark.clustering.auto.originals import Originals, prepare_originals
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.index import Index

# What each shape weighs in the fit. For a corpus, in itself; for the fortnights, all together.
CORPUS_WEIGHTS = {"whole": 1, "undated": 0.3, "dated": 0.3, "headlines": 0.3, "long tail": 0.25}
FORTNIGHT_WEIGHTS = {
    "in the archive": 7,
    "in twelve weeks": 3,
    "alone": 3.5,
    "undated": 0.5,
    "headlines": 0.5,
}
PARTLY_LABELLED_WEIGHTS = {"jawikinews": 1, "reuters21578": 2.5}  # the only real templates
LONG_TAILED = ("allsides", "gunviolence", "longtail")  # already
SMALL_FROM = (
    "uci_march18",
    "uci_april15",
    "groundnews",
    "fnc1_stories",
    "ecbplus",
    "googlenews_ts",
)
SMALL_WEIGHT = 0.05
SEARCHED_WEIGHT, THIN_WEIGHT, LOOK_ALIKE_WEIGHT = 0.25, 0.2, 0.5
HEADLINE_WORDS = 10
FIRST_DAY = date(2020, 1, 6)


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
    for name in labels.PARTLY_LABELLED:
        samples.append(
            sample_of(labels.labelled_corpus(name), weight=PARTLY_LABELLED_WEIGHTS[name])
        )
    headlines = [row["title"] for row in labels.labelled_corpus("allsides")]
    for seed in range(8):
        samples.append(sample_of(reworded_headlines(seed, headlines), "small", SMALL_WEIGHT))
    for more in (_small_samples, _handfuls, _searched_samples, _thin_samples, _look_alike_samples):
        samples += more()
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
        "in twelve weeks": [
            _in_twelve_weeks(archive, rows, n) for n, rows in enumerate(alone[1::2])
        ],
        "alone": alone,
        "undated": [_without(rows, "date") for rows in alone[::4]],
        "headlines": [_without(rows, "text") for rows in alone[2::4]],
    }
    for shape, inputs in shapes.items():
        for rows in inputs:
            yield sample_of(rows, shape, FORTNIGHT_WEIGHTS[shape] / len(inputs))


def _in_twelve_weeks(archive, fortnight, number):
    """At their end, as a scheduled run sees its newest days, or in their middle."""
    last = date.fromisoformat(max(row["date"] for row in fortnight)) + timedelta(number % 2 * 35)
    first, source = str(last - timedelta(84)), fortnight[0]["source"]
    unlabelled = dict.fromkeys(("source", "event", "story", "chain"))
    rows = (row for row in archive if first < row["date"] <= str(last))
    return [row if row["source"] == source else row | unlabelled for row in rows]


def _corpus_samples(name):
    rows = labels.labelled_corpus(name)
    inputs = [("whole", rows)]
    if any(row["date"] for row in rows):
        inputs.append(("undated", _without(rows, "date")))
    else:
        inputs.append(("dated", _dated(rows)))
        inputs.append(("headlines", _dated(_headlines(rows), days=1)))
    if name not in LONG_TAILED:
        inputs += [("long tail", _long_tail(rows, seed)) for seed in range(2)]
    # uci is two days of one source, and long stories have few corpora.
    share = 0.5 if name.startswith("uci") else 2.5 if name in labels.STORY_CORPORA else 1
    return [sample_of(rows, shape, share * CORPUS_WEIGHTS[shape]) for shape, rows in inputs]


def _small_samples():
    """Archives of a few groups, where rarity says little; half have templated reports too."""
    archive = labels.real_archive()
    fortnights = [
        [row for row in archive if row["source"] == name] for name in labels.own_fortnights()
    ]
    corpora = [labels.labelled_corpus(name) for name in SMALL_FROM]
    for seed, rows in enumerate(fortnights + corpora * 4):
        generator, key = random.Random(seed), "story" if seed < len(fortnights) else "event"
        names = generator.sample(sorted({row[key] for row in rows}), generator.choice((3, 6, 20)))
        groups = ([row for row in rows if row[key] == name] for name in names)
        rows = [row for group in groups for row in generator.sample(group, min(len(group), 25))]
        if generator.random() < 0.5:
            rows += templated_reports(seed, rows[0]["date"])
        yield sample_of(rows, "small", SMALL_WEIGHT)


def _handfuls():
    """A few articles of one day, as `assign` is given between runs; and days with templates."""
    days = defaultdict(list)
    for row in labels.real_archive():
        if row["source"]:
            days[row["date"]].append(row)
    generator = random.Random(0)
    busy = [rows for rows in days.values() if len(rows) >= 10]
    for seed, rows in enumerate(generator.sample(busy, 24)):
        yield sample_of(
            rows + templated_reports(100 + seed, rows[0]["date"]), "small", SMALL_WEIGHT
        )
    for rows in generator.sample(busy, 60):
        yield sample_of(generator.sample(rows, generator.randint(3, 10)), "small", SMALL_WEIGHT / 4)


def _searched_samples():
    for number, rows in enumerate(labels.searched_corpora().values()):
        yield sample_of(rows, "whole", SEARCHED_WEIGHT)
        if number % 2:
            yield sample_of(_without(rows, "date"), "undated", SEARCHED_WEIGHT / 2)
        else:
            yield sample_of(_bags_of_words(rows), "bags", SEARCHED_WEIGHT / 2)


def _thin_samples():
    """Archives that are mostly one-offs, on subjects that recur over the years."""
    stories = defaultdict(list)
    for row in labels.real_archive():
        if row["source"]:
            stories[row["story"]].append(row)
    chains = {story[0]["chain"]: story for story in stories.values()}
    for seed in range(3):
        generator, rows = random.Random(seed), []
        for story in generator.sample(list(chains.values()), 2000):
            count = 1 if generator.random() < 0.8 else generator.choice((2, 3, 8))
            shift = timedelta(generator.randrange(-1500, 1500))
            rows += [
                row | {"date": str(date.fromisoformat(row["date"]) + shift)}
                for row in generator.sample(story, min(len(story), count))
            ]
        yield sample_of(_without(rows, "date") if seed == 2 else rows, "thin", THIN_WEIGHT)


def _look_alike_samples():
    """Undated events of several articles, one a story, with others like them from other years."""
    stories = defaultdict(lambda: defaultdict(list))
    for row in labels.real_archive():
        if row["source"]:
            stories[row["story"]][row["event"]].append(row)
    largest = [max(events.values(), key=len) for events in stories.values()]
    for seed, least in enumerate((3, 4, 5)):
        generator = random.Random(seed)
        chains = {event[0]["chain"]: event for event in generator.sample(largest, len(largest))}
        rows = [row for event in chains.values() if len(event) >= least for row in event]
        yield sample_of(_without(rows, "date"), "look-alikes", LOOK_ALIKE_WEIGHT)


def _bags_of_words(rows):
    return [
        row | {"title": "", "text": " ".join(sorted(re.findall("[a-z]+", row["text"].lower())))}
        for row in rows
    ]


def _without(rows, column):
    return [row | {column: None} for row in rows]


def _headlines(rows):
    return [
        row | {"title": row["title"] or " ".join(row["text"].split()[:HEADLINE_WORDS]), "text": ""}
        for row in rows
    ]


def _dated(rows, days=14):
    """Each group starts on one of so many days, and its articles follow within three."""
    generator = random.Random(0)
    start = {label: generator.randrange(days) for label in sorted({row["label"] for row in rows})}
    delays = (min(int(generator.paretovariate(1)) - 1, min(days - 1, 3)) for _ in rows)
    return [
        row | {"date": str(FIRST_DAY + timedelta(start[row["label"]] + delay))}
        for row, delay in zip(rows, delays, strict=True)
    ]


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
