"""What a cut between stretches costs: each labelled fortnight of some years, cut down its middle.

python -m benchmarks.seams [FIRST_YEAR [LAST_YEAR]]
"""

import argparse
from collections import defaultdict
from datetime import date

from benchmarks.daily import LEVELS, archive_of, f1, placed_in, print_means
from benchmarks.fitting.labels import real_archive
from benchmarks.stability import print_head
from commonality_spark.core.spans import EARLIEST, UNDATED, day_of
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.stretches import DailyTotals, starting_on
from commonality_spark.pipeline.draft import open_draft, scratch_folder
from commonality_spark.pipeline.stretches import Work, cluster_stretches
from commonality_spark.settings.load import Settings


def placed(rows, cuts):
    with (
        InlineEngine() as engine,
        scratch_folder() as folder,
        open_draft(folder, Settings()) as draft,
    ):
        archive = archive_of(engine, rows)
        stretches = starting_on(DailyTotals.of(archive.articles_by_day), [EARLIEST, *cuts], UNDATED)
        cluster_stretches(engine, archive, Settings(), Work(stretches), draft)
        return placed_in(draft.staged())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", nargs="?", default="2006")
    parser.add_argument("last", nargs="?", default="2013")
    args = parser.parse_args()
    rows = [row for row in real_archive() if args.first <= row["date"][:4] <= args.last]
    fortnights = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["date"]):
        if row["source"]:
            fortnights[row["source"]].append(row)
    middles = (date.fromisoformat(each[len(each) // 2]["date"]) for each in fortnights.values())
    runs = {"whole": [], "cut": [day_of(day) for day in middles]}
    runs = {name: placed(rows, cuts) for name, cuts in runs.items()}
    scores = {
        f"{level.capitalize()} F1, {name}": [f1(each, run, key) for each in fortnights.values()]
        for key, level in LEVELS.items()
        for name, run in runs.items()
    }
    print_head("Fortnight", *scores)
    for row, name in enumerate(fortnights):
        print_means(name, {key: values[row : row + 1] for key, values in scores.items()})
    print_means("All", scores)


if __name__ == "__main__":
    main()
