"""`commonality explain`."""

import argparse
import json
from dataclasses import asdict
from typing import Any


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

    saved = open_run(args.source)  # before Numba is imported, so that a mistake shows at once
    from commonality_spark.model.explanation import explain
    from commonality_spark.report.explaining import Explained

    explanation = explain(saved, args.id)
    printed = Explained.of(explanation, args.top)
    print(json.dumps(asdict(explanation), indent=2) if args.json else printed)
