"""`commonality recluster`."""

import argparse
from typing import Any

from commonality_spark.cli import options
from commonality_spark.cli.summary import print_clusters, print_input, print_results, summary_of
from commonality_spark.text.display import counted, plain


def add_parser(subparsers: Any) -> None:
    text = "cluster the archive as it is now, keeping the ids of its events and stories"
    parser = subparsers.add_parser("recluster", help=text, description=text.capitalize() + ".")
    parser.add_argument("--store", required=True, help="the folder of runs; made if missing")
    options.add_setting_flags(parser, "store", ["window", "as_of", "keep"])
    parser.add_argument("--dry-run", action="store_true", help="show the changes; write nothing")
    parser.add_argument(
        "--rebuild", action="store_true", help="cluster settled days afresh too, keeping their ids"
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="run even on an empty, much smaller or unchanged input, or an earlier --as-of",
    )
    options.add_method_options(parser)
    options.add_inputs(parser)
    options.add_job_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli import job
    from commonality_spark.ingest.listing import input_fingerprint
    from commonality_spark.pipeline.schedule import plan_run, unchanged
    from commonality_spark.store.runs import Store

    settings = options.settings_from(args)
    options.warn_of_idle_sections(settings, {})
    job.check_local_inputs(args)
    job.refuse_input_as_store(args)
    store = Store(job.files_of(args, args.store), args.store)
    plan = plan_run(store, settings, args.force, args.dry_run, args.rebuild)
    is_local = all(job.is_on_own_disk(args, uri) for uri in args.inputs)
    lister = None if is_local else job.engine_of(args)
    fingerprint = input_fingerprint(lister, args.inputs, settings.input, plan.window)
    if plan.repeats_latest("files", fingerprint):
        outcome = unchanged(plan)
    else:
        engine = job.engine_of(args)
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.pipeline.recluster import recluster_archive

        archive = read_archive(engine, args.inputs, settings.input, plan.window, allow_empty=True)
        outcome = recluster_archive(engine, archive, plan, args.inputs, fingerprint)

    manifest, uri = outcome.manifest, outcome.uri
    flags = {"changed": outcome.changed, "dry_run": args.dry_run}
    if not outcome.changed:
        print(f"Nothing has changed since run {manifest['run']}, so there is no new run: {uri}")
        # Left in, the latest run's changes would be acted on a second time.
        return summary_of(manifest, uri) | flags | {"changes": None}
    print_input(manifest, uri)
    print_clusters(manifest)
    if plan.latest is not None:
        reworked = sum(each["articles"] for each in manifest["stretches"])
        if settled := manifest["counts"]["accepted"] - reworked:
            print(f"Reworked {counted(reworked, 'article')}; {settled:,} are settled.")
        _print_changes(manifest["changes"], plan.latest.manifest["run"])
    if uri is None:
        print("This was a dry run: the store is unchanged.")
    else:
        print_results(args, uri)
    return summary_of(manifest, uri) | flags


def _print_changes(changes: dict[str, Any], since: int) -> None:
    articles = changes["articles"]
    print(
        f"Since run {since}: {counted(articles['added'], 'article')} added, "
        f"{articles['removed']:,} gone. Events: {_relations(changes['events'])}."
    )
    print(f"Stories: {_relations(changes['stories'])}.")
    if before := articles["clustered_before"]:
        kept = articles["kept_their_id"]
        print(f"Of {before:,} articles clustered before, {kept:,} keep their cluster id.")
    lines = {
        "New events": [(row, counted(row["size"], "article")) for row in changes["largest_new"]],
        "Fastest growing": [(row, f"+{row['added']:,}") for row in changes["fastest_growing"]],
        "Merges": [
            (row, f"took in {row['previous']}, {row['previous_name']}")
            for row in changes["largest_merges"]
        ],
    }
    for heading, rows in lines.items():
        if rows:
            print(f"{heading}:")
        for row, detail in rows:
            print(plain(f"  {row['cluster']:>7}  {row['name']} ({detail})"))


def _relations(counts: dict[str, int]) -> str:
    return (
        f"{counts['continued']:,} continued ({counts['returned']:,} after a pause), "
        f"{counts['new']:,} new, {counts['split']:,} split off, {counts['merged']:,} merged, "
        f"{counts['ended']:,} ended"
    )
