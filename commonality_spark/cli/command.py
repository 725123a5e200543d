"""Parsing the command line, running one command, and turning its outcome into an exit code."""

import argparse
import io
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

from commonality_spark.cli.utf8 import use_utf8
from commonality_spark.errors import InputError
from commonality_spark.text.display import plain

if TYPE_CHECKING:
    from commonality_spark.engine.files import Files

SUCCESS, FAILURE, USER_MISTAKE = 0, 1, 2
COMMANDS = (
    *("cluster", "recluster", "edit", "forget", "assign", "train", "evaluate"),
    *("show", "explain", "report", "rules", "settings"),
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        options["allow_abbrev"] = False  # --keep is not --keep-columns
        super().__init__(**options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See: {self.prog} --help")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:  # type: ignore[override]
        from commonality_spark.pipeline.versions import own_version

        print(parser.prog, own_version())
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="commonality",
        description="Turn a news archive into its events.",
        epilog="Exit codes: 0 success, 2 a mistake in the input or settings, 1 anything else.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"{__package__}.{name}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        use_utf8()
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a scheduler's locale may be ASCII
    # Spark stays up until the summary is written, which may need Hadoop's file layer.
    with ExitStack() as resources, _termination_as_interrupt():
        args = argparse.Namespace(resources=resources, started=time.perf_counter(), engine=None)
        code, outcome = _outcome(arguments, args)
        summary = {
            "status": "ok" if code == SUCCESS else "failed",
            "exit_code": code,
            "elapsed_seconds": round(time.perf_counter() - args.started, 3),
        }
        written = _write_summary(arguments, args, summary | outcome)
    return code or written


def _outcome(arguments: list[str], args: argparse.Namespace) -> tuple[int, dict[str, Any]]:
    try:
        build_parser().parse_args(arguments, args)
        if summary_uri := getattr(args, "summary_json", None):
            _summary_files(args, summary_uri)  # before the work, as it may be a misplaced input
        result = args.run(args)
        sys.stdout.flush()
    except InputError as error:
        return USER_MISTAKE, _reported(str(error))
    except BrokenPipeError:  # as in `show | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE, {"error": "The output was closed."}
    except KeyboardInterrupt:
        return FAILURE, _reported("Interrupted.")
    except OSError as error:
        return FAILURE, _reported(str(error))
    except Exception as error:
        _print_error(traceback.format_exc().rstrip())
        return FAILURE, {"error": f"{type(error).__name__}: {error}"}
    return SUCCESS, result or {}


def _reported(message: str) -> dict[str, Any]:
    _print_error(f"commonality: error: {message}")
    return {"error": message}


def _print_error(text: str) -> None:
    """It may quote the input, which must not be able to command the terminal."""
    print(*map(plain, text.split("\n")), sep="\n", file=sys.stderr)


def _write_summary(arguments: list[str], args: argparse.Namespace, summary: dict[str, Any]) -> int:
    """The option is parsed apart, so that a mistake in another one still gets its summary."""
    finder = _Parser(add_help=False)
    finder.add_argument("--summary-json", nargs="?")
    finder.add_argument("--master", nargs="?")
    found, _ = finder.parse_known_args(arguments)
    if not found.summary_json:
        return SUCCESS
    args.master = found.master
    try:
        text = json.dumps(summary, indent=2, default=str) + "\n"
        _summary_files(args, found.summary_json).write_bytes(found.summary_json, text.encode())
    except (InputError, OSError) as error:
        if str(error) != summary.get("error"):
            _reported(f"Cannot write the summary to {found.summary_json}: {error}")
        return FAILURE
    return SUCCESS


def _summary_files(args: argparse.Namespace, uri: str) -> "Files":
    """The file system of `uri`, if a summary may be written there."""
    from commonality_spark.cli.job import files_of
    from commonality_spark.store.own_files import SUMMARY, check_replaceable

    files = files_of(args, uri)
    check_replaceable(files, uri, SUMMARY)
    return files


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A scheduler's timeout sends SIGTERM; clean up for it as for Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
