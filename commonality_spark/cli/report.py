"""`commonality report`."""

import argparse
from typing import Any


def add_parser(subparsers: Any) -> None:
    text = "write a run's report.html again"
    parser = subparsers.add_parser("report", help=text, description=text.capitalize() + ".")
    parser.add_argument("folder", metavar="RUN", help="a run folder or a store")
    parser.add_argument("--master", metavar="URL", help="Spark's master, if RUN is not local")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from commonality_spark.cli.job import files_of
    from commonality_spark.engine.files import join
    from commonality_spark.report.page import render_report
    from commonality_spark.store.layout import REPORT
    from commonality_spark.store.reading import open_run

    files = files_of(args, args.folder)
    result = open_run(args.folder, files)
    files.write_bytes(join(result.uri, REPORT), render_report(result, result.uri))
    print(f"Wrote {join(result.uri, REPORT)}")
