"""`commonality assign`."""

import argparse
from typing import Any

from commonality_spark.cli import options
from commonality_spark.text.display import counted, plain


def add_parser(subparsers: Any) -> None:
    text = "place new articles in a run's events and stories, and group those that are new"
    parser = subparsers.add_parser("assign", help=text, description=text.capitalize() + ".")
    parser.add_argument("source", metavar="RUN", help="a run folder, or a store")
    options.add_output(parser, metavar="DIR")
    options.add_inputs(parser)
    options.add_job_options(parser, language=False)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli import summary
    from commonality_spark.cli.job import files_of, spark_job
    from commonality_spark.store.reading import open_run

    settings = options.settings_from(args)
    saved = open_run(args.source, files_of(args, args.source))
    with spark_job(args, kind="assignments") as engine:
        from commonality_spark.corrections.recognition import Forgotten
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.model.model import Model
        from commonality_spark.pipeline.assign import assign_archive

        saved.read_bytes("model/model.json")  # before the input is read, refuse what has no model
        archive = read_archive(engine, args.inputs, settings.input)
        model = Model.load(saved, list(archive.articles_by_day))
        origin = {"inputs": args.inputs, "model": saved.uri}
        manifest = assign_archive(
            engine,
            archive,
            model,
            settings,
            args.out,
            args.overwrite,
            origin,
            Forgotten.beside(saved),
        )
    summary.print_input(manifest, args.out)
    counts = manifest["counts"]
    others = "".join(f", {count:,} {reason}" for reason, count in manifest["reasons"].items())
    print(
        f"Of {counted(counts['accepted'], 'article')}: {counts['assigned']:,} placed among "
        f"{counted(counts['clusters'], 'saved cluster')}{others}."
    )
    summary.print_stories(manifest)
    _print_new_groups(manifest)
    summary.print_closing(args, args.out)
    return summary.summary_of(manifest, args.out)


def _print_new_groups(manifest: dict[str, Any]) -> None:
    counts = manifest["counts"]
    if counts["new_groups"]:
        print(
            f"Of the new articles, {counts['in_new_group']:,} form "
            f"{counted(counts['new_groups'], 'provisional group')}:"
        )
    for row in manifest["largest_new_groups"]:
        print(plain(f"  {row['new_group']:>7}  {row['name']} ({counted(row['size'], 'article')})"))
