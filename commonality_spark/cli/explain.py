"""`commonality explain`."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from commonality_spark.errors import InputError
from commonality_spark.text.display import plain

if TYPE_CHECKING:
    from commonality_spark.model.explanation import Explanation, Match

_REASONS = {
    "no_text": "it has no text",
    "no_terms": "it has no term that the run kept",
    "one_off": "no cluster is similar enough",
}


def add_parser(subparsers: Any) -> None:
    text = "show which terms and pairs put an article where it is"
    parser = subparsers.add_parser("explain", help=text, description=text.capitalize() + ".")
    parser.add_argument("source", metavar="RUN", help="a run folder, or a store")
    parser.add_argument("id", metavar="ID", help="the article's id")
    parser.add_argument(
        "--top", type=int, default=10, metavar="N", help="list N terms and pairs (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print every share, as JSON")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from commonality_spark.store.reading import open_run

    if args.top < 0:
        raise InputError(f"--top must be 0 or more; got {args.top}.")
    saved = open_run(args.source)
    from commonality_spark.model.explanation import explain

    explanation = explain(saved, args.id)
    if args.json:
        print(json.dumps(asdict(explanation), indent=2))
    else:
        print("\n".join(map(plain, _lines(explanation, args.top))))


def _lines(explanation: "Explanation", top: int) -> Iterator[str]:
    yield explanation.id + (f": {explanation.title}" if explanation.title else "")
    if explanation.duplicate_of:
        yield f"It is a copy of {explanation.duplicate_of}, and is scored as that article."
    if explanation.reason:
        yield f"It has no cluster: {_REASONS.get(explanation.reason, explanation.reason)}."
    match, runner_up = explanation.match, explanation.runner_up
    if match:
        yield from _match_lines("Nearest cluster" if explanation.reason else "Cluster", match, top)
        if runner_up is None:
            yield from ("", "No other cluster shares a term or pair with it.")
        else:
            yield from _match_lines("Runner-up", runner_up, top)
            if runner_up.score > match.score:
                yield "The runner-up is more similar, but its dates fit less well."


def _match_lines(heading: str, match: "Match", top: int) -> Iterator[str]:
    yield ""
    yield f"{heading} {match.cluster}: {match.name}"
    yield f"Score {match.score:.4f}; joining takes more than {match.floor:.4f}."
    yield f"{'share':>8} {'%':>5}  {'in cluster/in all':>17}  term or pair"
    for item in match.shares[:top]:
        held = f"{item.members:,}/{item.everywhere:,}"
        words = " + ".join(item.words)
        yield f"{item.share:8.4f} {100 * item.share / match.score:5.1f}  {held:>17}  {words}"
    if rest := match.shares[top:]:
        share = sum(item.share for item in rest)
        yield f"{share:8.4f} {100 * share / match.score:5.1f}  {'':17}  {len(rest):,} more"
