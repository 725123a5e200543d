"""How the default method holds up: the real code, on the inline engine.

python -m benchmarks.robustness noise         footers and reprints against the clean run
python -m benchmarks.robustness locality      months alone, and years with 1% more articles
python -m benchmarks.robustness granularity   from stories to narrow events
python -m benchmarks.robustness overlap       articles that cover two events
"""

import argparse
import random
from statistics import mean

import numpy as np

from benchmarks.corpora import analysed, read_rows
from benchmarks.fitting.labels import real_archive
from benchmarks.measure import print_row
from benchmarks.stability import commonest
from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.settings.auto import AutoSettings

CORPORA = ("allsides", "groundnews", "ecbplus", "fnc1_stories", "googlenews_ts")
MONTHS = ("2007-04", "2008-10", "2009-08", "2010-10", "2012-02", "2013-06")
YEARS = ("2009", "2012")
FOOTER = (
    "Sign up for the Courier's morning newsletter and never miss a headline. "
    "Copyright Courier Media Group, all rights reserved. "
    "This material may not be published, broadcast, rewritten or redistributed."
)


def clustered(rows, granularity=0.0):
    """The clustering, and the rows in the order of its arrays."""
    clustering = cluster_auto(InlineEngine(), analysed(rows), AutoSettings(granularity))
    return clustering, sorted(rows, key=lambda row: row["id"])


def groups_of(rows, granularity=0.0):
    """For "cluster" and for "story", each id's group; an article with none has its own."""
    clustering, rows = clustered(rows, granularity)
    ids, alone = [row["id"] for row in rows], len(rows) + np.arange(len(rows))
    levels = {"cluster": clustering.placement.cluster, "story": clustering.placement.story}
    return {
        level: dict(zip(ids, np.where(groups < 0, alone, groups).tolist(), strict=True))
        for level, groups in levels.items()
    }


def f1(truth, found):
    """B-cubed F1 over the ids of `truth`."""
    return score_clusters(list(truth.values()), [found[id] for id in truth]).bcubed_f1


def f1_of(rows, level="cluster"):
    return f1({row["id"]: row["label"] for row in rows}, groups_of(rows)[level])


def agreement(rows, more_rows, level="cluster"):
    return f1(groups_of(rows)[level], groups_of(more_rows)[level])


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


def locality():
    archive = real_archive()
    whole = groups_of(archive)
    print_row("Agreement", "Events", "Stories", header=True)
    for month in MONTHS:
        alone = groups_of([row for row in archive if row["date"].startswith(month)])
        scores = (f"{f1(alone[level], whole[level]):.3f}" for level in whole)
        print_row(f"{month}, alone and inside the archive", *scores)
    for year in YEARS:
        rows = [row for row in archive if row["date"].startswith(year)]
        more = groups_of(rows)
        draws = [
            groups_of(random.Random(seed).sample(rows, round(len(rows) / 1.01)))
            for seed in range(3)
        ]
        scores = (f"{mean(f1(fewer[level], more[level]) for fewer in draws):.3f}" for level in more)
        print_row(f"{year}, with 1% more articles", *scores)


def granularity():
    rows = [row for row in real_archive() if row["source"] == "2008-03"]
    truths = [{row["id"]: row[level] for row in rows} for level in ("event", "story")]
    print_row("Granularity", "Groups", "Largest", "F1, events", "F1, stories", header=True)
    for value in np.linspace(-1, 1, 9):
        found = groups_of(rows, value)["cluster"]
        _, sizes = np.unique(list(found.values()), return_counts=True)
        print_row(
            f"{value:g}", len(sizes), sizes.max(), *(f"{f1(each, found):.3f}" for each in truths)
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


def main():
    parts = {part.__name__: part for part in (noise, locality, granularity, overlap)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
