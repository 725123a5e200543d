"""`commonality edit`."""

import argparse
from typing import TYPE_CHECKING, Any

from commonality_spark.text.display import counted, plain

if TYPE_CHECKING:
    from commonality_spark.corrections.editing import Edited
    from commonality_spark.corrections.edits import Edits


def add_parser(subparsers: Any) -> None:
    text = "correct a store's events and stories; later runs keep the corrections"
    parser = subparsers.add_parser("edit", help=text, description=text.capitalize() + ".")
    parser.add_argument("store", metavar="STORE")
    parser.set_defaults(run=run)
    actions = parser.add_subparsers(title="actions", dest="action", metavar="ACTION", required=True)

    def action(name: str, about: str) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=about, description=about.capitalize() + ".")
        added.add_argument("--master", metavar="URL", help="Spark's master, if STORE is not local")
        return added

    rename = action("rename", "name an event or a story")
    rename.add_argument("id", metavar="ID", type=int)
    rename.add_argument("name", metavar="NAME")
    merge = action("merge", "merge events, or stories, into the first")
    merge.add_argument("ids", metavar="ID", type=int, nargs="+")
    split = action("split", "make a new event of some articles, or a new story of some events")
    split.add_argument("id", metavar="ID", type=int, help="the event or story that they are in")
    split.add_argument("leaving", metavar="MEMBER", nargs="+", help="an article, or an event")
    for each in (rename, merge, split):
        each.add_argument("--story", action="store_true", help="ID is a story's, not an event's")
    for each in (merge, split):
        each.add_argument("--name", help="the name of the result")
    move = action("move", "move articles, or events to another story")
    move.add_argument(
        "moving", metavar="ID", nargs="+", help="an article, or with --event an event"
    )
    move.add_argument("--event", action="store_true", help="the ids are events'")
    target = move.add_mutually_exclusive_group(required=True)
    target.add_argument("--to", type=int, metavar="EVENT")
    target.add_argument("--to-story", type=int, metavar="STORY")
    target.add_argument("--out", action="store_true", help="into no event and no story")
    action("list", "list the corrections")
    action("undo", "take a correction back").add_argument("number", metavar="NUMBER", type=int)


def run(args: argparse.Namespace) -> None:
    from commonality_spark.cli.job import files_of
    from commonality_spark.corrections.edits import Edits

    edits = Edits(files_of(args, args.store), args.store)
    if args.action == "list":
        corrections = edits.corrections()
        for each in corrections:
            undone = f" (undone in run {each.undone_in})" if each.undone_in else ""
            print(plain(f"{each.number:>4}  {each.made:%Y-%m-%d %H:%M} UTC  {each}{undone}"))
        if not corrections:
            print(f"{args.store} has no corrections.")
        return
    edited = _edited(edits, args)
    heading = "Undid correction" if args.action == "undo" else "Correction"
    print(plain(f"{heading} {edited.correction.number}: {edited.correction}."))
    if args.action == "undo" and edited.moved:
        print(f"{counted(edited.moved, 'article')} went back.")
    for event in edited.left_alone:
        print(f"Event {event} was left with one article, and has ended.")
    print(f"The results are in {edited.uri}")


def _edited(edits: "Edits", args: argparse.Namespace) -> "Edited":
    if args.action == "undo":
        return edits.undo(args.number)
    if args.action == "rename":
        return edits.rename(args.id, args.name, story=args.story)
    if args.action == "merge":
        return edits.merge(args.ids, story=args.story, name=args.name)
    if args.action == "split":
        return edits.split(args.id, args.leaving, story=args.story, name=args.name)
    return edits.move(
        args.moving, to=args.to, to_story=args.to_story, out=args.out, events=args.event
    )
