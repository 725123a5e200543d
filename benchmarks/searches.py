"""Saved searches learnt on a labelled fortnight's first week, and scored on its second.

    python -m benchmarks.searches [--show]

The stories are those with ten articles in each week. The first week's stories are taken from the
labels, or from a run on that week; then a labelled story gets the search of the run's story that
holds most of it. The learner's constants were chosen on our own fortnights, never the shared ones.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta

import pyarrow as pa

from benchmarks.corpora import article_table
from benchmarks.fitting.labels import own_fortnights, real_archive, shared_fortnights
from benchmarks.rules import archive_of
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.numbering import numbered
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.pipeline.rules import learn
from commonality_spark.rules.applying import predict
from commonality_spark.rules.labels import cluster_targets
from commonality_spark.rules.ruleset import HeldOut
from commonality_spark.rules.searches import learn_searches
from commonality_spark.rules.tree import to_tree
from commonality_spark.settings.load import Settings
from commonality_spark.store.reading import open_run

LEAST_ARTICLES = 10


@dataclass(frozen=True)
class Outcome:
    """Of one story's search."""

    second_week: HeldOut
    printed: HeldOut
    run_f1: float  # of the first week's articles that it was learnt for, against the labels
    tree: str


def weeks_of(rows):
    eighth_day = str(date.fromisoformat(min(str(row["date"]) for row in rows)) + timedelta(7))
    first = [row for row in rows if str(row["date"]) < eighth_day]
    return first, [row for row in rows if str(row["date"]) >= eighth_day]


def unlabelled(rows):
    return [{key: row[key] for key in ("id", "title", "text", "date")} for row in rows]


def measure_fortnight(rows):
    """Each story's outcome, by where the first week's stories came from."""
    first, second = weeks_of(rows)
    early, late = (Counter(row["story"] for row in week) for week in (first, second))
    stories = [story for story in early if min(early[story], late[story]) >= LEAST_ARTICLES]
    if not stories:
        return {}
    engine, settings = InlineEngine(), Settings()
    archive = archive_of(engine, unlabelled(first))
    label_of = {row["id"]: row["story"] for row in rows}
    with tempfile.TemporaryDirectory() as folder:
        cluster_archive(engine, archive, settings, f"{folder}/run")
        run = open_run(f"{folder}/run")
        placed = run.table("assignments", ["id", "duplicate_of", "story"])
        found = dict(zip(placed["id"].to_pylist(), placed["story"].to_pylist(), strict=True))
        nearest = [
            Counter(s for id, s in found.items() if label_of[id] == story and s is not None)
            for story in stories
        ]
        ids = [counts.most_common(1)[0][0] if counts else None for counts in nearest]
        from_run = learn(engine, archive, settings, run)

    numbers = {story: number for number, story in enumerate(stories)}
    given = {id: numbers.get(label_of[id]) for id in found}
    placed = placed.append_column("given", pa.array(given.values(), pa.int64()))
    archive = numbered(engine, archive.articles)
    targets = cluster_targets(archive.ids, placed, "given", dict(enumerate(stories)))
    analyser = choose_analyser(engine, archive.articles, settings.analysis)
    from_labels = learn_searches(engine, archive, targets, analyser, settings.rules)

    def outcomes(ruleset, ids, learnt_for):
        answers = predict(article_table(unlabelled(second)), ruleset).to_pylist()
        for story, id in zip(stories, ids, strict=True):
            matched = [label_of[row["id"]] for row in answers if str(id) in row["labels"]]
            members = [label_of[a] for a, own in learnt_for.items() if own == id and id is not None]
            rules = tuple(rule for rule in ruleset.rules if rule.label == str(id))
            yield Outcome(
                second_week=HeldOut(late[story], len(matched), matched.count(story)),
                printed=ruleset.held_out.get(str(id), HeldOut(0, 0, 0)),
                run_f1=f1([HeldOut(early[story], len(members), members.count(story))]),
                tree=to_tree(replace(ruleset, rules=rules)),
            )

    return {
        "labels": list(outcomes(from_labels, numbers.values(), given)),
        "a run": list(outcomes(from_run, ids, found)),
    }


def f1(counts):
    return 2 * sum(c.right for c in counts) / sum(c.members + c.matched for c in counts)


def precision(counts):
    return sum(c.right for c in counts) / sum(c.matched for c in counts)


def measure(fortnights):
    outcomes = {"labels": [], "a run": []}
    for name in fortnights:
        rows = [row for row in real_archive() if row["source"] == name]
        for origin, found in measure_fortnight(rows).items():
            outcomes[origin] += found
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print each search")
    args = parser.parse_args()
    for title, fortnights in ("own", own_fortnights()), ("shared", shared_fortnights()):
        for origin, outcomes in measure(fortnights).items():
            scored = [outcome.second_week for outcome in outcomes]
            print(
                f"{title} fortnights, {len(scored)} stories from {origin}: "
                f"F1 {f1(scored):.3f} pooled, "
                f"{sum(f1([each]) for each in scored) / len(scored):.3f} by story; "
                f"precision {precision(scored):.3f}, "
                f"printed as {precision([outcome.printed for outcome in outcomes]):.3f}; "
                f"first week's stories F1 {sum(o.run_f1 for o in outcomes) / len(scored):.3f}",
                flush=True,
            )
            for outcome in outcomes * args.show:
                print(f"F1 {f1([outcome.second_week]):.2f}  {outcome.tree.rstrip()}")


if __name__ == "__main__":
    main()
