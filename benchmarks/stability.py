"""How well `recluster` keeps ids: the real pipeline and store, on the inline engine.

python -m benchmarks.stability [growth] [pauses]
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict

import pyarrow as pa

from benchmarks.corpora import read_rows
from benchmarks.fitting.labels import real_archive
from commonality_spark.engine.files import LocalFiles
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.reading import read_table
from commonality_spark.pipeline.recluster import recluster_archive
from commonality_spark.pipeline.schedule import plan_run
from commonality_spark.settings.load import Settings
from commonality_spark.store.reading import open_run
from commonality_spark.store.runs import Store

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
    rows = [{key: row[key] for key in COLUMNS} for row in real_archive() if row["date"][:4] == YEAR]
    random.Random(0).shuffle(rows)
    before, after = recluster_each([rows[: round(len(rows) / 1.1)], rows])
    kept = (len(before[key].items() & after[key].items()) / len(before[key]) for key in LEVELS)
    print_row(f"The real archive's {YEAR}", *(f"{share:.1%}" for share in kept))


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
    parts = {part.__name__: part for part in (growth, pauses)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
