"""Accuracy and size of keyword rules, as means of 3 seeds: python -m benchmarks.rules [NAME...]"""

import hashlib
import sys
import tempfile
from collections import Counter
from statistics import mean

import pyarrow as pa

from benchmarks.corpora import article_table, read_rows
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.evaluation.labels import score_labels
from commonality_spark.ingest.reading import read_table
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.pipeline.rules import learn
from commonality_spark.rules.applying import predict
from commonality_spark.rules.sql import to_sql
from commonality_spark.settings.load import Settings, load_settings
from commonality_spark.store.reading import open_run

SEEDS = (0, 1, 2)
CORPORA = ("bbc", "reuters21578", "fnc1_stories", "newsgroups20", "livedoor")
FROM_RUN = "from-run"


def split_rows(name):
    """Training and test rows. Of reuters21578, only the 8 largest topics."""
    rows = sorted(read_rows(name), key=lambda row: row["id"])
    if name == "reuters21578":
        largest = dict(Counter(row["label"] for row in rows if row["label"]).most_common(8))
        rows = [row for row in rows if row["label"] in largest]

    def is_test(row):
        if "split" in row:
            return row["split"] == "test"
        return int(hashlib.sha1(row["id"].encode()).hexdigest(), 16) % 3 == 0

    return [row for row in rows if not is_test(row)], [row for row in rows if is_test(row)]


def archive_of(engine, rows):
    return read_table(engine, pa.Table.from_pylist(rows), Settings().input)


def measure(name, learner="auto", seeds=SEEDS):
    """Mean figures, and the last seed's rules."""
    engine, (train, test) = InlineEngine(), split_rows(name)
    archive, articles = archive_of(engine, train), article_table(test)
    given_parent = {row["label"]: row.get("parent") for row in train}
    runs = []
    for seed in seeds:
        ruleset = learn(
            engine, archive, load_settings(None, {"learner": learner, "rules.seed": seed})
        )
        found = predict(articles, ruleset).to_pydict()
        scores = score_labels(articles["label"].to_pylist(), found["label"], found["parent_labels"])
        families = [{given_parent[label] for label in group} for group in ruleset.parents.values()]
        runs.append(
            {
                "accuracy": scores.accuracy,
                "conditions": ruleset.conditions,
                "parents": len(families),
                "within a given parent": sum(len(f) == 1 and None not in f for f in families),
                "parent answers": scores.parent_share,
                "holding the class": scores.parent_accuracy,
            }
        )
    known = {key: [run[key] for run in runs if run[key] is not None] for key in runs[0]}
    return {key: mean(values) for key, values in known.items() if values}, ruleset


def measure_from_run(name="fnc1_stories", seeds=SEEDS):
    """Cluster everything, learn from two thirds, and search the other third for each event."""
    engine, (train, test) = InlineEngine(), split_rows(name)
    with tempfile.TemporaryDirectory() as folder:
        cluster_archive(engine, archive_of(engine, train + test), Settings(), f"{folder}/run")
        run = open_run(f"{folder}/run")
        placed = run.table("assignments").to_pydict()
        archive = archive_of(engine, train)
        rulesets = [
            learn(engine, archive, load_settings(None, {"rules.seed": s, "level": "event"}), run)
            for s in seeds
        ]
    cluster_of = dict(zip(placed["id"], map(str, placed["cluster"]), strict=True))
    members = {(row["id"], cluster_of[row["id"]]) for row in test}
    scores = []
    for ruleset in rulesets:
        wanted = {member for member in members if member[1] in ruleset.classes}
        rows = predict(article_table(test), ruleset).to_pylist()
        found = {(row["id"], label) for row in rows for label in row["labels"]}
        scores.append(2 * len(found & wanted) / (len(found) + len(wanted)))
    return {
        "F1": mean(scores),
        "clusters": len(rulesets[0].classes),
        "conditions": mean(ruleset.conditions for ruleset in rulesets),
    }


def rows_in_spark(spark, ruleset, rows):
    values = [(row["id"], row.get("title"), row["text"]) for row in rows]
    frame = spark.createDataFrame(values, "id string, title string, text string")
    frame.createOrReplaceTempView("articles")
    found = spark.sql(to_sql(ruleset)).collect()
    return sorted((row.asDict() for row in found), key=lambda row: row["id"])


def _print(title, figures):
    print(
        f"{title:24}", ", ".join(f"{key} {value:.4g}" for key, value in figures.items()), flush=True
    )


def main(names):
    for name in names:
        if name == FROM_RUN:
            _print("fnc1_stories from a run", measure_from_run())
            continue
        hierarchical = name == "newsgroups20"
        for learner in ["auto", "flat"] + ["published", "repeated"] * hierarchical:
            figures, ruleset = measure(name, learner)
            _print(f"{name} {learner}", figures)
            if hierarchical:
                print("".join(f"    {parent}\n" for parent in ruleset.parents), end="")


if __name__ == "__main__":
    main(sys.argv[1:] or [*CORPORA, FROM_RUN])
