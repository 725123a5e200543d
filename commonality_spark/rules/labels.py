"""What to learn: the input's labels, or a run's clusters."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import Archive
from commonality_spark.rules.features import OTHER, UNLABELLED

MOST_CLASSES = 5_000  # the tree of classes compares every two


@dataclass(frozen=True)
class Targets:
    classes: tuple[str, ...]
    labels: np.ndarray  # by article number: a class's number, OTHER or UNLABELLED
    parents: tuple[str, ...] = ()  # by class, where given
    clusters: dict[str, str] = field(default_factory=dict)  # names by id, if from a run

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.classes))


def label_targets(archive: Archive, with_parents: bool) -> Targets:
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


def cluster_targets(ids: pa.Array, assignments: pa.Table, names: dict[int, str]) -> Targets:
    """The named clusters. The run's other articles are counter-examples."""
    rows = pc.index_in(ids, assignments["id"].combine_chunks())
    chosen = pc.index_in(assignments["cluster"], pa.array(list(names), pa.int64())).fill_null(OTHER)
    labels = chosen.take(rows).fill_null(UNLABELLED).to_numpy()
    if labels.max() < 0:
        raise InputError(
            "The input holds no article of the chosen clusters. Give the articles that the run "
            "was made from, with the same --id-column."
        )
    if len(np.unique(labels[labels != UNLABELLED])) == 1:
        raise InputError(
            "The input holds only one cluster's articles. Give the run's other articles too, "
            "to tell it from."
        )
    clusters = {str(cluster): name for cluster, name in names.items()}
    return Targets(tuple(clusters), labels, clusters=clusters)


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
