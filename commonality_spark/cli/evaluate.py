"""`commonality evaluate`."""

import argparse
import json
from typing import Any

from commonality_spark.cli import options

_MEANINGS = {
    "articles": "Labelled articles scored",
    "events": "True events",
    "classes": "True classes",
    "clusters": "Clusters found",
    "unassigned_share": "Share unassigned",
    "bcubed_precision": "B-cubed precision",
    "bcubed_recall": "B-cubed recall",
    "bcubed_f1": "B-cubed F1",
    "nmi": "NMI",
    "ari": "ARI",
    "accuracy": "Accuracy",
    "purity": "Purity",
    "single": "Single clusters",
    "merged": "Merged clusters",
    "split": "Split clusters",
    "macro_f1": "Macro F1",
    "parent_share": "Share answered by a parent",
    "parent_accuracy": "Of those, holding the true class",
    "without_label": "Left out: no label in the input",
    "not_in_result": "Left out: not in the result",
}
_STORY_MEANINGS = {
    "events": "True stories",
    "clusters": "Stories found",
    "unassigned_share": "Share in no story",
    "single": "Single stories",
    "merged": "Merged stories",
    "split": "Split stories",
}


def add_parser(subparsers: Any) -> None:
    text = "score a result against the input's label column"
    parser = subparsers.add_parser("evaluate", help=text, description=text.capitalize() + ".")
    parser.add_argument(
        "folder", metavar="RUN", help="a run, a store, or the output of assign or rules apply"
    )
    options.add_inputs(parser)
    parser.add_argument(
        "--level",
        choices=("event", "story"),
        default="event",
        help="score cluster against label (the default), or story against parent, else label",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    options.add_job_options(parser, language=False)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli.job import files_of, spark_job
    from commonality_spark.store.reading import open_run

    settings = options.settings_from(args)
    result = open_run(args.folder, files_of(args, args.folder))
    with spark_job(args) as engine:
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.pipeline.evaluate import check_level, evaluate

        check_level(result, args.level)
        archive = read_archive(engine, args.inputs, settings.input)
        scores = evaluate(result, archive, args.level).as_dict()
    print(json.dumps(scores, indent=2) if args.json else _as_text(scores, args.level))
    return scores


def _as_text(scores: dict[str, Any], level: str) -> str:
    meanings = _MEANINGS | (_STORY_MEANINGS if level == "story" else {})
    lines = []
    for name, value in scores.items():
        if value is not None and (value or not meanings[name].startswith("Left out")):
            figure = f"{value:.4f}" if isinstance(value, float) else f"{value:,}"
            lines.append(f"{meanings[name]:34}{figure:>9}")
    return "\n".join(lines)
