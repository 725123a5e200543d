"""`commonality rules learn`, `apply` and `show`."""

import argparse
import re
from dataclasses import replace
from typing import Any

from commonality_spark.cli import options
from commonality_spark.errors import InputError
from commonality_spark.settings.load import Settings
from commonality_spark.text.display import counted

_C1_CONTROL = re.compile(r"[\x7f-\x9f]")
_RULES_HELP = "a folder written by `rules learn`, or a rule file"


def add_parser(subparsers: Any) -> None:
    def add(to: Any, name: str, text: str) -> argparse.ArgumentParser:
        return to.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")

    rules = add(subparsers, "rules", "learn keyword rules that people can read, and apply them")
    actions = rules.add_subparsers(title="actions", metavar="ACTION", required=True)

    parser = add(actions, "learn", "learn rules from a label column, or searches from a run")
    options.add_output(parser, "RULES")
    parser.add_argument("--from-run", metavar="RUN", help="learn this run's stories, not labels")
    named = parser.add_mutually_exclusive_group()
    named.add_argument("--stories", metavar="ID,...", help="with --from-run: only these stories")
    named.add_argument("--clusters", metavar="ID,...", help="with --from-run: only these events")
    options.add_setting_flags(parser, "rules", ["level", "min_cluster_size"])
    flags = ["learner", "negation", "max_conditions", "threshold", "seed"]
    options.add_setting_flags(parser, "rules", flags)
    options.add_inputs(parser)
    options.add_job_options(parser)
    parser.set_defaults(run=learn)

    parser = add(actions, "apply", "label articles by rules")
    parser.add_argument("rules", metavar="RULES", help=_RULES_HELP)
    options.add_output(parser, "DIR")
    options.add_inputs(parser)
    options.add_job_options(parser, language=False)
    parser.set_defaults(run=apply)

    parser = add(actions, "show", "print rules as a tree, as Spark SQL or as Lucene queries")
    parser.add_argument("rules", metavar="RULES", help=_RULES_HELP)
    parser.add_argument("--format", choices=("tree", "sql", "lucene"), default="tree")
    parser.set_defaults(run=show)


def learn(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli.job import files_of, spark_job
    from commonality_spark.cli.summary import print_closing, print_input, summary_of
    from commonality_spark.store.reading import open_run

    settings, clusters = _named(args, options.settings_from(args))
    run = None if args.from_run is None else open_run(args.from_run, files_of(args, args.from_run))
    with spark_job(args, "rules") as engine:
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.pipeline import rules
        from commonality_spark.rules.tree import to_tree

        if run:
            rules.chosen_clusters(run, clusters, settings)  # refuses before the input is read
        archive = read_archive(engine, args.inputs, settings.input)
        ruleset = rules.learn(engine, archive, settings, run, clusters)
        manifest = rules.write_rules(engine, archive, ruleset, settings, args.out, args.overwrite)
    print(to_tree(ruleset))
    print_input(manifest, args.out)
    learnt = (
        f"{counted(len(ruleset.rules), 'rule')} with {counted(ruleset.conditions, 'condition')}"
    )
    if run:
        searches, chosen = len(ruleset.held_out), len(ruleset.classes)
        print(f"Learnt {learnt}, for {searches:,} of the {chosen:,} chosen.")
    else:
        print(f"Learnt {learnt} and {counted(len(ruleset.parents), 'parent')}.")
    print_closing(args, args.out)
    return summary_of(manifest, args.out)


def apply(args: argparse.Namespace) -> dict[str, Any]:
    from commonality_spark.cli.job import files_of, spark_job
    from commonality_spark.cli.summary import print_closing, print_input, summary_of

    settings = options.settings_from(args)
    with spark_job(args, "assignments") as engine:
        from commonality_spark.ingest.reading import read_archive
        from commonality_spark.pipeline.rules import apply_rules, load_rules

        ruleset = load_rules(args.rules, files_of(args, args.rules))
        archive = read_archive(engine, args.inputs, settings.input)
        manifest = apply_rules(engine, archive, ruleset, settings, args.out, args.overwrite)
    print_input(manifest, args.out)
    answers = (f"{count:,} {kind}" for kind, count in manifest["answers"].items())
    print(f"Answers by kind of rule: {', '.join(answers)}.")
    print_closing(args, args.out)
    return summary_of(manifest, args.out)


def show(args: argparse.Namespace) -> None:
    from commonality_spark.pipeline.rules import load_rules
    from commonality_spark.rules.lucene import to_lucene
    from commonality_spark.rules.sql import to_sql
    from commonality_spark.rules.tree import to_tree

    write = {"tree": to_tree, "sql": to_sql, "lucene": to_lucene}[args.format]
    # Labels come from the input. JSON and Spark's SQL both read this escape.
    text = _C1_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", write(load_rules(args.rules)))
    print(text, end="")


def _named(args: argparse.Namespace, settings: Settings) -> tuple[Settings, list[int]]:
    """The ids of --stories or --clusters, and the settings at their level."""
    if args.stories is not None:
        flag, ids, level = "--stories", args.stories, "story"
    elif args.clusters is not None:
        flag, ids, level = "--clusters", args.clusters, "event"
    else:
        return settings, []
    if args.from_run is None:
        raise InputError(f"{flag} chooses from a run. Add --from-run RUN.")
    try:
        numbers = [int(each) for each in ids.split(",")]
    except ValueError:
        raise InputError(f"{flag} takes ids such as 3,17; got {ids!r}.") from None
    return replace(settings, rules=replace(settings.rules, level=level)), numbers
