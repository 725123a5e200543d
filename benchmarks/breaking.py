"""Whether `assign` shows a day's new events, given a run of the fortnight before that day.

python -m benchmarks.breaking [own|shared|FORTNIGHT...] [--every N] [--batch N]
"""

import argparse
import random
import tempfile
from collections import Counter, defaultdict
from datetime import date, timedelta

from benchmarks.daily import WINDOW_DAYS, archive_of
from benchmarks.fitting.labels import own_fortnights, real_archive, shared_fortnights
from benchmarks.stability import print_head, print_row
from commonality_spark import Model
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.settings.load import Settings

WARM_UP = 3  # days. Before that, an event that seems new may have begun among unlabelled articles.
OUTCOMES = ("A new group", "Taken by an old event", "Neither")
COLUMNS = ("New events", *OUTCOMES, "Groups", "Mostly one event", "Groups of 3 or more", "Of them")


def model_before(day):
    first = str(day - timedelta(WINDOW_DAYS))
    rows = [row for row in real_archive() if first <= row["date"] < str(day)]
    with InlineEngine() as engine, tempfile.TemporaryDirectory() as folder:
        cluster_archive(engine, archive_of(engine, rows), Settings(), folder)
        return Model.load(folder)


def count_batch(rows, answers, seen):
    """An event is a group if two and half of its articles make up over half of one."""
    counts, events, groups = Counter(), defaultdict(list), defaultdict(Counter)
    for row, answer in zip(rows, answers, strict=True):
        events[row["event"]].append(answer)
        if answer.new_group:
            groups[answer.new_group][row["event"]] += 1
    found = set()
    for labels in groups.values():
        ((event, most),) = labels.most_common(1)
        is_one_event = 2 * most > labels.total()
        counts.update({"Groups": 1, "Mostly one event": is_one_event})
        if labels.total() >= 3:
            counts.update({"Groups of 3 or more": 1, "Of them": is_one_event})
        if is_one_event and 2 * most >= len(events[event]):
            found.add(event)
    for event, placed in events.items():
        if event not in seen and len(placed) > 1:
            taken = 2 * sum(each.cluster is not None for each in placed) >= len(placed)
            counts.update(["New events", OUTCOMES[0 if event in found else 1 if taken else 2]])
    return counts


def days_of(fortnight, every):
    """Each day to try, its articles, and the events that began before it."""
    rows = [row for row in real_archive() if row["source"] == fortnight]
    first, last = (date.fromisoformat(end(row["date"] for row in rows)) for end in (min, max))
    for day in (first + timedelta(days) for days in range(WARM_UP, (last - first).days + 1, every)):
        if today := [row for row in rows if row["date"] == str(day)]:
            yield day, today, {row["event"] for row in rows if row["date"] < str(day)}


def texts_of(rows):
    return [{name: row[name] for name in ("title", "text", "date")} for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fortnights", nargs="*", default=["own"])
    parser.add_argument("--every", type=int, default=1, help="try only every Nth day")
    parser.add_argument("--batch", type=int, help="assign a day in random batches of N articles")
    args = parser.parse_args()
    sets = {"shared": shared_fortnights(), "own": own_fortnights()}
    print_head("Fortnight", *COLUMNS)
    total = Counter()
    for fortnight in (each for name in args.fortnights for each in sets.get(name, [name])):
        counts = Counter()
        for day, rows, seen in days_of(fortnight, args.every):
            model, size = model_before(day), args.batch or len(rows)
            random.Random(0).shuffle(rows)
            for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
                counts += count_batch(batch, model.assign(texts_of(batch), group=True), seen)
        print_row(fortnight, *(str(counts[name]) for name in COLUMNS))
        total += counts
    print_row("All", *(str(total[name]) for name in COLUMNS))


if __name__ == "__main__":
    main()
