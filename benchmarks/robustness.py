"""How the default method holds up: the real code, on the inline engine.

python -m benchmarks.robustness noise         footers and reprints against the clean run
python -m benchmarks.robustness small         archives of small events, drawn from the corpora
python -m benchmarks.robustness background    labelled articles among 27,482 others
python -m benchmarks.robustness granularity   clusters and parents
python -m benchmarks.robustness overlap       articles that cover two events
python -m benchmarks.robustness ablation      each idea switched off
python -m benchmarks.robustness constants     each constant moved by a tenth
"""

import argparse
import random
from collections import defaultdict
from functools import cache
from importlib import import_module
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import CORPORA
from benchmarks.archives import archive
from benchmarks.corpora import article_table, index_table, read_rows
from benchmarks.inline import InlineEngine
from benchmarks.measure import print_row
from benchmarks.peers import read_articles
from benchmarks.stability import commonest
from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.settings.auto import AutoSettings

FOOTER = (
    "Sign up for the Courier's morning newsletter and never miss a headline. "
    "Copyright Courier Media Group, all rights reserved. "
    "This material may not be published, broadcast, rewritten or redistributed."
)
CONSTANTS = {
    "worth": "BIAS SIZE COHESION APART STALE STRANGE_NAMES FADE TEMPLATE GENRE GENRE_FROM LARGEST",
    "definition": "DOUBT LEAST_FIT HORIZON",
    "evidence": "FRESH_DAYS UNSEEN",
    "series": "SAMENESS",
    "originals": "RARITY_POWER NAME_BONUS NAME_SHARE PADDING",
    "neighbours": "KEY_TERMS POSTINGS CANDIDATES MATCH_BONUS NEIGHBOURS TIMELESS FADING_DAYS",
    "copies": "RESEMBLANCE LATE_RESEMBLANCE",
    "growth": "ENTRIES LEAST_CONCENTRATION SHARPNESS TERM_WEIGHT",
    "membership": "JOIN REDUNDANT TEMPLATE RECRUITS",
    "method": "LONGEST_SENTENCE",
    "core.vectors": "LEAD_BONUS LEAD_SENTENCES",
    "core.calendar": "SPREAD_DAYS STRENGTH OUT_OF_SEASON",
}
ABLATIONS = {
    "nothing": {},
    "the size bonus": {"worth.SIZE": 0},
    "cohesion": {"worth.COHESION": 0},
    "the sibling": {"worth.APART": 0},
    "names": {"originals.NAME_BONUS": 0, "worth.STRANGE_NAMES": 0, "worth.TEMPLATE": 0},
    "flattened idf": {"originals.RARITY_POWER": 1},
    "lead weights": {"core.vectors.LEAD_BONUS": 0},
    "dates": {
        "neighbours.TIMELESS": 1,
        "evidence.FRESH_DAYS": 1e9,
        "core.calendar.STRENGTH": 0,
    },
    "dropping redundant groups": {"membership.REDUNDANT": 2},
    "the joining floor": {"membership.JOIN": 0},
}


def clustered(rows, granularity=0.0):
    """The clustering, and the rows in the order of its arrays."""
    engine = InlineEngine()
    index = index_table(engine, article_table(rows))
    clustering = cluster_auto(engine, index, AutoSettings(granularity))
    return clustering, sorted(rows, key=lambda row: row["id"])


def f1(labels, clusters):
    return score_clusters(labels, clusters).bcubed_f1


def f1_of(rows):
    clustering, rows = clustered(rows)
    return f1([row["label"] for row in rows], clustering.placement.cluster)


def agreement(rows, changed_rows):
    """B-cubed F1 between two runs over `rows`' articles, an unassigned one standing alone."""
    clean, rows = clustered(rows)
    changed, changed_rows = clustered(changed_rows)
    cluster_of = dict(
        zip((row["id"] for row in changed_rows), changed.placement.cluster, strict=True)
    )
    labels = [
        str(cluster) if cluster >= 0 else row["id"] + "?"
        for row, cluster in zip(rows, clean.placement.cluster, strict=True)
    ]
    return f1(labels, np.array([cluster_of[row["id"]] for row in rows]))


def with_footers(rows):
    return [
        row | {"text": f"{row['text']}\n\n{FOOTER}"} if number % 3 == 0 else row
        for number, row in enumerate(rows)
    ]


def with_reprints(rows):
    """Half of the reprints are exact, and half carry a line of their own."""
    return rows + [
        row
        | {"id": f"{row['id']}+{copy}", "text": row["text"] + f"\n\nEdition {copy}." * (copy % 2)}
        for row in rows[::10]
        for copy in range(20)
    ]


def noise():
    print_row("Agreement with the clean run", *CORPORA, header=True)
    for name, change in (
        ("A footer on a third", with_footers),
        ("20 reprints of every tenth", with_reprints),
    ):
        corpora = map(read_rows, CORPORA)
        print_row(name, *(f"{agreement(rows, change(rows)):.3f}" for rows in corpora))


