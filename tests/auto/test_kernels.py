"""The default method's kernels against dense, literal twins, on seeded random input."""

import itertools

import numpy as np
import pytest
from commonality_spark.clustering.auto.neighbours import Edges
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from benchmarks.inline import InlineEngine
from commonality_spark.clustering.auto import cohesion, definition, growth
from commonality_spark.clustering.auto.cut import cut
from commonality_spark.clustering.auto.originals import OriginalSets
from commonality_spark.clustering.auto.term_partitions import split_sentences
from commonality_spark.clustering.auto.tree import build_tree
from commonality_spark.core import ragged, selection
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import Vectors

ARTICLES, TERMS = 40, 30
pytestmark = pytest.mark.parametrize("seed", range(5))


def random_articles(seed):
    """Each of five topics favours six terms of its own."""
    generator = np.random.default_rng(seed)
    articles = []
    for article in range(ARTICLES):
        odds = np.where(np.arange(TERMS) // 6 == article % 5, 12.0, 1.0)
        articles.append(
            [
                generator.choice(TERMS, generator.integers(1, 6), p=odds / odds.sum()).tolist()
                for _ in range(generator.integers(1, 5))
            ]
        )
    return articles


def dense_matrices(articles):
    matrices = np.zeros((len(articles), TERMS, TERMS), int)
    for matrix, sentences in zip(matrices, articles, strict=True):
        for sentence in sentences:
            matrix[np.ix_(*[sorted(set(sentence))] * 2)] += 1
    return matrices


def vectors_of(articles):
    weights = np.linspace(1, 2, TERMS, dtype=np.float32)
    vectors = Vectors.of(
        np.arange(ARTICLES, dtype=np.int32), Sentences.from_lists(articles), weights
    )
    dense = np.zeros((ARTICLES, TERMS))
    dense[ragged.owners(vectors.starts), vectors.terms] = vectors.weights
    return vectors, dense


def tree_of(similarity):
    source, target = np.nonzero(np.triu(similarity, 1))
    cosine = similarity[source, target].astype(np.float32)
    return build_tree(Edges(source, target, cosine, np.zeros_like(cosine), cosine), len(similarity))


def forest_of(articles):
    _, dense = vectors_of(articles)
    return tree_of(dense @ dense.T * (dense @ dense.T > 0.45))


def members(tree, node):
    return tree.order[tree.start[node] : tree.start[node] + tree.size[node]]


def term_partitions(articles, tree):
    sets, numbers = Sentences.from_lists(articles).as_sets(), np.arange(ARTICLES)
    blocks = [OriginalSets(rows, sets.take(rows)) for rows in (numbers[1::2], numbers[::2])]
    positions = tree.start[: tree.leaves]
    return InlineEngine().distribute(blocks).exchange(split_sentences, 3, positions, TERMS)


def test_largest_is_a_sort_by_value_and_then_by_tie(seed):
    generator = np.random.default_rng(seed)
    starts = ragged.starts_of(generator.integers(0, 12, 30))
    values, ties = generator.integers(1, 4, starts[-1]), generator.permutation(starts[-1])
    order = np.lexsort((ties, -values, ragged.owners(starts)))
    expected = np.sort(order[ragged.ranks(ragged.owners(starts)) < seed + 1])
    assert np.array_equal(
        np.flatnonzero(selection.largest(starts, values, ties, seed + 1)), expected
    )


def test_long_sentences_are_cut_without_losing_a_term(seed):
    sentence = np.random.default_rng(seed).integers(0, 200, 300).tolist()
    sets = Sentences.from_lists([[sentence], [[]]]).as_sets(32)
    pieces = np.split(sets.terms, sets.sentence_starts[1:-1])
    assert set(sets.terms) == set(sentence)
    assert all(len(piece) == 32 for piece in pieces[:-1])
    assert all((np.diff(piece) > 0).all() for piece in pieces)
    assert sets.article_starts.tolist() == [0, len(pieces), len(pieces)]


def test_the_tree_is_scipys_group_average(seed):
    similarity = squareform(np.random.default_rng(seed).random(ARTICLES * (ARTICLES - 1) // 2))
    expected = [frozenset([article]) for article in range(ARTICLES)]
    for left, right, *_ in linkage(1 - squareform(similarity), "average"):
        expected.append(expected[int(left)] | expected[int(right)])
    tree = tree_of(similarity)
    assert {frozenset(members(tree, node)) for node in range(len(tree))} == set(expected)


def test_equal_edges_still_give_a_whole_tree(seed):
    tree = tree_of(np.full((5 + 7 * seed,) * 2, 0.1))
    assert sorted(members(tree, len(tree) - 1)) == list(range(5 + 7 * seed))


def test_cross_sums_are_the_cosines_between_the_children(seed):
    articles = random_articles(seed)
    (vectors, dense), tree = vectors_of(articles), forest_of(articles)
    is_name = np.arange(TERMS) % 4 == 0
    shards = InlineEngine().distribute([vectors]).exchange(cohesion.split_weights, 3, tree)
    sums = cohesion.as_cosines(shards.map(cohesion.cross_sums, tree, is_name).reduce(np.add))
    for node in range(tree.leaves, len(tree)):
        left, right = (dense[members(tree, side[node])].sum(0) for side in (tree.left, tree.right))
        expected = [(left * right)[~is_name].sum(), (left * right)[is_name].sum()]
        assert sums[node] == pytest.approx(expected, rel=1e-3)


def test_fits_are_the_best_kappas_of_all_terms_and_pairs(seed):
    articles = random_articles(seed)
    tree, background = forest_of(articles), ARTICLES + 1
    holds = dense_matrices(articles)[:, *np.triu_indices(TERMS)] > 0
    fits = term_partitions(articles, tree).map(
        definition.best_fits, tree, np.full(len(tree), background)
    )
    fits = fits.reduce(definition.merge_fits) / definition.UNIT
    assert fits.any()
    for node, found in enumerate(fits, tree.leaves):
        inside, everywhere = holds[members(tree, node)].sum(0), holds.sum(0)
        chance = tree.size[node] * everywhere / background
        kappa = (
            2 * (inside - chance) / (tree.size[node] + everywhere - 2 * chance + definition.DOUBT)
        )
        kappa *= (inside > 1) & (kappa >= definition.LEAST_FIT)
        assert found == pytest.approx(np.sort(kappa)[::-1][: definition.BEST], abs=1e-4)


def test_the_cut_is_the_best_of_all_cuts(seed):
    generator = np.random.default_rng(seed)
    tree = tree_of(squareform(generator.random(45)))
    worths = np.where(tree.size > 1, tree.size * generator.normal(0.2, 1, len(tree)), 0)
    sets = {node: frozenset(members(tree, node)) for node in range(tree.leaves, len(tree))}
    cuts = (
        nodes
        for count in range(6)
        for nodes in itertools.combinations(sets, count)
        if all(sets[one].isdisjoint(sets[other]) for one, other in itertools.combinations(nodes, 2))
    )
    best = max(cuts, key=lambda nodes: worths[list(nodes)].sum())
    groups = cut(tree, worths)
    found = {frozenset(np.flatnonzero(groups == group)) for group in set(groups) - {-1}}
    assert found == {sets[node] for node in best}


def test_profiles_are_the_heaviest_concentrated_entries_of_q(seed, monkeypatch):
    monkeypatch.setattr(growth, "ENTRIES", 12)
    articles = random_articles(seed)
    tree, matrices = forest_of(articles), dense_matrices(articles)
    groups = (np.arange(ARTICLES) % 5 - 1).astype(np.int32)
    profiles = growth.build_profiles(
        InlineEngine(2), term_partitions(articles, tree), groups[tree.order], TERMS
    )
    for group in range(4):
        inside, everywhere = (matrices[groups == group] > 0).sum(0), (matrices > 0).sum(0)
        weights = np.log1p(matrices[groups == group]).sum(0) * (1 + np.eye(TERMS))
        weights = np.triu(weights * (inside > 1) * (inside / np.maximum(everywhere - 1, 1)) ** 2)
        own = profiles.take(profiles.cluster == group)
        assert own.weight == pytest.approx(weights[own.first, own.second], rel=1e-5)
        assert np.sort(own.weight) == pytest.approx(np.sort(weights[weights > 0])[-12:], rel=1e-5)
        assert np.array_equal(own.members, inside[own.first, own.second])
