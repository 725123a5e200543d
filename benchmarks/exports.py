"""The exports, run in Lucene and Spark SQL, against `rules apply`: python -m benchmarks.exports

Searches are learnt from a run on one month of the real archive, and run on that month and the next.
Lucene is Debian's liblucene8-java.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.corpora import article_table
from benchmarks.fitting.labels import REAL_ARCHIVE
from benchmarks.rules import archive_of, rows_in_spark
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.engine.session import open_engine
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.pipeline.rules import learn
from commonality_spark.rules.applying import predict
from commonality_spark.rules.lucene import to_lucene
from commonality_spark.settings.load import Settings
from commonality_spark.store.reading import open_run

MONTHS = ("2009-03", "2009-04")
LUCENE_JARS = [
    jar
    for part in ("core", "analyzers-common", "queryparser", "queries", "sandbox")
    for jar in Path("/usr/share/java").glob(f"lucene-{part}-8*.jar")
]


def lucene_hits(queries, rows):
    """For each query, the ids of the rows that it matches."""
    texts = (row.get(part) or "" for row in rows for part in ("title", "text"))
    with tempfile.TemporaryDirectory() as folder:
        files = {Path(folder, "articles"): texts, Path(folder, "queries"): queries}
        for path, parts in files.items():
            path.write_text("".join(part.replace("\0", " ") + "\0" for part in parts), "utf-8")
        source = Path(__file__).with_name("LuceneSearch.java")
        command = ["java", "-cp", os.pathsep.join(map(str, LUCENE_JARS)), source, *files]
        out = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [{rows[int(hit)]["id"] for hit in line.split()} for line in out.splitlines()]


def matches_in_lucene(ruleset, rows):
    """Each (article, label) of a run's searches."""
    entries = json.loads(to_lucene(ruleset))
    hits = lucene_hits([entry["query"] for entry in entries], rows)
    return {(id, entry["label"]) for entry, ids in zip(entries, hits, strict=True) for id in ids}


def matches_of(answers):
    return {(row["id"], label) for row in answers for label in row["labels"]}


def month(name):
    with (REAL_ARCHIVE / f"{name}.jsonl").open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return [{key: row[key] for key in ("id", "title", "text", "date")} for row in rows]


def measure(spark):
    """The matches of `apply` and of each engine."""
    engine, (first, second) = InlineEngine(), map(month, MONTHS)
    archive, rows = archive_of(engine, first), first + second
    with tempfile.TemporaryDirectory() as folder:
        cluster_archive(engine, archive, Settings(), f"{folder}/run")
        ruleset = learn(engine, archive, Settings(), open_run(f"{folder}/run"))
    return matches_of(predict(article_table(rows), ruleset).to_pylist()), {
        "Spark SQL": matches_of(rows_in_spark(spark, ruleset, rows)),
        "Lucene": matches_in_lucene(ruleset, rows),
    }


def main():
    with open_engine(progress=False) as engine:
        expected, by_engine = measure(engine.spark)
    for name, found in by_engine.items():
        missed, added = len(expected - found), len(found - expected)
        print(f"{name}: of apply's {len(expected):,} matches, misses {missed} and adds {added}")


if __name__ == "__main__":
    main()