def small():
    names = [name for name in CORPORA if name != "longtail"]
    print_row("Events of 1 to 25 articles", *names, header=True)
    scores = [[f1_of(_small_events(name, seed)) for seed in range(100, 105)] for name in names]
    print_row("F1, mean of 5 draws", *(f"{np.mean(draws):.3f}" for draws in scores))


def _small_events(name, seed):
    generator, events = random.Random(seed), defaultdict(list)
    for row in read_rows(name):
        events[row["label"]].append(row)
    return [
        row
        for rows in events.values()
        for row in generator.sample(rows, min(len(rows), round(25 ** generator.random())))
    ]


def background():
    clustering, rows = clustered(list(read_articles(archive(27_482))))
    labelled = np.array([row["label"] is not None for row in rows])
    cluster, alone = clustering.placement.cluster, [row for row in rows if row["label"]]
    placed = cluster[labelled & (cluster >= 0)]
    size, own = np.bincount(cluster[cluster >= 0]), np.bincount(placed)
    print_row(
        *("Alone", "Among all", "Background in a labelled article's cluster, mean"),
        "Background in all clusters that hold one",
        header=True,
    )
    print_row(
        f"{f1_of(alone):.3f}",
        f"{f1([row['label'] for row in alone], cluster[labelled]):.3f}",
        f"{1 - np.mean(own[placed] / size[placed]):.1%}",
        f"{1 - labelled[np.isin(cluster, placed)].mean():.1%}",
    )


def granularity():
    print_row(
        "ecbplus", "Clusters", "F1, events", "F1, topics", "Parents", "F1, topics", header=True
    )
    for value in (-1.0, -0.5, 0.0, 0.5, 1.0):
        clustering, rows = clustered(read_rows("ecbplus"), value)
        cluster = clustering.placement.cluster
        events, topics = ([row[key] for row in rows] for key in ("label", "parent"))
        print_row(
            *(f"granularity {value:g}", len(clustering.parent)),
            *(f"{f1(labels, cluster):.3f}" for labels in (events, topics)),
            len(set(clustering.parent)),
            f"{f1(topics, np.where(cluster < 0, -1, clustering.parent[cluster])):.3f}",
        )


def overlap():
    """A round-up is the first halves of two articles on different events, one after the other."""
    print_row("", "Round-ups in both events", "Other articles in two clusters", header=True)
    for name in ("ecbplus", "fnc1_stories"):
        rows = read_rows(name)
        drawn = random.Random(0).sample(rows, 120)
        pairs = [
            pair
            for pair in zip(drawn[::2], drawn[1::2], strict=True)
            if pair[0]["label"] != pair[1]["label"]
        ]
        roundups = [
            {
                "id": f"~{number:03}",
                "text": "\n\n".join(row["text"][: len(row["text"]) // 2] for row in pair),
            }
            for number, pair in enumerate(pairs)
        ]
        clustering, rest = clustered([row for row in rows if row not in drawn] + roundups)
        placement, rest = clustering.placement, rest[: -len(pairs)]
        main = _main_clusters(rest, placement.cluster[: len(rest)])
        members = np.split(placement.member_cluster, placement.member_starts[1:-1])
        both = [
            {main.get(row["label"]) for row in pair} <= set(found)
            for pair, found in zip(pairs, members[len(rest) :], strict=True)
        ]
        several = np.diff(placement.member_starts)[: len(rest)] > 1
        print_row(name, f"{np.mean(both):.0%}", f"{several.mean():.1%}")


def _main_clusters(rows, clusters):
    """For each event, the cluster that holds most of it."""
    return commonest(
        (row["label"], int(found)) for row, found in zip(rows, clusters, strict=True) if found >= 0
    )


@cache
def _indexed(name):
    table = article_table(read_rows(name))
    return index_table(InlineEngine(), table), table["label"].to_pylist()


def _module(name):
    package = "commonality_spark" if "." in name else "commonality_spark.clustering.auto"
    return import_module(f"{package}.{name}")


def _scores(values):
    """The six corpora's F1 with some constants, named "module.NAME", replaced."""
    for name, value in values.items():
        module, constant = name.rsplit(".", 1)
        patch.object(_module(module), constant, value).start()
    try:
        return np.array(
            [
                f1(labels, cluster_auto(InlineEngine(), index, AutoSettings()).placement.cluster)
                for index, labels in map(_indexed, CORPORA)
            ]
        )
    finally:
        patch.stopall()


def ablation():
    print_row("Without", *CORPORA, "mean", header=True)
    for name, values in ABLATIONS.items():
        scores = _scores(values)
        print_row(name, *(f"{score:.3f}" for score in (*scores, scores.mean())))


def constants():
    usual = _scores({})
    print_row("Constant", "Value", "Worst change", "On", header=True)
    for module, names in CONSTANTS.items():
        for name in names.split():
            value = getattr(_module(module), name)
            moved = [value * factor for factor in (0.9, 1.1)]
            moved = map(round, moved) if isinstance(value, int) else moved
            change = np.min([_scores({f"{module}.{name}": new}) for new in moved], axis=0) - usual
            print_row(f"{module}.{name}", value, f"{change.min():+.3f}", CORPORA[change.argmin()])


def main():
    parts = {
        part.__name__: part
        for part in (noise, small, background, granularity, overlap, ablation, constants)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
