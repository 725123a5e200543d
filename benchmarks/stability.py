"""How well `recluster` keeps ids: the real pipeline and store, on the inline engine.

python -m benchmarks.stability [growth] [replay] [pauses]
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import pairwise

import pyarrow as pa

from benchmarks.corpora import read_rows
from benchmarks.fitting.labels import real_archive
from benchmarks.inline import InlineEngine
from commonality_spark.engine.files import LocalFiles
from commonality_spark.ingest.reading import read_table
from commonality_spark.pipeline.recluster import recluster_archive
from commonality_spark.pipeline.schedule import plan_run
from commonality_spark.settings.load import Settings
from commonality_spark.store.reading import open_run
from commonality_spark.store.runs import Store

WINDOW_DAYS = 30
SEEDS = 3
YEAR, COLUMNS = "2011", ("id", "title", "text", "date")
LEVELS = ("cluster", "story")


def recluster_each(archives):
    """For each archive in turn and each of LEVELS, the id of every article that has one."""
    settings = Settings()
    with tempfile.TemporaryDirectory() as store:
        for rows in archives:
            with InlineEngine() as engine:
                archive = read_table(engine, pa.Table.from_pylist(rows), settings.input)
                plan = plan_run(Store(LocalFiles(), store), settings, force=True)
                recluster_archive(engine, archive, plan)
            placed = open_run(store).table("assignments", ["id", *LEVELS]).to_pylist()
            yield {key: {row["id"]: row[key] for row in placed if row[key]} for key in LEVELS}


def at_level(key, archives):
    return (levels[key] for levels in recluster_each(archives))


def commonest(pairs):
    """For each key, its commonest value; of equals, the lowest."""
    counts = defaultdict(Counter)
    for key, value in sorted(pairs):
        counts[key][value] += 1
    return {key: values.most_common(1)[0][0] for key, values in counts.items()}


def main_clusters(rows, clusters):
    """Each true event's main cluster, and each cluster's main event."""
    pairs = [(row["label"], clusters[row["id"]]) for row in rows if row["id"] in clusters]
    return commonest(pairs), commonest(pair[::-1] for pair in pairs)


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def growth():
    print_head(
        "A random 10% more articles arrive", "Keep their event's id", "Keep their story's id"
    )
    year = [{key: row[key] for key in COLUMNS} for row in real_archive() if row["date"][:4] == YEAR]
    corpora = {name: read_rows(name) for name in ("ecbplus", "fnc1_stories", "tdt2_bow")}
    for name, rows in (corpora | {f"The real archive's {YEAR}": year}).items():
        shares = defaultdict(list)
        for seed in range(SEEDS):
            random.Random(seed).shuffle(rows)
            before, after = recluster_each([rows[: round(len(rows) / 1.1)], rows])
            for key in LEVELS:
                shares[key].append(len(before[key].items() & after[key].items()) / len(before[key]))
        print_row(name, *(f"{sum(shares[key]) / SEEDS:.1%}" for key in LEVELS))


def weekly_windows(rows):
    days = sorted(row["date"] for row in rows)
    last = date.fromisoformat(days[0]) + timedelta(WINDOW_DAYS - 1)
    while str(last - timedelta(6)) <= days[-1]:
        first = last - timedelta(WINDOW_DAYS - 1)
        yield [row for row in rows if str(first) <= row["date"] <= str(last)]
        last += timedelta(7)


def replay():
    windows = list(weekly_windows(read_rows("tdt2_bow")))
    weeks = []
    for rows, clusters in zip(windows, at_level("story", windows), strict=True):
        weeks.append((Counter(row["label"] for row in rows), *main_clusters(rows, clusters)))
    print_head(
        f"tdt2_bow week by week, {WINDOW_DAYS}-day window",
        "Topic-weeks in which the main story changes id",
        "Of them, into or out of another topic's story",
    )
    for least in (1, 5, 10, 20):
        changes = []
        for (sizes, main, owner), (sizes_now, main_now, owner_now) in pairwise(weeks):
            changes += [
                (main[event] != main_now[event], owner[main[event]] == owner_now[now] == event)
                for event, now in main_now.items()
                if event in main and min(sizes[event], sizes_now[event]) >= least
            ]
        changed = sum(change for change, _ in changes)
        absorbed = sum(change and not own for change, own in changes)
        print_row(
            f"Topics of {least} or more articles in both windows",
            f"{changed} of {len(changes)} ({changed / len(changes):.1%})",
            str(absorbed),
        )


def pauses():
    print_head(
        "Two runs that share no article",
        "Returning events that regain their id",
        "Clusters of unseen events that take an old id",
    )
    for name in ("ecbplus", "fnc1_stories"):
        rows = read_rows(name)
        halves = [rows[::2], rows[1::2]]
        (_, before), (_, after) = map(main_clusters, halves, at_level("cluster", halves))
        both = set(before.values()) & set(after.values())
        regained = {event for cluster, event in after.items() if before.get(cluster) == event}
        # In ecbplus this parts each event from its look-alike.
        events = sorted({(row.get("parent") or "", row["label"]) for row in rows})
        first = {label for _, label in events[::2]}
        parts = [[row for row in rows if (row["label"] in first) == side] for side in (True, False)]
        old, new = (set(clusters.values()) for clusters in at_level("cluster", parts))
        print_row(name, f"{len(regained)} of {len(both)}", f"{len(old & new)} of {len(new)}")


def main():
    parts = {part.__name__: part for part in (growth, replay, pauses)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
