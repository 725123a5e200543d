"""`commonality forget`."""

import argparse
from typing import Any

from commonality_spark.text.display import counted, plain

LISTED = 20


def add_parser(subparsers: Any) -> None:
    text = "remove articles for good from a run, or from every kept run of a store"
    parser = subparsers.add_parser("forget", help=text, description=text.capitalize() + ".")
    parser.add_argument("folder", metavar="RUN_OR_STORE")
    parser.add_argument("ids", metavar="ID", nargs="*", help="an article's id")
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        help="also remove this name of an event or story, whose articles may be in no kept run",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would go; change nothing")
    parser.add_argument("--master", metavar="URL", help="Spark's master, if it is not local")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from commonality_spark.cli.job import files_of

    files = files_of(args, args.folder)
    from commonality_spark.corrections.edits import article_ids
    from commonality_spark.corrections.forgetting import forget

    done = forget(files, args.folder, article_ids(args.ids), article_ids(args.name), args.dry_run)
    if done.articles or done.names:
        print(
            f"{'Would forget' if args.dry_run else 'Forgot'} {counted(len(done.articles), 'id')} "
            f"in {counted(done.runs, 'run')}, with {counted(done.names, 'name')} and "
            f"{counted(done.sentences, 'key sentence')}."
        )
    else:
        print("No kept run has such an article or name any more.")
    # A scheduler's log must not get the headlines that were just removed.
    for id, title in list(done.articles.items())[: LISTED if args.dry_run else 0]:
        print(plain(f"  {id}  {title or ''}"))
    if unnamed := sorted(done.articles.keys() - set(args.ids)):
        print(plain(f"These ids are of the same articles: {_some(unnamed)}"))
    print("Out of reach:")
    if done.reprints:
        print(
            plain(f"  Reprints under other ids, unless you name them too: {_some(done.reprints)}")
        )
    if done.other_files:
        print(plain(f"  Files that were put beside the results: {_some(done.other_files)}"))
    print("  The input, backups, and copies of a report, table, model or summary kept elsewhere.")
    if not done.is_store:
        print("  Another run of the same input: only a store keeps forgotten articles out.")


def _some(values: list[str]) -> str:
    more = f" and {len(values) - LISTED:,} more" if len(values) > LISTED else ""
    return " ".join(values[:LISTED]) + more
