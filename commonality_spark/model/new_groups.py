"""Grouping the articles that fit no saved cluster, by the default method's own steps."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.clustering.auto.originals import Background
from commonality_spark.core.placement import ONE_OFF, Placement
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.schema import CLUSTER_SCHEMA
from commonality_spark.describe.table import describe_levels
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.index import build_index
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.ingest.numbering import numbered
from commonality_spark.model.part import Part
from commonality_spark.settings.auto import AutoSettings

_OF_STORED_GROUPS = ("cluster", "parent", "parent_name", "related")
_DESCRIPTION = [each for each in CLUSTER_SCHEMA if each.name not in _OF_STORED_GROUPS]
# The ids are text, so that no join takes one for a stored id.
NEW_GROUP = pa.field("new_group", pa.string())
NEW_GROUPS = pa.schema([NEW_GROUP, *_DESCRIPTION])
_MEMBERS = pa.schema([("id", pa.string()), NEW_GROUP])


@dataclass(frozen=True)
class NewGroups:
    table: pa.Table  # NEW_GROUPS, largest first
    members: pa.Table  # each `id` that has a `new_group`


def unplaced(articles: pa.Table, placement: Placement, known: np.ndarray) -> pa.Table:
    """Those to group. `known` marks the run's own."""
    columns = articles.select([name for name in ARTICLE_SCHEMA.names if name != "number"])
    return columns.append_column("known", pa.array(known)).filter(placement.reason == ONE_OFF)


def group_here(articles: pa.Table, part: Part) -> NewGroups:
    """`group_articles`, in this process."""
    with InlineEngine() as engine:
        return group_articles(engine, engine.distribute([articles]), part)


def group_articles(engine: Engine, articles: Blocks[pa.Table], part: Part) -> NewGroups:
    """`articles` are from `unplaced`, and cached. `part` tells which words are rare."""
    known = pa.concat_tables(articles.map(_known).collect()).sort_by("id")["known"].to_numpy()
    if len(known) < 2 or known.all():
        return NewGroups(NEW_GROUPS.empty_table(), _MEMBERS.empty_table())
    loaded = numbered(engine, articles)
    index = build_index(engine, loaded.articles, loaded.days, part.analyser)
    clustering = cluster_auto(engine, index, AutoSettings(), _background(part, index.vocabulary))
    cluster = clustering.placement.cluster
    numbers, stories = np.arange(len(clustering.parent)), np.arange(clustering.placer.story_count)
    described = describe_levels(
        engine,
        loaded.articles,
        index,
        clustering,
        part.analyser,
        cluster_ids=numbers,
        story_ids=stories,
    ).clusters
    # The run has already judged that its own one-offs are not one event.
    kept = np.intersect1d(cluster[~known], numbers)
    kept = kept[np.argsort(-described["size"].to_numpy()[kept], kind="stable")]
    ids = pa.array([f"new-{rank + 1}" for rank in range(len(kept))], pa.string())
    table = described.take(kept).append_column(NEW_GROUP, ids).select(NEW_GROUPS.names)
    own = ids.take(pc.index_in(cluster.astype(np.int64), pa.array(kept)))
    return NewGroups(table, pa.table([loaded.ids, own], schema=_MEMBERS).drop_null())


def _known(articles: pa.Table) -> pa.Table:
    return articles.select(["id", "known"])


def _background(part: Part, vocabulary: Vocabulary) -> Background:
    saved, placer = part.vocabulary, part.placer
    holders = np.append(saved.articles, 0)[saved.numbers(vocabulary.terms)]
    # A model that lists no articles had at least as many as hold its commonest term.
    articles = len(placer.known.fingerprint) if placer.known else saved.articles.max(initial=0)
    return Background(int(articles), holders, placer.preparation.boilerplate)
