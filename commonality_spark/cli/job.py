"""Starting a command's Spark job, once everything that can be checked without one has been."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from commonality_spark.engine import launch, session
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import Files, LocalFiles, files_for, local_path, scheme_of
from commonality_spark.errors import InputError
from commonality_spark.ingest.listing import check_inputs
from commonality_spark.store.folder import check_output


@contextmanager
def spark_job(args: argparse.Namespace, kind: str = "run") -> Iterator[Engine]:
    """The JVM starts in the background: import heavy modules inside the block.

    `kind` is that of the folder at `args.out`, if the command has one.
    """
    check_local_inputs(args)
    out = getattr(args, "out", None)
    if out is not None:
        files = files_of(args, out)
        check_output(files, out, kind, args.overwrite)
    yield engine_of(args)


def check_local_inputs(args: argparse.Namespace) -> None:
    check_inputs([uri for uri in args.inputs if is_on_own_disk(args, uri)])


def engine_of(args: argparse.Namespace) -> Engine:
    """The command's one engine, which `main` closes."""
    if args.engine is None:
        progress = not getattr(args, "quiet", True)
        opening = session.open_engine(args.master, progress=progress)
        args.engine = args.resources.enter_context(opening)
    return args.engine


def files_of(args: argparse.Namespace, uri: str) -> Files:
    """Starts Spark only if the place needs it."""
    if not uri:
        raise InputError("A path is empty. Is a shell variable unset?")
    return LocalFiles() if is_on_own_disk(args, uri) else files_for(engine_of(args), uri)


def is_on_own_disk(args: argparse.Namespace, uri: str) -> bool:
    """On a cluster, a path without a scheme may be on Hadoop's default file system."""
    embedded = not launch.is_submitted() and launch.is_local(args.master or "local")
    return scheme_of(uri) == "file" or (embedded and not scheme_of(uri))


def refuse_input_as_store(args: argparse.Namespace) -> None:
    def place(uri: str) -> str:
        return uri.rstrip("/") if scheme_of(uri) else str(local_path(uri).resolve())

    if place(args.store) in map(place, args.inputs):
        raise InputError(f"{args.store} is both an input and the store. Give --store a new folder.")
