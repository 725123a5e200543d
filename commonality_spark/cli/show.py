"""`commonality show`."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from commonality_spark.store.reading import Run

LISTED = 40
_ARTICLE_COLUMNS = ["id", "score", "date", "title"]


def add_parser(subparsers: Any) -> None:
    text = "list a run's clusters, or show one in full"
    parser = subparsers.add_parser("show", help=text, description=text.capitalize() + ".")
    parser.add_argument("folder", metavar="RUN", help="a run folder or a store")
    parser.add_argument("cluster", metavar="CLUSTER", nargs="?", type=int, help="a cluster's id")
    parser.add_argument("--search", metavar="WORDS", help="only the clusters that hold all these")
    parser.add_argument(
        "--articles", action="store_true", help="list the articles of CLUSTER, best first"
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
    from commonality_spark.report import listing
    from commonality_spark.store.reading import open_run

    _check(args)
    result = open_run(args.folder)
    if args.cluster is not None and not args.articles and args.csv is None:
        print(_in_full(result, args.cluster))
        return
    table = _articles(result, args.cluster) if args.articles else _clusters(result, args)
    limit = (0 if args.csv else LISTED) if args.limit is None else args.limit
    shown = table.slice(0, limit or None)
    if args.csv:
        _write(args.csv, listing.as_csv(shown))
    elif not len(table):
        print("No cluster holds those words." if args.search else "There is nothing to list.")
    else:
        print(_article_list(shown) if args.articles else listing.as_list(shown))
        if len(shown) < len(table):
            print(f"{len(shown):,} of {len(table):,}. Pass --limit 0 for all.")


def _check(args: argparse.Namespace) -> None:
    if args.limit is not None and args.limit < 0:
        raise InputError(f"--limit must be 0 (all) or more; got {args.limit}.")
    if args.articles and args.cluster is None:
        raise InputError("--articles lists one cluster's articles. Give its id after RUN.")
    if args.search and args.cluster is not None:
        raise InputError("Give either CLUSTER or --search, not both.")
    if args.csv is not None and args.csv != "-" and not args.csv.lower().endswith(".csv"):
        raise InputError(f"--csv takes a file name that ends in .csv; got {args.csv!r}.")


def _clusters(result: "Run", args: argparse.Namespace) -> "pa.Table":
    """Largest first, as they are stored."""
    from commonality_spark.report import listing

    wanted = listing.CSV_COLUMNS if args.csv else listing.LIST_COLUMNS
    searched = listing.SEARCHED_COLUMNS if args.search else []
    clusters = result.table("clusters", list(dict.fromkeys(wanted + searched)))
    if args.cluster is not None:
        clusters = clusters.slice(_row_of(result, args.cluster), 1)
    return listing.search(clusters, args.search or "").select(wanted)


def _row_of(result: "Run", cluster: int) -> int:
    ids = result.table("clusters", ["cluster"])["cluster"].to_pylist()
    if cluster not in ids:
        raise InputError(f"{result.uri} has no cluster {cluster}. Leave out the id to list them.")
    return ids.index(cluster)


def _in_full(result: "Run", cluster: int) -> str:
    import pyarrow.compute as pc

    from commonality_spark.report import listing

    clusters, place = result.table("clusters"), _row_of(result, cluster)
    row = clusters.slice(place, 1).to_pylist()[0]
    names, ids = clusters.select(["cluster", "name"]), clusters["cluster"]
    same_parent = pc.equal(clusters["parent"], clusters["parent"][place])
    siblings = names.filter(pc.and_(same_parent, pc.not_equal(ids, ids[place])))
    related = names.take(pc.index_in(clusters["related"][place].values, ids))
    return listing.in_full(row, related, siblings, LISTED)


def _articles(result: "Run", cluster: int) -> "pa.Table":
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow's own scalar: converting Python's would import pandas, which takes longer than all else.
    wanted = result.table("clusters", ["cluster"])["cluster"][_row_of(result, cluster)]
    parts = (
        part.filter(pc.equal(part["cluster"], wanted)) for part in result.tables("assignments")
    )
    return pa.concat_tables(parts).sort_by([("score", "descending"), ("id", "ascending")])


def _article_list(articles: "pa.Table") -> str:
    from commonality_spark.report import listing

    rows = articles.select(_ARTICLE_COLUMNS).to_pylist()
    cells = ((row | {"score": f"{row['score']:.3f}"}).values() for row in rows)
    return listing.as_columns(_ARTICLE_COLUMNS, cells)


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
