"""Building the clusters table, in two jobs. The only text to reach the driver is in its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.result import Clustering
from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.members import Members, date_columns, lists
from commonality_spark.describe.phrases import PHRASES
from commonality_spark.describe.quoting import Requests, quote
from commonality_spark.describe.related import related_clusters
from commonality_spark.describe.schema import CLUSTER_SCHEMA, REPRESENTATIVE, STORY_SCHEMA
from commonality_spark.describe.study import Plan, split_sample, study
from commonality_spark.describe.traits import TermTraits
from commonality_spark.describe.wording import join_names
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.text.analyser import Analyser

SAMPLE = 20  # distinct members a cluster, which its name, commonality and sentences come from
REPRESENTATIVES = 5
UNNAMED = "(no words)"


@dataclass(frozen=True)
class Description:
    """Row i of each table is the cluster, or the story, with the number i."""

    clusters: pa.Table
    stories: pa.Table


def describe_levels(
    engine: Engine,
    articles: Blocks[pa.Table],
    index: Index,
    clustering: Clustering,
    analyser: Analyser,
    cluster_ids: np.ndarray,
    story_ids: np.ndarray,
    names: Sequence[str] | None = None,
) -> Description:
    """The ids are by cluster and by story number. `names`, if given, are the clusters'."""
    placer, placement, parent = clustering.placer, clustering.placement, clustering.parent
    with engine.stage("describe"):
        clusters = _describe(engine, articles, index, clustering, analyser, cluster_ids, names)
        upper = replace(
            clustering,
            placer=replace(placer, profiles=(placer.stories or placer).profiles),
            placement=replace(placement, cluster=placement.story, score=placement.story_score),
        )
        names = None if placer.stories else names
        stories = _describe(engine, articles, index, upper, analyser, story_ids, names)
    dates = [clusters[name].cast(pa.int32()).fill_null(0) for name in ("last_date", "first_date")]
    order = np.lexsort((cluster_ids, *dates, parent))
    events = lists(parent[order], pa.array(cluster_ids[order], pa.int64()), len(story_ids))
    stories = stories.append_column("story", stories["cluster"]).append_column("events", [events])
    clusters = clusters.set_column(1, "parent", stories["story"].take(parent))
    clusters = clusters.set_column(3, "parent_name", stories["name"].take(parent))
    return Description(clusters, stories.select(STORY_SCHEMA.names))


