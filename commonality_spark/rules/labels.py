"""What to learn: the input's labels, or a run's clusters."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.rules.features import OTHER, UNLABELLED
from commonality_spark.rules.ruleset import RuleSet

MOST_CLASSES = 5_000  # the tree of classes compares every two
_MOST_NAMED = 20


@dataclass(frozen=True)
class Targets:
    classes: tuple[str, ...]
    labels: np.ndarray  # by article number: a class's number, OTHER or UNLABELLED
    parents: tuple[str, ...] = ()  # by class, where given
    clusters: dict[str, str] = field(default_factory=dict)  # names by id, if from a run
    # Likewise, by article: it duplicates another of the input.
    copies: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.classes))


def label_targets(archive: Numbered, with_parents: bool) -> Targets:
    table = pa.concat_tables(archive.articles.map(_labels).collect()).sort_by("number")
    classes = sorted(table["label"].drop_null().unique().to_pylist())
    if not classes:
        raise InputError(
            "The input has no labels to learn from. Name their column with --label-column, "
            "or learn a run's clusters with --from-run RUN."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The input has {len(classes):,} different labels; rules take at most "
            f"{MOST_CLASSES:,}. Is --label-column right?"
        )
    labels = pc.index_in(table["label"], pa.array(classes)).fill_null(UNLABELLED).to_numpy()
    targets = Targets(tuple(classes), labels, _parents(table, classes) if with_parents else ())
    if len(classes) == 1:
        raise InputError(
            f"Every label is {classes[0]!r}. Rules need a second class to tell it from: "
            'give the other articles a label such as "other".'
        )
    if targets.sizes.max() < 2:
        raise InputError("No two articles share a label. Is --label-column right?")
    return targets


def cluster_targets(
    ids: pa.Array, assignments: pa.Table, column: str, names: dict[int, str]
) -> Targets:
    """The named stories or events in `column`. The run's other articles are counter-examples."""
    rows = pc.index_in(ids, assignments["id"].combine_chunks())
    chosen = pc.index_in(assignments[column], pa.array(list(names), pa.int64())).fill_null(OTHER)
    labels = chosen.take(rows).fill_null(UNLABELLED).to_numpy()
    if labels.max() < 0:
        raise InputError(
            "The input holds no article of the chosen stories or events. Give the articles that "
            "the run was made from, with the same --id-column."
        )
    if len(np.unique(labels[labels != UNLABELLED])) == 1:
        raise InputError(
            "The input holds only one story's or event's articles. Give the run's other "
            "articles too, to tell it from."
        )
    clusters = {str(cluster): name for cluster, name in names.items()}
    copies = pc.is_in(assignments["duplicate_of"].take(rows), ids).to_numpy()
    return Targets(tuple(clusters), labels, clusters=clusters, copies=copies)


def _labels(articles: pa.Table) -> pa.Table:
    return articles.select(["number", "label", "parent"])


def _parents(table: pa.Table, classes: list[str]) -> tuple[str, ...]:
    """A class that is given no parent is its own."""
    parents: dict[str, str] = {}
    pairs = table.drop_null().group_by(["label", "parent"]).aggregate([])
    for label, parent in sorted((row["label"], row["parent"]) for row in pairs.to_pylist()):
        if parents.setdefault(label, parent) != parent:
            raise InputError(
                f"The label {label!r} has two parents, {parents[label]!r} and {parent!r}. "
                "Give each label one."
            )
    if not parents:
        raise InputError(
            "The repeated learner needs each label's parent. Name that column with "
            "--parent-column, or use --learner auto, which finds parents itself."
        )
    return tuple(parents.get(label, label) for label in classes)


def learning_notes(ruleset: RuleSet, targets: Targets, sampled: int) -> tuple[str, ...]:
    notes = []
    labelled = np.count_nonzero(targets.labels != UNLABELLED)
    if left_out := len(targets.labels) - labelled:
        reason = "not in the run" if targets.clusters else "without a label"
        notes.append(f"Articles {reason}, and so not learnt from: {left_out:,}.")
    if sampled < labelled:
        notes.append(f"Learnt from {sampled:,} of {labelled:,} articles (rules.max_articles).")
    answered = {rule.label for rule in ruleset.rules}
    lacking = [
        f"{label} ({size:,})"
        for label, size in zip(targets.classes, targets.sizes, strict=True)
        if label not in answered or size < 2
    ]
    if lacking and targets.clusters:
        named = ", ".join(lacking[:_MOST_NAMED]) + ", ..." * (len(lacking) > _MOST_NAMED)
        notes.append(
            f"No headline words tell {len(lacking):,} apart well enough to search: {named}."
        )
    elif lacking:
        notes.append(
            f"Too few articles, or no telling word, to learn a rule for: {', '.join(lacking)}."
        )
    return tuple(notes)
