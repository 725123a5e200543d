"""Scoring a written result against an archive's labels."""

from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.errors import InputError
from commonality_spark.evaluation.clusters import ClusterScores, score_clusters
from commonality_spark.evaluation.labels import LabelScores, score_labels
from commonality_spark.ingest.archive import Archive
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import story_column

LEVELS = ("event", "story")
_ANSWERS = ("id", "cluster", "story", "label", "input_label", "labels", "parent_labels")


@dataclass(frozen=True)
class Evaluation:
    scores: ClusterScores | LabelScores
    without_label: int  # the result's articles that the input gives no label
    not_in_result: int  # the input's labelled articles that the result lacks

    def as_dict(self) -> dict[str, Any]:
        figures = asdict(self)
        return figures.pop("scores") | figures


def check_level(result: Run, level: str) -> None:
    if level not in LEVELS:
        raise InputError(f"level must be one of {', '.join(LEVELS)}; got {level!r}.")
    if "answers" in result.manifest and level != result.manifest.get("level", "event"):
        if level == "event":
            raise InputError(f"{result.uri} was made by rules for stories. Add --level story.")
        raise InputError(
            f"{result.uri} was made by rules, which give no stories. Leave out --level."
        )


def evaluate(result: Run, archive: Archive, level: str = "event") -> Evaluation:
    """Predicted labels are scored as labels, and anything else as a clustering."""
    truth = pa.concat_tables(archive.articles.map(_labels, level).collect())
    if not len(truth):
        raise InputError(
            "The input has no labels to score against. Name their column with --label-column."
        )
    answers = pa.concat_tables(
        part.select([name for name in _ANSWERS if name in part.column_names])
        for part in result.tables("assignments")
    )
    rows = pc.index_in(answers["id"], truth["id"].combine_chunks())
    scored, labels = answers.filter(rows.is_valid()), truth["label"].take(rows.drop_null())
    if not len(scored):
        raise InputError(
            f"No labelled article of the input is in {result.uri}. "
            "Give the input that it was made from, with the same --id-column."
        )
    scores: ClusterScores | LabelScores
    if level == "event" and _predicts_labels(result, scored):
        has_parents = "parent_labels" in scored.column_names
        parents = scored["parent_labels"].to_pylist() if has_parents else None
        scores = score_labels(labels.to_pylist(), scored["label"].to_pylist(), parents)
    else:
        events = pc.rank(labels.combine_chunks(), tiebreaker="dense").to_numpy()
        found = scored["cluster" if level == "event" else story_column(result)]
        scores = score_clusters(events, found.fill_null(-1).to_numpy())
    return Evaluation(scores, len(answers) - len(scored), len(truth) - len(scored))


def _labels(articles: pa.Table, level: str) -> pa.Table:
    """An event that is given no parent is a story of its own."""
    label = articles["label"]
    if level == "story":
        label = pc.coalesce(articles["parent"], label)
    return pa.table({"id": articles["id"], "label": label}).drop_null()


def _predicts_labels(result: Run, answers: pa.Table) -> bool:
    """`label` may instead be the input's own, kept, or with `labels` a matched cluster's id."""
    kept = set(map(str.lower, result.manifest["settings"]["input"]["keep_columns"]))
    own = set(answers.column_names) - kept
    return "cluster" not in answers.column_names or (
        bool(own & {"label", "input_label"}) and "labels" not in own
    )
