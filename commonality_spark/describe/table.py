"""Building the clusters and stories tables. The only text to reach the driver is in their rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.groups import Groups
from commonality_spark.describe.headlines import favour_copied
from commonality_spark.describe.members import Members, date_columns, lists
from commonality_spark.describe.openings import phrase_names
from commonality_spark.describe.quoting import Quotes, quote_articles
from commonality_spark.describe.related import related_clusters
from commonality_spark.describe.samples import Summaries, summarise_samples
from commonality_spark.describe.schema import CLUSTER_SCHEMA, REPRESENTATIVE, STORY_SCHEMA
from commonality_spark.describe.survey import NO_SOURCE, survey_articles
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.text.analyser import Analyser

REPRESENTATIVES = 5
NAMING_TERMS = 3  # for a group with no sentence short enough to be its name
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
    if len(story_ids) == 0:
        return Description(CLUSTER_SCHEMA.empty_table(), STORY_SCHEMA.empty_table())
    with engine.stage("describe"):
        groups = Groups.of(clustering)
        table, summaries = _describe_groups(engine, articles, index, clustering, analyser, groups)
        if names is not None:
            renamed = [*names, *table["name"][len(names) :].to_pylist()]
            table = table.drop_columns("name").append_column("name", pa.array(renamed, pa.string()))
        clusters = _level(table, summaries, np.arange(len(cluster_ids)), cluster_ids)
        stories = _level(table, summaries, groups.of_story, story_ids)
        parent = clustering.parent
        clusters |= {
            "cluster": cluster_ids,
            "parent": story_ids[parent],
            "parent_name": stories["name"].take(parent),
        }
        order = pc.sort_indices(
            pa.table(clusters | {"parent": parent}),
            [(key, "ascending") for key in ("parent", "first_date", "last_date", "cluster")],
        ).to_numpy()
        events = lists(parent[order], pa.array(cluster_ids[order], pa.int64()), len(story_ids))
        stories |= {"story": story_ids, "events": events}
        return Description(
            pa.table(clusters, schema=CLUSTER_SCHEMA), pa.table(stories, schema=STORY_SCHEMA)
        )


def _describe_groups(
    engine: Engine,
    articles: Blocks[pa.Table],
    index: Index,
    clustering: Clustering,
    analyser: Analyser,
    groups: Groups,
) -> tuple[pa.Table, Summaries]:
    """The columns that both levels have, less `related`, with a row a group."""
    count, members, vocabulary = len(groups), groups.members, index.vocabulary
    distinct = members.take(clustering.duplicate_of[members.article] == NO_ARTICLE)
    best = distinct.best(REPRESENTATIVES)

    survey = survey_articles(articles)
    preparation = clustering.placer.preparation
    title_form = favour_copied(survey.title_form, clustering.duplicate_of)
    summaries = summarise_samples(engine, index, groups, distinct, preparation, title_form)
    phrases = phrase_names(engine, articles, index, groups, distinct, summaries.salient, analyser)
    keys = summaries.key_sentences
    requests = Quotes(pa.table({"number": best.article}), keys, summaries.headlines)
    quotes = quote_articles(engine, articles, requests, analyser, vocabulary)

    sourced = members.take(survey.source[members.article] != NO_SOURCE)
    key_texts = quotes.key_sentences["text"].combine_chunks()
    columns = {
        "name": _names(summaries, quotes, phrases, vocabulary),
        "size": members.sizes(count),
        "distinct_articles": distinct.sizes(count),
        "sources": sourced.distinct_values(survey.source, count),
        "commonality": pa.array(summaries.commonality, mask=np.isnan(summaries.commonality)),
        "terms": _words(summaries.terms, vocabulary),
        "pairs": _pairs(summaries.pairs, vocabulary),
        "key_sentences": lists(keys["group"].to_numpy(), key_texts, count),
        **_representatives(best, quotes.representatives, count),
        **date_columns(members, index.days, count),
    }
    return pa.table(columns), summaries


def _level(
    table: pa.Table, summaries: Summaries, groups: np.ndarray, ids: np.ndarray
) -> dict[str, pa.Array]:
    """The columns of some groups, which are related only to each other."""
    origin, related = related_clusters(summaries.salient[groups], summaries.salience[groups])
    columns = {name: table[name].take(groups) for name in table.column_names}
    return columns | {"related": lists(origin, pa.array(ids[related], pa.int64()), len(ids))}


def _names(
    summaries: Summaries, quotes: Quotes, phrases: dict[int, str], vocabulary: Vocabulary
) -> pa.Array:
    named = summaries.headlines["group"].to_pylist()
    chosen = dict(zip(named, quotes.headlines["text"].to_pylist(), strict=True)) | phrases
    terms = pc.binary_join(_words(summaries.salient[:, :NAMING_TERMS], vocabulary), ", ")
    names = [chosen.get(group) or words or UNNAMED for group, words in enumerate(terms.to_pylist())]
    return pa.array(names, pa.string())


def _words(terms: np.ndarray, vocabulary: Vocabulary) -> pa.ListArray:
    """Rows of term numbers, padded with -1, as lists of written words."""
    return lists(np.nonzero(terms >= 0)[0], vocabulary.written.take(terms[terms >= 0]), len(terms))


def _pairs(pairs: np.ndarray, vocabulary: Vocabulary) -> pa.ListArray:
    found = pairs[:, :, 0] >= 0
    return lists(np.nonzero(found)[0], _words(pairs[found], vocabulary), len(pairs))


def _representatives(best: Members, quoted: pa.Table, count: int) -> dict[str, pa.Array]:
    """Of those with one headline, only the best is kept."""
    headline = pc.utf8_lower(quoted["headline"].combine_chunks()).dictionary_encode().indices
    cells = best.group.astype(np.int64) << 32 | headline.to_numpy()
    kept = np.sort(np.unique(cells, return_index=True)[1])
    fields = [quoted[field.name].combine_chunks().take(kept) for field in REPRESENTATIVE]
    articles = pa.StructArray.from_arrays(fields, fields=list(REPRESENTATIVE))
    return {
        "representative_ids": lists(best.group[kept], articles.field("id"), count),
        "representatives": lists(best.group[kept], articles, count),
    }
