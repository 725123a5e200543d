from itertools import combinations

import numpy as np
import pytest

from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.closeness import (
    key_sentences,
    mean_commonality,
    sentence_similarities,
)
from commonality_spark.describe.related import related_clusters

TERMS = 12


def matrix(article):
    rows = np.array([np.isin(np.arange(TERMS), each) for each in article]).reshape(-1, TERMS)
    return rows.T.astype(float) @ rows


def cosine(a, b):
    return (a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) or 1)


def generated(random):
    """Clusters of articles of sentences, any of which may be empty."""

    def some(make, most):
        return [make() for _ in range(random.integers(most + 1))]

    def sentence():
        return random.integers(TERMS, size=random.integers(7)).tolist()

    clusters = [some(lambda: some(sentence, 4), 5) for _ in range(6)]
    articles = Sentences.from_lists([article for cluster in clusters for article in cluster])
    return clusters, articles, np.cumsum([0, *map(len, clusters)])


def test_the_papers_first_two_documents():
    sets = Sentences.from_lists([[[0, 1, 3, 4], [0, 2, 4]], [[0, 1, 3], [2, 4]]])
    assert mean_commonality(sets, np.array([0, 2])).round(6) == [0.724207]


@pytest.mark.parametrize("seed", range(15))
def test_commonality_is_the_mean_cosine_of_the_matrices(seed):
    clusters, articles, starts = generated(np.random.default_rng(seed))
    pairs = [[cosine(*pair) for pair in combinations(map(matrix, each), 2)] for each in clusters]

    found = mean_commonality(articles.as_sets(), starts)

    np.testing.assert_allclose(found, [np.mean(each) if each else np.nan for each in pairs])


@pytest.mark.parametrize("seed", range(15))
def test_a_sentence_scores_as_a_document_of_one_sentence(seed):
    random = np.random.default_rng(seed)
    clusters, articles, starts = generated(random)
    upper = np.triu(random.random((6, TERMS, TERMS)) * (random.random((6, TERMS, TERMS)) < 0.2))
    upper[:, :2] = 0  # the two rarest terms are cut
    cluster, first, second = (each.astype(np.int32) for each in np.nonzero(upper))
    ones = np.ones_like(first)
    profiles = Profiles(6, first, second, cluster, upper[upper > 0], ones, ones)

    found = sentence_similarities(articles, starts, profiles, first_term=2)

    expected = [
        cosine(np.maximum(weights, weights.T), matrix([[term for term in sentence if term >= 2]]))
        for weights, members in zip(upper, clusters, strict=True)
        for article in members
        for sentence in article
    ]
    np.testing.assert_allclose(found, expected)


def test_key_sentences_pass_over_headlines_repeats_fragments_and_tables():
    headline, best, other, table = (list(range(n, n + 8)) for n in (0, 10, 20, 30))
    article = [headline, best, [*best[:7], 9], [1, 2], table, other]
    similarity = np.array([0.9, 0.5, 0.4, 0.9, 0.9, 0.1, 0.3])
    sentences = Sentences.from_lists([article, [[1, 2]]])

    chosen = key_sentences(sentences, np.array([0, 1, 2]), similarity, np.arange(40) < 30)

    assert chosen.tolist() == [[1, 5, -1], [6, -1, -1]]


def test_related_clusters_are_the_nearest_by_cosine():
    random = np.random.default_rng(0)
    terms = np.array([random.permutation(20)[:4] for _ in range(14)])
    weights = random.random(terms.shape)
    vectors = np.zeros((14, 20))
    np.put_along_axis(vectors, terms, weights, 1)

    cluster, related = related_clusters(terms, weights)

    for one, vector in enumerate(vectors):
        cosines = {other: cosine(vector, vectors[other]) for other in range(14) if other != one}
        close = sorted((n for n in cosines if cosines[n] >= 0.2), key=cosines.get, reverse=True)
        assert related[cluster == one].tolist() == close[:5]
