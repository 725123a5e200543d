"""A block of articles and their placement, as rows of the assignments and memberships."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_CLUSTER, PLACED, REASONS, Placement
from commonality_spark.core.spans import Span, days_of
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.pipeline.numbering import Ids
from commonality_spark.pipeline.results import Described
from commonality_spark.store.schemas import ASSIGNMENTS, MEMBERSHIPS

_INPUT = "input_"
_RESULTS = ("cluster", "score", "reason", "duplicate_of", "story", "nearest", "time", "new_group")


@dataclass(frozen=True)
class _Outcome:
    """What the driver decided about a stretch's articles, by their numbers."""

    placement: Placement
    ids: Ids
    labels: list[str] | None
    duplicate_of: pa.Array


def placed_tables(
    engine: Engine, described: Described, own: Span, keep_columns: Sequence[str]
) -> tuple[Blocks[pa.Table], Blocks[pa.Table]]:
    """The assignments and the memberships of the articles of some days."""
    loaded, clustering = described.found.loaded, described.found.clustering
    originals = pa.array(clustering.duplicate_of, mask=clustering.duplicate_of == NO_ARTICLE)
    outcome = engine.share(
        _Outcome(clustering.placement, described.ids, described.labels, loaded.ids.take(originals))
    )
    articles = loaded.articles.map(_without_text, own, keep_columns).keep()
    return articles.map(_assignments, outcome, keep_columns), articles.map(_memberships, outcome)


def assignment_schema(keep_columns: Sequence[str] = (), labelled: bool = False) -> pa.Schema:
    """A kept column named like a result, such as `score`, becomes `input_score`."""
    results = (*_RESULTS, "label") if labelled else _RESULTS
    names = {name.lower(): name for name in keep_columns}
    kept = [
        _INPUT + key if key in results else name
        for key, name in names.items()
        if key in results or key not in ASSIGNMENTS.names
    ]
    added = ["label"] * labelled + kept
    types = {field.name: field.type for field in ARTICLE_SCHEMA}
    return pa.schema([*ASSIGNMENTS, *((name, types.get(name, pa.string())) for name in added)])


def assignment_table(
    articles: pa.Table,
    placement: Placement,
    ids: Ids,
    labels: Sequence[str] | None = None,
    duplicate_of: pa.Array | None = None,
    keep_columns: Sequence[str] = (),
) -> pa.Table:
    """`placement` and `duplicate_of` are row for row; `labels` is by cluster."""
    cluster = pa.array(placement.cluster, mask=placement.cluster == NO_CLUSTER)
    story = pa.array(placement.story, mask=placement.story == NO_CLUSTER)
    nearest = pa.array(placement.nearest, mask=placement.nearest == NO_CLUSTER)
    reason = pa.array(placement.reason, mask=placement.reason == PLACED)
    columns = {
        "id": articles["id"],
        "cluster": pa.array(ids.clusters, pa.int64()).take(cluster),
        "story": pa.array(ids.stories, pa.int64()).take(story),
        "nearest": pa.array(ids.clusters, pa.int64()).take(nearest),
        "time": articles["utc_seconds"].cast(pa.timestamp("s", "UTC")),
        "score": placement.score,
        "reason": pa.array(REASONS).take(reason),
        "duplicate_of": pa.nulls(len(articles)) if duplicate_of is None else duplicate_of,
    }
    if labels is not None:
        columns["label"] = pa.array(labels, pa.string()).take(cluster)
    schema = assignment_schema(keep_columns, labels is not None)
    inputs = {name.lower(): name for name in articles.column_names}
    for name in schema.names:
        if name not in columns:
            source = inputs.get(name.lower()) or inputs[name.removeprefix(_INPUT).lower()]
            columns[name] = articles[source]
    return pa.table(columns).select(schema.names).cast(schema)


def membership_table(articles: pa.Table, placement: Placement, cluster_ids: np.ndarray) -> pa.Table:
    rows = ragged.owners(placement.member_starts)
    columns = [
        articles["id"].take(rows),
        cluster_ids[placement.member_cluster],
        placement.member_score,
        ragged.ranks(rows) + 1,
    ]
    return pa.table(columns, MEMBERSHIPS.names).cast(MEMBERSHIPS)


def _without_text(articles: pa.Table, own: Span, keep_columns: Sequence[str]) -> pa.Table:
    unused = {"text", "sentences"} - {name.lower() for name in keep_columns}
    return articles.drop_columns(list(unused)).filter(own.holds(days_of(articles["date"])))


def _assignments(articles: pa.Table, outcome: _Outcome, keep_columns: Sequence[str]) -> pa.Table:
    numbers = articles["number"].to_numpy()
    return assignment_table(
        articles,
        outcome.placement.take(numbers),
        outcome.ids,
        labels=outcome.labels,
        duplicate_of=outcome.duplicate_of.take(numbers),
        keep_columns=keep_columns,
    )


def _memberships(articles: pa.Table, outcome: _Outcome) -> pa.Table:
    placement = outcome.placement.take(articles["number"].to_numpy())
    return membership_table(articles, placement, outcome.ids.clusters)