def _describe(
    engine: Engine,
    articles: Blocks[pa.Table],
    index: Index,
    clustering: Clustering,
    analyser: Analyser,
    cluster_ids: np.ndarray,
    names: Sequence[str] | None = None,
) -> pa.Table:
    """Row i is cluster number i, which has the ids, and the name if given, at i."""
    count, cluster = len(cluster_ids), clustering.placement.cluster
    if count == 0:
        return CLUSTER_SCHEMA.empty_table()
    placer, vocabulary = clustering.placer, index.vocabulary
    members = Members.distinct(clustering)
    distinct = np.bincount(members.cluster, minlength=count)
    parent = np.arange(count)
    plan = _plan(members.spread(SAMPLE), parent, distinct, len(index), len(index.blocks))
    with (
        engine.share(plan) as shared_plan,
        engine.share(placer.preparation) as preparation,
        engine.share(placer.profiles) as profiles,
        engine.share(TermTraits.of(vocabulary)) as traits,
    ):
        samples = index.blocks.exchange(split_sample, len(index.blocks), shared_plan)
        studies = samples.map(study, shared_plan, preparation, profiles, traits).collect()

    best = members.best(REPRESENTATIVES)
    sentences = pa.concat_tables([each.sentences for each in studies]).sort_by("owner")
    phrases = pa.concat_tables([each.phrases for each in studies]).sort_by("owner")
    requests = Requests(
        _placed(pa.table({"number": best.article})),
        _placed(sentences),
        _placed(_with_words(phrases, vocabulary)),
        cluster,
    )
    with engine.share(requests) as shared_requests:
        quotes = articles.map(quote, shared_requests, analyser).collect()

    def by_cluster(parts: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(parts)[np.argsort(plan.order)]

    terms = by_cluster([each.specifics.terms for each in studies])
    pairs = by_cluster([each.specifics.pairs for each in studies])
    origin, related = related_clusters(
        by_cluster([each.salient for each in studies]),
        by_cluster([each.salience for each in studies]),
    )
    commonality = by_cluster([each.commonality for each in studies])
    phrase_texts = _in_place([each.phrases for each in quotes])["text"].chunk(0)
    sentence_texts = _in_place([each.sentences for each in quotes])["text"].chunk(0)
    columns = {
        "cluster": cluster_ids,
        "parent": cluster_ids,
        "size": np.bincount(cluster[cluster != NO_CLUSTER], minlength=count),
        "distinct_articles": distinct,
        "sources": _source_counts([each.sources for each in quotes], count),
        "commonality": pa.array(commonality, mask=np.isnan(commonality)),
        "terms": _words(terms, vocabulary),
        "pairs": _pairs(pairs, vocabulary),
        "key_sentences": lists(sentences["owner"].to_numpy(), sentence_texts, count),
        "related": lists(origin, pa.array(cluster_ids[related]), count),
        **_names(
            phrases["owner"].to_numpy(),
            phrase_texts,
            _words(terms[:, :PHRASES], vocabulary),
            parent,
            names,
        ),
        **_representatives(best, _in_place([each.representatives for each in quotes]), count),
        **date_columns(cluster, index.days, count),
    }
    return pa.table([columns[name] for name in CLUSTER_SCHEMA.names], schema=CLUSTER_SCHEMA)


def _plan(sample: Members, parent: np.ndarray, size: np.ndarray, total: int, shards: int) -> Plan:
    order = np.argsort(parent, kind="stable")
    by_cluster = ragged.starts_of(np.bincount(sample.cluster, minlength=len(parent)))
    starts, taken = ragged.take(by_cluster, order)
    row = np.full(total, -1, np.int32)
    row[sample.article[taken]] = np.arange(len(taken))
    borders = np.flatnonzero(np.diff(parent[order], prepend=-1, append=-1))
    even = np.searchsorted(starts[borders], np.arange(shards) * len(taken) // shards)
    return Plan(
        order, np.append(borders[even], len(order)), starts, row, parent[order], size[order]
    )


def _placed(requests: pa.Table) -> pa.Table:
    return requests.append_column("place", pa.array(np.arange(len(requests), dtype=np.int32)))


def _in_place(answers: list[pa.Table]) -> pa.Table:
    table = pa.concat_tables(answers).sort_by("place")
    return pa.table([column.combine_chunks() for column in table.columns], table.column_names)


def _with_words(phrases: pa.Table, vocabulary: Vocabulary) -> pa.Table:
    """Term numbers become the terms and their usual written forms."""
    numbers = phrases["terms"].combine_chunks()
    owner = pc.list_parent_indices(numbers).to_numpy()
    phrases = phrases.drop_columns("terms")
    for name, words in ("terms", vocabulary.terms), ("written", vocabulary.written):
        column = lists(owner, words.take(numbers.flatten()), len(phrases))
        phrases = phrases.append_column(name, column)
    return phrases


def _words(terms: np.ndarray, vocabulary: Vocabulary) -> pa.ListArray:
    """Rows of term numbers, padded with -1, as lists of written words."""
    return lists(np.nonzero(terms >= 0)[0], vocabulary.written.take(terms[terms >= 0]), len(terms))


def _pairs(pairs: np.ndarray, vocabulary: Vocabulary) -> pa.ListArray:
    found = pairs[:, :, 0] >= 0
    return lists(np.nonzero(found)[0], _words(pairs[found], vocabulary), len(pairs))


def _names(
    owner: np.ndarray,
    phrases: pa.Array,
    top_terms: pa.ListArray,
    parent: np.ndarray,
    given: Sequence[str] | None,
) -> dict[str, pa.Array]:
    """A cluster without a phrase is named by its terms, and a lone cluster names its parent."""

    def either(name: pa.Array, otherwise: pa.Array | str) -> pa.Array:
        return pc.if_else(pc.equal(name, ""), otherwise, name)

    parents = int(parent.max()) + 1
    said = pc.not_equal(phrases, "").to_numpy(zero_copy_only=False)
    joined = join_names(lists(owner[said] + parents, phrases.filter(said), parents + len(parent)))
    name = either(either(joined[parents:], join_names(top_terms)), UNNAMED)
    name = name if given is None else pa.array(given, pa.string())
    first_child = np.unique(parent, return_index=True)[1][parent]
    parent_name = either(joined.take(parents - 1 - parent), name.take(first_child))
    return {"name": name, "parent_name": parent_name}


def _representatives(best: Members, quoted: pa.Table, count: int) -> dict[str, pa.Array]:
    """Of those with one headline, only the best is kept."""
    headline = pc.utf8_lower(quoted["headline"].chunk(0)).dictionary_encode().indices.to_numpy()
    kept = np.sort(np.unique(best.cluster.astype(np.int64) << 32 | headline, return_index=True)[1])
    fields = [quoted[field.name].chunk(0).take(kept) for field in REPRESENTATIVE]
    articles = pa.StructArray.from_arrays(fields, fields=list(REPRESENTATIVE))
    return {
        "representative_ids": lists(best.cluster[kept], articles.field("id"), count),
        "representatives": lists(best.cluster[kept], articles, count),
    }


def _source_counts(parts: list[pa.Table], count: int) -> np.ndarray:
    table = pa.concat_tables(parts)
    source = table["source"].combine_chunks().dictionary_encode().indices.to_numpy()
    cells = np.unique(table["cluster"].to_numpy().astype(np.int64) << 32 | source)
    return np.bincount(cells >> 32, minlength=count)
