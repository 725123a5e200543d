"""A morning job replayed over the labelled fortnights: the real pipeline and store, inline.

python -m benchmarks.daily [shared|own|FORTNIGHT...]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import pyarrow as pa

from benchmarks.fitting.labels import own_fortnights, real_archive, shared_fortnights
from benchmarks.stability import print_head, print_row
from commonality_spark.engine.files import LocalFiles
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.ingest.reading import read_table
from commonality_spark.pipeline.cluster import temporary_run
from commonality_spark.pipeline.recluster import recluster_archive
from commonality_spark.pipeline.schedule import plan_run
from commonality_spark.settings.load import Settings, load_settings
from commonality_spark.store.reading import open_run
from commonality_spark.store.runs import Store

WINDOW_DAYS = 14
LEVELS = {"cluster": "event", "story": "story"}  # each column's label
NOTABLE, LARGE = 5, 10  # articles of an event


@dataclass(frozen=True)
class Morning:
    day: str
    placed: dict  # by column, and then by article
    names: dict  # of the large events
    every_name: dict
    new: set  # the events that the lineage calls new


def archive_of(engine, rows):
    columns = {name: [row[name] for row in rows] for name in ("id", "title", "text", "date")}
    return read_table(engine, pa.table(columns), Settings().input)


def placed_in(run):
    table = run.table("assignments", ["id", *LEVELS]).to_pydict()
    return {key: dict(zip(table["id"], table[key], strict=True)) for key in LEVELS}


def mornings(days):
    with tempfile.TemporaryDirectory() as store:
        for day in days:
            first = str(day - timedelta(WINDOW_DAYS - 1))
            rows = [row for row in real_archive() if first <= row["date"] <= str(day)]
            settings = load_settings(values={"window": f"{WINDOW_DAYS}d", "as_of": day, "keep": 1})
            with InlineEngine() as engine:
                plan = plan_run(Store(LocalFiles(), store), settings, force=True)
                recluster_archive(engine, archive_of(engine, rows), plan)
            run = open_run(store)
            events = run.table("lineage").drop_columns("as_of").to_pylist()
            yield Morning(
                str(day),
                placed_in(run),
                {row["cluster"]: row["name"] for row in events if (row["size"] or 0) >= LARGE},
                {row["cluster"]: row["name"] for row in events},
                {row["cluster"] for row in events if row["relation"] == "new"},
            )


def f1(rows, placed, key):
    groups = [placed[key][row["id"]] or -1 for row in rows]
    return score_clusters([row[LEVELS[key]] for row in rows], groups).bcubed_f1


def announced(rows, replay):
    """Whether, by the day after its second article, a new event was mostly of this one."""
    events, label = defaultdict(list), {row["id"]: row["event"] for row in rows}
    for row in rows:
        events[row["event"]].append(row["date"])
    first_told = {}
    for morning in replay:
        members = defaultdict(list)
        for id, event in morning.placed["cluster"].items():
            if event in morning.new:
                members[event].append(label.get(id))
        for labels in members.values():
            for event, count in Counter(labels).items():
                if 2 * count >= len(labels):
                    first_told.setdefault(event, morning.day)
    return [
        first_told.get(event, "9") <= str(date.fromisoformat(sorted(days)[1]) + timedelta(1))
        for event, days in events.items()
        if len(days) >= NOTABLE
    ]


def measure(fortnight):
    """Each measure's observations."""
    rows = [row for row in real_archive() if row["source"] == fortnight]
    first, last = (date.fromisoformat(end(row["date"] for row in rows)) for end in (min, max))
    replay = list(mornings(first + timedelta(day) for day in range(-1, (last - first).days + 1)))
    found = defaultdict(list)
    for before, now in pairwise(replay):
        for key in LEVELS:
            found[f"Keep their {LEVELS[key]}'s id"] += [
                now.placed[key][id] == group
                for id, group in before.placed[key].items()
                if group and id in now.placed[key]
            ]
        found["Large events renamed"] += [
            before.every_name[id] != name
            for id, name in now.names.items()
            if id in before.every_name
        ]
    found["Announced in time"] = announced(rows, replay[1:])
    with (
        InlineEngine() as engine,
        temporary_run(engine, archive_of(engine, rows), Settings()) as run,
    ):
        at_once = placed_in(run)
    for key, level in LEVELS.items():
        found[f"Last day's {level} F1"] = [f1(rows, replay[-1].placed, key)]
        found[f"`cluster`'s {level} F1"] = [f1(rows, at_once, key)]
    return found


def print_means(name, found):
    print_row(name, *(f"{sum(each) / len(each):.3f}" if each else "" for each in found.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fortnights", nargs="*", default=["shared"])
    sets = {"shared": shared_fortnights(), "own": own_fortnights()}
    every = defaultdict(list)
    for fortnight in (f for name in parser.parse_args().fortnights for f in sets.get(name, [name])):
        found = measure(fortnight)
        if not every:
            print_head("Fortnight", *found)
        print_means(fortnight, found)
        for name, observations in found.items():
            every[name] += observations
    print_means("All", every)


if __name__ == "__main__":
    main()
