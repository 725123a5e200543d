"""The graph, the tree and its cuts, against dense and exhaustive twins."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from commonality_spark.clustering.auto.cut import Dendrogram, best_cut
from commonality_spark.clustering.auto.tree import NO_NODE, build_tree
from tests.auto.generated import COUNT, graph_of, members_of, parts_of, random_matrix

pytestmark = pytest.mark.parametrize("seed", range(4))


def tree_of(matrix):
    return build_tree(graph_of(matrix), np.ones(len(matrix)))


def sets_of(tree):
    return set(map(frozenset, members_of(tree)))


@pytest.mark.parametrize("density", [0, 0.1, 1])
def test_a_graph_is_its_matrix(seed, density):
    matrix = random_matrix(np.random.default_rng(seed), density)
    graph = graph_of(matrix)
    assert graph.degrees() == pytest.approx(matrix.sum(axis=1))
    assert np.array_equal(graph.heaviest(3), -np.sort(-matrix)[:, :3])
    shared = (matrix @ matrix)[graph.source, graph.target]
    assert graph.shared_neighbours() == pytest.approx(shared, rel=1e-5)


def test_the_tree_is_scipys_group_average(seed):
    matrix = random_matrix(np.random.default_rng(seed), 1)
    expected = [frozenset([item]) for item in range(COUNT)]
    for left, right, *_ in linkage(1 - squareform(matrix), "average"):
        expected.append(expected[int(left)] | expected[int(right)])
    assert sets_of(tree_of(matrix)) == set(expected)


@pytest.mark.parametrize("density", [0, 0.05, 0.4])
def test_the_weighted_forest_merges_the_best_mean_first(seed, density):
    generator = np.random.default_rng(seed)
    matrix, weight = random_matrix(generator, density), generator.uniform(1, 5, COUNT)
    groups, expected = np.eye(COUNT), {frozenset([item]) for item in range(COUNT)}
    while True:
        shares = groups * weight / (groups @ weight)[:, None]
        means = np.triu(shares @ matrix @ shares.T, 1)
        if not means.any():
            break
        one, other = np.unravel_index(means.argmax(), means.shape)
        groups[one] += groups[other]
        expected.add(frozenset(np.flatnonzero(groups[one])))
        groups = np.delete(groups, other, axis=0)
    assert sets_of(build_tree(graph_of(matrix), weight)) == expected


def test_equal_edges_still_give_a_whole_tree(seed):
    tree = tree_of(np.full((5 + 7 * seed,) * 2, 0.1))
    assert sorted(members_of(tree)[-1]) == list(range(5 + 7 * seed))


@pytest.mark.parametrize("most", [1, 4, COUNT])
def test_a_pruned_forest_keeps_its_order_and_its_lowest_common_ancestors(seed, most):
    whole = tree_of(random_matrix(np.random.default_rng(seed), 0.06))
    tree = whole.without(whole.size > most)
    members = members_of(tree)
    assert sets_of(tree) == {each for each in sets_of(whole) if len(each) <= most}
    for node, own in enumerate(members):
        assert tree.order[tree.start[node] :][: tree.size[node]].tolist() == own
        above = (n for n in range(node + 1, len(tree)) if own[0] in members[n])
        assert tree.parent[node] == next(above, NO_NODE)
    pairs = list(combinations(np.random.default_rng(seed).permutation(COUNT).tolist(), 2))
    expected = [
        next((node for node, own in enumerate(members) if a in own and b in own), len(tree))
        for a, b in pairs
    ]
    assert tree.joining(*np.array(pairs, np.int32).T.copy()).tolist() == expected


def test_a_removed_merge_takes_all_above_it(seed):
    tree = tree_of(random_matrix(np.random.default_rng(seed), 0.2))
    removed = frozenset(members_of(tree)[COUNT + seed])
    left = tree.without(np.arange(len(tree)) == COUNT + seed)
    assert sets_of(left) == {each for each in sets_of(tree) if not removed <= each}


def test_the_cut_is_the_best_of_all_cuts(seed):
    generator = np.random.default_rng(seed)
    tree = tree_of(random_matrix(generator, 0.15, count=14))
    values, members = tree.size * generator.uniform(0.1, 1, len(tree)), members_of(tree)

    def cuts(nodes):
        ways = [
            [[n], *(cuts([tree.left[n], tree.right[n]]) if n >= tree.leaves else [])] for n in nodes
        ]
        return [[node for way in each for node in way] for each in product(*ways)]

    best = max(cuts(np.flatnonzero(tree.parent == NO_NODE)), key=lambda cut: values[cut].sum())
    expected = {item: node for node in best for item in members[node]}
    assert dict(enumerate(best_cut(tree, values))) == expected


def dendrogram_of(matrix):
    tree = tree_of(matrix)
    members, means = members_of(tree), np.zeros(len(tree))
    for node in range(tree.leaves, len(tree)):
        means[node] = matrix[np.ix_(members[tree.left[node]], members[tree.right[node]])].mean()
    return Dendrogram(tree, means, np.full(len(tree), 0.3))


@pytest.mark.parametrize("divide", [Dendrogram.narrowed, Dendrogram.dissolved])
def test_pieces_are_nested_whatever_the_groups(seed, divide):
    generator = np.random.default_rng(seed)
    dendrogram = dendrogram_of(random_matrix(generator, 0.06))
    groups = 3 * generator.integers(0, 4, COUNT)
    steps = [parts_of(divide(dendrogram, groups, amount)) for amount in np.linspace(0, 1, 11)]
    assert steps[0] == parts_of(groups)
    assert len(steps[0]) < len(steps[-1])
    assert (len(steps[-1]) == COUNT) == (divide is Dendrogram.dissolved)
    for coarse, fine in pairwise(steps):
        assert all(any(piece <= whole for whole in coarse) for piece in fine)


def test_dividing_undoes_the_weakest_merges(seed):
    matrix = random_matrix(np.random.default_rng(seed), 1)
    dendrogram, groups = dendrogram_of(matrix), np.zeros(COUNT, int)
    steps = [{frozenset([item]) for item in range(COUNT)}]
    for node in COUNT + np.argsort(-dendrogram.linkage[COUNT:]):
        merged = frozenset(members_of(dendrogram.tree)[node])
        steps.append({merged, *(each for each in steps[-1] if not each <= merged)})
    for undone in (1, 7, 30):
        assert parts_of(dendrogram.dissolved(groups, undone / (COUNT - 1))) == steps[-1 - undone]
    assert parts_of(dendrogram.narrowed(groups, 1)) == steps[-1 - round(0.7 * COUNT**0.5)]
