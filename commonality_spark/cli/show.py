"""`commonality show`."""

import argparse
import sys
from datetime import date
from typing import Any

from commonality_spark.errors import InputError


def add_parser(subparsers: Any) -> None:
    text = "list a run's clusters or stories, or show one in full"
    parser = subparsers.add_parser("show", help=text, description=text.capitalize() + ".")
    parser.add_argument("folder", metavar="RUN", help="a run folder or a store")
    parser.add_argument("cluster", metavar="CLUSTER", nargs="?", type=int, help="a cluster's id")
    parser.add_argument("--stories", action="store_true", help="list the stories")
    parser.add_argument("--story", type=int, metavar="ID", help="show one story and its timeline")
    parser.add_argument(
        "--search", metavar="WORDS", help="only what holds all these words, ranked by its headlines"
    )
    for flag, name, side in (("--from", "start", "later"), ("--to", "end", "earlier")):
        about = f"only what has articles on this day or {side}, ranked by them"
        parser.add_argument(flag, dest=name, type=_day, metavar="DATE", help=about)
    parser.add_argument(
        "--articles",
        action="store_true",
        help="list the articles of CLUSTER, --story, --search or the days, with their links",
    )
    parser.add_argument("--by-date", action="store_true", help="list every row, in date order")
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help="the best N rows, or 0 for all (default: 40; all with --by-date or --csv)",
    )
    parser.add_argument(
        "--csv",
        metavar="FILE",
        nargs="?",
        const="-",
        help="write CSV that is safe in a spreadsheet, to FILE or else to standard output",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from commonality_spark.report import listing, views
    from commonality_spark.report.query import FLAGS, Query
    from commonality_spark.report.tables import TablesOnDisk
    from commonality_spark.store.reading import open_run

    if args.csv is not None and args.csv != "-" and not args.csv.lower().endswith(".csv"):
        raise InputError(f"--csv takes a file name that ends in .csv; got {args.csv!r}.")
    query = Query(
        FLAGS,
        cluster=args.cluster,
        story=args.story,
        stories=args.stories,
        articles=args.articles,
        search=args.search,
        start=args.start,
        end=args.end,
        by_date=args.by_date,
        limit=args.limit,
    )
    tables = TablesOnDisk(open_run(args.folder))
    if args.csv:
        _write(args.csv, listing.as_csv(views.export(tables, query)))
    else:
        print(views.view(tables, query))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a date like 2024-03-25; got {text!r}") from None


def _write(target: str, data: bytes) -> None:
    from commonality_spark.engine.files import LocalFiles, local_path
    from commonality_spark.store.own_files import CSV_EXPORT, check_replaceable

    if target == "-":
        sys.stdout.buffer.write(data)
        return
    try:
        check_replaceable(LocalFiles(), target, CSV_EXPORT)
        local_path(target).write_bytes(data)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Name another file.") from error
