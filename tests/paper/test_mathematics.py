"""The kernels against the paper's worked example and the dense reference."""

import numpy as np
import pytest

from commonality_spark.core import cooccurrence, matching
from commonality_spark.core.commonality import common_matrix, commonality
from commonality_spark.core.cooccurrence import postings
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.similarity import ProfileIndex, similarities
from tests.paper import dense
from tests.paper.generated import random_articles

TERMS = range(15)
EXAMPLE = [
    [[term for term, held in enumerate(row) if held == "1"] for row in document.split()]
    for document in ("11011 10101", "11010 00101", "01110 11011 01101")
]


def sets_of(articles):
    return Sentences.from_lists(articles).as_sets()


def matrices_of(articles):
    return np.array([dense.matrix(article, TERMS) for article in articles], np.int64)


@pytest.fixture(params=[7, 1 << 18], ids=["many runs", "one run"])
def any_run_size(request, monkeypatch):
    monkeypatch.setattr(cooccurrence, "ENTRIES_PER_RUN", request.param)


def test_the_worked_example_has_the_papers_t():
    common = common_matrix(sets_of(EXAMPLE))
    t = np.zeros((5, 5))
    t[common.first, common.second] = t[common.second, common.first] = np.exp(common.log_value)
    expected = [[2, 1, 0, 1, 0], [1, 3, 0, 2, 0], [0, 0, 2, 0, 1], [1, 2, 0, 2, 0], [0, 0, 1, 0, 4]]
    np.testing.assert_allclose(t, expected)


@pytest.mark.parametrize(
    ("documents", "linear", "digits"),
    [(3, True, "0.873676"), (3, False, "0.744682"), (2, True, "0.943880"), (2, False, "0.724207")],
)
def test_the_worked_example_to_the_digit(documents, linear, digits):
    assert f"{commonality(sets_of(EXAMPLE[:documents]), linear):.6f}" == digits


@pytest.mark.parametrize("linear", [False, True])
def test_commonality_is_the_dense_formula(linear, any_run_size):
    positive = 0
    for seed in range(60):
        articles = random_articles(seed, 3, 6) + random_articles(seed + 100, 1, 6)
        expected = dense.commonality(matrices_of(articles), linear)
        assert commonality(sets_of(articles), linear) == pytest.approx(expected, abs=1e-12)
        positive += expected > 0
    assert positive > 15


def test_commonality_survives_a_t_that_overflows():
    articles = [[[0, 1]] * 50 + [[2]] * (1 + number % 3) for number in range(400)]
    expected = dense.commonality(matrices_of(articles))
    assert commonality(sets_of(articles)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("min_articles", [1, 2, 3])
def test_postings_are_the_entries_of_s(min_articles, any_run_size):
    for seed in range(40):
        articles = random_articles(seed)
        firsts = np.random.default_rng(seed).random(len(TERMS)) < 0.7 if seed % 2 else None
        expected = np.triu(matrices_of(articles))
        expected *= (expected > 0).sum(axis=0) >= min_articles
        expected *= True if firsts is None else firsts[:, None]
        found = np.zeros_like(expected)
        for run in postings(sets_of(articles), firsts, min_articles):
            assert np.all(np.diff(run.first) >= 0)
            for feature, (first, second) in enumerate(zip(run.first, run.second, strict=True)):
                items = slice(*run.starts[feature : feature + 2])
                assert np.all(np.diff(run.articles[items]) > 0)
                found[run.articles[items], first, second] += run.counts[items]
        np.testing.assert_array_equal(found, expected)


def test_norms_count_each_pair_twice(any_run_size):
    for seed in range(40):
        articles = random_articles(seed)
        sets, matrices = sets_of(articles), matrices_of(articles)
        squares = np.round(matching.norms(sets) ** 2)
        np.testing.assert_array_equal(squares, (matrices**2).sum(axis=(1, 2)))
        diagonals = np.linalg.norm(matrices.diagonal(axis1=1, axis2=2), axis=1)
        np.testing.assert_allclose(sets.diagonal_norms(), diagonals)


@pytest.mark.parametrize("norms_given", [False, True])
def test_similarities_are_the_cosine_of_whole_matrices(norms_given, any_run_size):
    for seed in range(40):
        random = np.random.default_rng(seed)
        articles = random_articles(seed, term_count=random.integers(1, 16))
        shape = (4, len(TERMS), len(TERMS))
        density = np.array([0, 0.02, 0.2, 1])[:, None, None]
        upper = np.triu(random.random(shape) * (random.random(shape) < density))
        cluster, first, second = (place.astype(np.int32) for place in upper.nonzero())
        profiles = Profiles(4, first, second, cluster, upper[upper > 0], cluster, cluster).sorted()
        matrices = matrices_of(articles)
        norms = np.linalg.norm(matrices, axis=(1, 2)) if norms_given else None

        scores = similarities(sets_of(articles), ProfileIndex.of(profiles), norms)

        found = np.zeros((len(articles), 4))
        article = np.repeat(np.arange(len(articles)), np.diff(scores.starts))
        np.add.at(found, (article, scores.cluster), scores.similarity)
        whole = np.maximum(upper, upper.transpose(0, 2, 1))
        expected = np.array([[dense.cosine(each, q) for q in whole] for each in matrices])
        np.testing.assert_allclose(found, expected, atol=1e-9)
        assert len(scores.cluster) == np.count_nonzero(expected)
