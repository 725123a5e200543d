"""`--method paper` against the dense, literal reference."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.corpora import article_table, read_rows
from commonality_spark.clustering.paper.method import cluster_paper
from commonality_spark.core.limits import MOST_TERMS_A_SENTENCE
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.errors import InputError
from commonality_spark.indexing.index import build_index
from commonality_spark.settings.paper import PaperSettings
from commonality_spark.text.analyser import Analyser
from tests.paper import dense
from tests.paper.generated import event_articles, rows_of

SMALL = PaperSettings(min_df=3, nei_th=0.25, cl_th=0.12, res_th=0.08, min_shrink=2)
VARIANTS = {
    "the paper's": PaperSettings(),
    "small events": SMALL,
    "linear": replace(SMALL, model="linear", cl_th=0.4, res_th=0.3),
    "no specificity": replace(SMALL, specificity=False, cl_th=0.3, res_th=0.2, z_pair=2.0),
    "high A": replace(SMALL, beta=0.5, alpha=1.5, min_df=1),
    "few scorings": replace(SMALL, max_scorings=1, candidates=2, min_importance=1, res_th=0.2),
}


def clustered(engine, rows, settings, blocks=1, seed=0):
    """With the rows shuffled across `blocks` partitions."""
    table = article_table(rows)
    order = np.random.default_rng(seed).permutation(len(table))
    parts = [table.take(part) for part in np.array_split(order, blocks)]
    days = np.zeros(len(table), np.int32)
    index = build_index(engine, engine.distribute(parts), days, Analyser())
    return cluster_paper(engine, index, settings, table["id"].combine_chunks())


def assert_equals_reference(clustering, scores, settings):
    placement = clustering.placement
    np.testing.assert_array_equal(placement.cluster, dense.exclusive(scores))
    np.testing.assert_allclose(placement.score, scores.max(axis=0), atol=1e-8)
    overlapping = np.zeros(scores.shape)
    article = np.repeat(np.arange(scores.shape[1]), np.diff(placement.member_starts))
    overlapping[placement.member_cluster, article] = placement.member_score
    np.testing.assert_allclose(overlapping, scores * (scores >= settings.cl_th), atol=1e-8)


@pytest.mark.parametrize("variant", VARIANTS)
def test_generated_archives_equal_the_reference(variant):
    settings, counts = VARIANTS[variant], []
    for seed in range(4):
        articles = event_articles(seed)
        scores = dense.Corpus(articles, settings).cluster()
        found = clustered(InlineEngine(1 + seed % 3), rows_of(articles), settings, 1 + seed, seed)
        assert_equals_reference(found, scores, settings)
        counts.append(len(scores))
    assert max(counts) > 1


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "blocks"), [(10, 1), (11, 3)])
def test_generated_archives_equal_the_reference_on_spark(engine, seed, blocks):
    articles = event_articles(seed, events=4)
    found = clustered(engine, rows_of(articles), SMALL, blocks, seed)
    assert_equals_reference(found, dense.Corpus(articles, SMALL).cluster(), SMALL)


@pytest.mark.slow
def test_real_articles_equal_the_reference_on_spark_in_any_order(engine, corpus):
    corpus("ecbplus")
    rows = sorted(read_rows("ecbplus"), key=lambda row: row["label"])[:300]
    text = Analyser().analyse(article_table(rows))
    sentences, terms = text.term_sentences(), np.array(text.terms.to_pylist())
    split = np.split(terms[sentences.terms], sentences.sentence_starts[1:-1])
    starts = sentences.article_starts
    documents = [split[starts[each] : starts[each + 1]] for each in range(len(rows))]
    settings = PaperSettings()
    scores = dense.Corpus(documents, settings).cluster()
    assert len(scores) > 3

    on_spark = clustered(engine, rows, settings, blocks=3, seed=1)

    assert_equals_reference(on_spark, scores, settings)
    for cores, blocks in [(1, 1), (3, 7), (8, 2)]:
        other = clustered(InlineEngine(cores), rows, settings, blocks, seed=cores)
        np.testing.assert_array_equal(other.placement.cluster, on_spark.placement.cluster)
        np.testing.assert_array_equal(other.placement.score, on_spark.placement.score)


@pytest.mark.parametrize(
    ("articles", "expected"),
    [
        ([[["a", "b"], ["a", "b"]]], [NO_CLUSTER]),  # under min_df
        ([[]] * 3, [NO_CLUSTER] * 3),
        ([[["a", "b"]]] * 20, [NO_CLUSTER] * 20),  # ln 1 = 0
        ([[["a", "b"], ["a", "b"]]] * 20, [0] * 20),
    ],
    ids=["one", "empty", "short", "identical"],
)
def test_degenerate_archives(articles, expected):
    found = clustered(InlineEngine(2), rows_of(articles), PaperSettings())
    assert found.placement.cluster.tolist() == expected
    assert found.placer.profiles.count == len(found.parent) == max(expected) + 1


def test_a_huge_sentence_is_refused_by_name():
    words = [f"w{number}" for number in range(MOST_TERMS_A_SENTENCE + 1)]
    rows = rows_of([[["w1", "w2"]], [words]])
    with pytest.raises(InputError, match=r'"0001" has a sentence of over 2,000 distinct terms'):
        clustered(InlineEngine(), rows, PaperSettings(min_df=1))
    # Only the terms that are kept count.
    assert len(clustered(InlineEngine(), rows, PaperSettings(min_df=2)).placement.cluster) == 2
