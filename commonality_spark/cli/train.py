"""`commonality train`."""

import argparse
from typing import Any

from commonality_spark.cli import options


def add_parser(subparsers: Any) -> None:
    text = "build one profile for each label, so that assign can label new articles"
    parser = subparsers.add_parser("train", help=text, description=text.capitalize() + ".")
    options.add_output(parser)
    options.add_setting_flags(parser, "", ["method"])
    options.add_inputs(parser)
    options.add_job_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli.job import spark_job
    from commonality_spark.cli.summary import run_summary

    settings = options.settings_from(args)
    with spark_job(args) as engine:
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.pipeline.train import train_archive

        archive = read_archive(engine, args.inputs, settings.input)
        manifest = train_archive(engine, archive, settings, args.out, args.overwrite, args.inputs)
    return run_summary(args, manifest, args.out)
