"""`commonality show`."""

import argparse
import sys
from datetime import date
from typing import TYPE_CHECKING, Any

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from commonality_spark.report.selecting import Days
    from commonality_spark.store.reading import Run

LISTED = 40


def add_parser(subparsers: Any) -> None:
    text = "list a run's clusters or stories, or show one in full"
    parser = subparsers.add_parser("show", help=text, description=text.capitalize() + ".")
    parser.add_argument("folder", metavar="RUN", help="a run folder or a store")
    parser.add_argument("cluster", metavar="CLUSTER", nargs="?", type=int, help="a cluster's id")
    parser.add_argument("--stories", action="store_true", help="list the stories")
    parser.add_argument("--story", type=int, metavar="ID", help="show one story and its timeline")
    parser.add_argument("--search", metavar="WORDS", help="only those that hold all these words")
    for flag, name, side in (("--from", "first", "later"), ("--to", "last", "earlier")):
        about = f"only what has articles on this day or {side}, ranked by them"
        parser.add_argument(flag, dest=name, type=_day, metavar="DATE", help=about)
    parser.add_argument(
        "--articles", action="store_true", help="list the articles of CLUSTER or --story"
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help=f"at most this many rows, or 0 for all (default: {LISTED}; all with --csv)",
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
    from commonality_spark.report import listing, selecting
    from commonality_spark.store.reading import open_run

    _check(args)
    result, days = open_run(args.folder), selecting.Days(args.first, args.last)
    key, id = ("cluster", args.cluster) if args.story is None else ("story", args.story)
    if id is not None and not args.articles and args.csv is None:
        print(_story_in_full(result, id) if key == "story" else _cluster_in_full(result, id))
        if key == "cluster":
            return
        print()
    if args.articles:
        table = selecting.articles_of(result, key, id, days)
    else:
        table = _groups(result, args, days)
    # A timeline cut short would lack how the story ends.
    default = 0 if args.csv or (key == "story" and not args.articles) else LISTED
    shown = table.slice(0, (default if args.limit is None else args.limit) or None)
    if args.csv:
        _write(args.csv, listing.as_csv(shown))
    elif not len(table):
        print(_why_empty(args))
    else:
        print(listing.article_list(shown, key) if args.articles else listing.as_list(shown))
        if len(shown) < len(table):
            print(f"{len(shown):,} of {len(table):,}. Pass --limit 0 for all.")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a date like 2024-03-25; got {text!r}") from None


def _check(args: argparse.Namespace) -> None:
    one = args.cluster is not None, args.story is not None
    if args.limit is not None and args.limit < 0:
        raise InputError(f"--limit must be 0 (all) or more; got {args.limit}.")
    if sum(one) + args.stories > 1:
        raise InputError("Give only one of CLUSTER, --story and --stories.")
    if args.articles and not any(one):
        raise InputError(
            "--articles lists one cluster's articles, or one story's. Give its id after RUN, "
            "or after --story."
        )
    if args.search and (args.cluster is not None or args.articles):
        raise InputError(
            "--search filters a list of clusters or stories, not CLUSTER or --articles."
        )
    if args.first and args.last and args.first > args.last:
        raise InputError(f"--from {args.first} is after --to {args.last}.")
    if (args.first or args.last) and args.cluster is not None and not args.articles:
        raise InputError("--from and --to filter a list. Add --articles, or leave out CLUSTER.")
    if args.csv is not None and args.csv != "-" and not args.csv.lower().endswith(".csv"):
        raise InputError(f"--csv takes a file name that ends in .csv; got {args.csv!r}.")


def _groups(result: "Run", args: argparse.Namespace, days: "Days") -> "pa.Table":
    """The clusters or stories to list: a story's in date order, and others largest first."""
    from commonality_spark.report import listing, selecting

    key = "story" if args.stories else "cluster"
    wanted = listing.columns_of(key, csv=bool(args.csv))
    read = wanted + (listing.SEARCHED_COLUMNS if args.search else [])
    if args.story is not None:
        table = selecting.events_of(result, args.story, read)
    elif args.cluster is not None:
        table = selecting.one(result, key, args.cluster, read)
    else:
        table = selecting.groups(result, key, read)
    table = listing.search(table, args.search or "").select(wanted)
    if days:
        table = selecting.within(result, key, table, days)
        if args.story is None:
            table = table.sort_by([(selecting.IN_RANGE, "descending")])
    return table


def _why_empty(args: argparse.Namespace) -> str:
    noun = "story" if args.stories else "cluster"
    if args.first or args.last:
        return f"Nothing{' with those words' if args.search else ''} has articles in those days."
    if args.search:
        return f"No {noun} holds those words."
    if args.story is not None:
        return "No two of its articles report one event. --articles lists them."
    return "There is nothing to list."


def _cluster_in_full(result: "Run", cluster: int) -> str:
    import pyarrow.compute as pc

    from commonality_spark.report import listing, selecting
    from commonality_spark.store.stories import has_stories

    row = selecting.one(
        result, "cluster", cluster, [*listing.FULL_COLUMNS, "parent", "parent_name"]
    )
    clusters = result.table("clusters", ["cluster", "name", "parent"])
    same_parent = pc.equal(clusters["parent"], row["parent"][0])
    siblings = clusters.filter(
        pc.and_(same_parent, pc.not_equal(clusters["cluster"], row["cluster"][0]))
    )
    related = clusters.take(pc.index_in(row["related"][0].values, clusters["cluster"]))
    above = "Story" if has_stories(result) else "Parent"
    return listing.in_full(row.to_pylist()[0], related, siblings, LISTED, above)


def _story_in_full(result: "Run", story: int) -> str:
    import pyarrow.compute as pc

    from commonality_spark.report import listing, selecting

    row = selecting.one(result, "story", story, listing.FULL_COLUMNS)
    stories = selecting.groups(result, "story", ["name"])
    related = stories.take(pc.index_in(row["related"][0].values, stories["story"]))
    sizes = selecting.events_of(result, story, ["size"])["size"].to_pylist()
    return listing.story_in_full(row.to_pylist()[0], related, sizes)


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
