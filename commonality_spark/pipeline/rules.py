"""Learning rules into a folder, and applying them to an archive."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import Files, files_at, files_for, join
from commonality_spark.engine.frames import write_tables
from commonality_spark.errors import InputError
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.archive import Archive, article_schema
from commonality_spark.ingest.numbering import numbered
from commonality_spark.pipeline.facts import input_facts, job_facts
from commonality_spark.pipeline.finishing import write_rejects
from commonality_spark.rules.applying import predict
from commonality_spark.rules.labels import cluster_targets, label_targets
from commonality_spark.rules.learning import learn_rules
from commonality_spark.rules.lucene import to_lucene
from commonality_spark.rules.ruleset import RuleSet
from commonality_spark.rules.searches import learn_searches
from commonality_spark.rules.sql import to_sql
from commonality_spark.rules.storage import from_json, to_json
from commonality_spark.rules.tree import to_tree
from commonality_spark.settings.analysis import AnalysisSettings
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import read_stories, story_column

RULES_FILE = "rules.json"
_LARGE_CLUSTER, _SMALL_CLUSTER = 10, 3  # articles; a small archive has only small events
_CARRIED = ("title", "date", "url", "source")


def learn(
    engine: Engine,
    archive: Archive,
    settings: Settings,
    run: Run | None = None,
    clusters: Sequence[int] = (),
) -> RuleSet:
    """Rules for the input's labels, or searches for a run's stories or events.

    `clusters` are ids at the level that the settings name; by default, the larger ones.
    """
    analysis, whole = settings.analysis, numbered(engine, archive.articles)
    if run is None:
        targets = label_targets(whole, with_parents=settings.rules.learner == "repeated")
    else:
        names = chosen_clusters(run, clusters, settings)
        column = story_column(run) if settings.rules.level == "story" else "cluster"
        assignments = run.table("assignments", ["id", "duplicate_of", column])
        targets = cluster_targets(whole.ids, assignments, column, names)
        if analysis.language == "auto":
            analysis = AnalysisSettings(**run.manifest["settings"]["analysis"])
    analyser = replace(choose_analyser(engine, whole.articles, analysis), nouns_only=True)
    if run is None:
        return learn_rules(engine, whole, targets, analyser, settings.rules)
    return learn_searches(
        engine, whole, targets, analyser, settings.rules, keep_poor=bool(clusters)
    )


def chosen_clusters(run: Run, clusters: Sequence[int], settings: Settings) -> dict[int, str]:
    """Their names by id, the largest first."""
    level = settings.rules.level
    if settings.rules.learner != "auto":
        raise InputError(f"Each {level} of a run is learnt alone. Leave --learner out.")
    if level == "story":
        table = read_stories(run, ["story", "name", "size"])
        flag, listing = "--stories", "commonality show --stories"
    else:
        table = run.table("clusters", ["cluster", "name", "size"])
        flag, listing = "--clusters", "commonality show"
    table = table.rename_columns(["id", "name", "size"])
    rows = table.sort_by([("size", "descending"), ("id", "ascending")]).to_pylist()
    if unknown := set(clusters) - {row["id"] for row in rows}:
        raise InputError(f"{run.uri} has no {level} {min(unknown)}. `{listing}` lists them.")
    has_large = any(row["size"] >= _LARGE_CLUSTER for row in rows)
    least = settings.rules.min_cluster_size or (_LARGE_CLUSTER if has_large else _SMALL_CLUSTER)
    chosen = set(clusters) or {row["id"] for row in rows if row["size"] >= least}
    if not chosen:
        raise InputError(
            f"{run.uri} has no {level} of {least} articles or more. "
            f"Lower --min-cluster-size, or name some with {flag}."
        )
    return {row["id"]: row["name"] for row in rows if row["id"] in chosen}


def rule_files(ruleset: RuleSet) -> dict[str, bytes]:
    writers = {RULES_FILE: to_json, "rules.txt": to_tree, "rules.sql": to_sql}
    writers["lucene.json"] = to_lucene
    return {name: write(ruleset).encode() for name, write in writers.items()}


def write_rules(
    engine: Engine,
    archive: Archive,
    ruleset: RuleSet,
    settings: Settings,
    out: str,
    overwrite: bool = False,
) -> dict[str, Any]:
    with whole_folder(files_for(engine, out), out, "rules", overwrite) as folder:
        for name, data in rule_files(ruleset).items():
            folder.write_bytes(name, data)
        write_rejects(archive, folder)
        folder.manifest |= input_facts(archive) | job_facts(engine, settings, ruleset.analyser)
        folder.manifest["notes"] += ruleset.notes
        folder.manifest["counts"] |= {
            "classes": len(ruleset.classes),
            "parents": len(ruleset.parents),
            "rules": len(ruleset.rules),
            "conditions": ruleset.conditions,
        }
    return folder.manifest


def load_rules(uri: str | os.PathLike[str], files: Files | None = None) -> RuleSet:
    """From a folder that `rules learn` wrote, or from a rule file itself, edited or not."""
    uri = os.fspath(uri)
    files = files or files_at(uri)
    if files.exists(uri) and files.is_dir(uri):
        uri = join(uri, RULES_FILE)
    if not files.exists(uri):
        raise InputError(f"{uri} does not exist. Name the --out of `rules learn`, or a rule file.")
    return from_json(files.read_bytes(uri), uri)


def apply_rules(
    engine: Engine,
    archive: Archive,
    ruleset: RuleSet,
    settings: Settings,
    out: str,
    overwrite: bool = False,
) -> dict[str, Any]:
    kept = settings.input.keep_columns
    schema = _assignments(article_schema(kept).empty_table(), ruleset, kept).schema
    with whole_folder(files_for(engine, out), out, "assignments", overwrite) as folder:
        with engine.stage("apply"):
            tables = archive.articles.map(_assignments, engine.share(ruleset), kept).keep()
            write_tables(tables, folder.path("assignments"), schema)
            kinds = pa.chunked_array(tables.map(_kinds).collect()).value_counts().to_pylist()
            write_rejects(archive, folder)
        folder.manifest |= input_facts(archive) | job_facts(engine, settings, ruleset.analyser)
        folder.manifest["level"] = ruleset.level
        folder.manifest["answers"] = dict(sorted((k["values"], k["counts"]) for k in kinds))
    return folder.manifest


def _assignments(articles: pa.Table, ruleset: RuleSet, kept: Sequence[str]) -> pa.Table:
    """A kept column named like a result, such as `label`, becomes `input_label`."""
    table = predict(articles, ruleset)
    results = set(table.column_names)
    wanted = {*_CARRIED, *(name.lower() for name in kept)} - {"id"}
    for name in articles.column_names:
        if name.lower() in wanted:
            new_name = f"input_{name.lower()}" if name.lower() in results else name
            table = table.append_column(new_name, articles[name])
    return table


def _kinds(assignments: pa.Table) -> pa.Array:
    return assignments["kind"].combine_chunks()
