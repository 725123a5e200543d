"""`commonality cluster`."""

import argparse
from typing import Any

from commonality_spark.cli import options


def add_parser(subparsers: Any) -> None:
    text = "find the events and stories of an archive, and write them to a run folder"
    parser = subparsers.add_parser("cluster", help=text, description=text.capitalize() + ".")
    options.add_output(parser)
    options.add_method_options(parser)
    options.add_inputs(parser)
    options.add_job_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli.job import spark_job
    from commonality_spark.cli.summary import run_summary

    settings = options.settings_from(args)
    options.warn_of_idle_sections(settings, {"store": "outside recluster"})
    with spark_job(args) as engine:
        from commonality_spark.ingest.reading import read_archive, refuse_list_in_one_text
        from commonality_spark.pipeline.cluster import cluster_archive

        archive = read_archive(engine, args.inputs, settings.input)
        refuse_list_in_one_text(archive, args.inputs)
        manifest = cluster_archive(engine, archive, settings, args.out, args.overwrite, args.inputs)
    return run_summary(args, manifest, args.out)
