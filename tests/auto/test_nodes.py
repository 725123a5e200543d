"""The statistics of nodes, against sums over their members; and the network that reads them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from commonality_spark.clustering.auto import node_terms, nodes
from commonality_spark.clustering.auto.fitted import Network
from commonality_spark.clustering.auto.item_vectors import KEY, LEAD_SHARE, UNIT, importance
from commonality_spark.clustering.auto.key_index import build_key_index
from commonality_spark.clustering.auto.local_cosines import PADDING, local_cosines
from commonality_spark.clustering.auto.node_terms import BACKGROUND, TOP_TERMS, UNSEEN
from commonality_spark.clustering.auto.tree import build_tree
from commonality_spark.core.placement import NO_DAY
from commonality_spark.engine.inline import InlineEngine
from tests.auto.generated import COUNT, graph_of, members_of, random_items, random_matrix

pytestmark = pytest.mark.parametrize("seed", range(3))
MARGINS = 1, 10


def children_of(tree, node, members):
    return [members[side[node]] if node >= tree.leaves else [] for side in (tree.left, tree.right)]


def assert_statistics(found, node, expected):
    assert {name: found[name][node] for name in expected} == pytest.approx(
        expected, rel=1e-3, abs=1e-5
    )


def kappas(size, inside, everywhere, in_view):
    """The three best, of arrays by term."""
    others = np.maximum(in_view - size, 1e-9)
    scale = np.minimum(BACKGROUND / others, 1)
    everywhere = inside + np.maximum(everywhere - inside, 0) * scale
    chance = size * np.minimum(everywhere / (size + others * scale + UNSEEN), 1)
    kappa = 2 * (inside - chance) / np.maximum(size + everywhere - 2 * chance + 1, 1)
    return np.sort([0, 0, 0, *kappa])[-3:]


def near(days, own, margin):
    dated = days[own][days[own] != NO_DAY]
    if len(dated) == 0:
        return np.ones(len(days), bool)
    return (dated.min() - margin <= days) & (days <= dated.max() + margin)


# A share above 1 stands in for an archive that is larger than the background.
@pytest.mark.parametrize(("blocks", "language_share"), [(1, 1), (5, BACKGROUND / 4)])
def test_term_statistics_are_those_of_the_summed_vectors(seed, blocks, language_share):
    generator, engine = np.random.default_rng(seed), InlineEngine()
    items, dense = random_items(generator, blocks)
    facts = items.terms.value
    facts.language_share[:] *= language_share
    tree = build_tree(graph_of(random_matrix(generator, 0.05)), items.weight)
    index = engine.share(build_key_index(items))
    vectors, partition = node_terms.gather_trees(engine, items, tree)
    nearby = node_terms.places_nearby(items.day, *nodes._spans(tree, items), MARGINS)
    forest = node_terms.Forest(tree.left, tree.right, tree.size, partition, items.weight, nearby)
    found = node_terms.term_statistics(engine, replace(items, vectors=vectors), index, forest)

    members, is_key = members_of(tree), dense[:, :, KEY]
    weighted = dense[:, :, [0, 1, 0]] * items.weight[:, None, None] / UNIT
    weighted[:, :, 2] *= np.sqrt(facts.name_share)
    described = 0
    for node, own in enumerate(members):
        total = weighted[own].sum(axis=0)
        for column, name in enumerate(("whole", "lead", "name")):
            assert_statistics(found, node, {f"{name}_square": total[:, column] @ total[:, column]})

        weight = total @ [1 - LEAD_SHARE, LEAD_SHARE, 0]
        *top, next_best = np.argsort(-weight)[: TOP_TERMS + 1]
        if 0 < weight[next_best] > weight[top[-1]] - 1e-5:
            continue  # either of two tied terms may be the last
        top = [term for term in top if weight[term]]
        inside, share = is_key[own].sum(axis=0)[top], weight[top] / (weight[top].sum() + 1e-12)
        views = [*(near(items.day, own, margin) for margin in MARGINS), np.ones(COUNT, bool)]
        close, wide, archive = (
            kappas(len(own), inside, (view @ is_key)[top], view.sum() * facts.language_share[top])
            for view in views
        )
        expected = {
            "kappa_near": close.mean(),
            "kappa_wide": wide.mean(),
            "kappa_archive": archive.mean(),
            "best_kappa": wide.max(),
            "coverage": share @ inside / len(own),
            "best_coverage": inside.max(initial=0) / len(own),
            "rarity": share @ facts.rarity[top],
            "name_share": share @ facts.name_share[top],
        }
        assert_statistics(found, node, expected)
        described += 1
    assert described > COUNT


def test_link_statistics_are_sums_over_pairs_of_members(seed):
    generator = np.random.default_rng(seed)
    items, _ = random_items(generator)
    chance, similarity = random_matrix(generator, 0.15), random_matrix(generator, 1)
    graph, weight = graph_of(chance), items.weight
    tree = build_tree(graph.where(graph.weight > 0.6), weight)  # so some links leave their trees
    found = nodes._link_statistics(tree, items, graph, similarity[graph.source, graph.target])
    members, pairs = members_of(tree), np.outer(weight, weight) * (chance > 0)
    links = pairs * chance

    def leaving(own):
        return np.delete(links[own], own, axis=1).sum()

    for node, own in enumerate(members):
        within, squares = np.ix_(own, own), weight[own] @ weight[own]
        expected = {
            "kept_links": (links[within].sum() + squares) / (links[own].sum() + squares),
            "leaving_links": np.log(leaving(own) / weight[own].sum() + 0.02),
            **{"inner_chance": 1, "linkage": 0},
        }
        if node >= tree.leaves:
            left, right = children_of(tree, node, members)
            between, sides = np.ix_(left, right), (weight[left].sum(), weight[right].sum())
            join = links[between].sum()
            expected |= {
                "inner_chance": links[within].sum() / pairs[within].sum(),
                "inner_similarity": (links * similarity)[within].sum() / links[within].sum(),
                "linkage": join / np.prod(sides),
            }
        assert_statistics(found, node, expected)


@pytest.mark.parametrize("bridge", [0.1, 0.9])
def test_conductance_finds_the_cleanest_split_below_a_late_straggler(seed, bridge):
    generator = np.random.default_rng(seed)
    items, _ = random_items(generator)
    half = np.arange(COUNT) < COUNT // 2
    chance = random_matrix(generator, 1) * 0.1 + 0.9
    chance *= (half[:, None] == half) & ~np.eye(COUNT, dtype=bool)
    chance[0, -1] = chance[-1, 0] = bridge
    chance[1], chance[:, 1] = 0, 0
    chance[1, 2] = chance[2, 1] = 1e-6  # it joins after the halves have
    graph, weight = graph_of(chance), items.weight
    tree = build_tree(graph, weight)
    found = nodes._link_statistics(tree, items, graph, graph.weight)
    volume = (chance * np.outer(weight, weight)).sum(axis=1) + weight**2
    cut = bridge * weight[0] * weight[-1] + nodes.SPLIT_PRIOR * volume.sum()
    assert 1 in (tree.left[-1], tree.right[-1])
    expected = cut / min(volume[half].sum(), volume[~half].sum())
    assert np.exp(found["log_conductance"][-1]) == pytest.approx(expected, rel=0.1)


def test_local_cosines_weigh_a_key_by_its_holders_in_the_nearby_days(seed):
    items, dense = random_items(np.random.default_rng(seed), 3)
    keys = np.ceil(importance(dense.reshape(-1, 4).astype(np.uint8))).reshape(COUNT, -1)
    keys *= dense[:, :, KEY]
    nearby = np.abs(items.day[:, None].astype(int) - items.day) <= 3
    holders = nearby @ dense[:, :, KEY].astype(int) + 1
    idf = np.log((nearby.sum(axis=1, keepdims=True) + PADDING) / holders)
    source, target = np.triu_indices(COUNT, 1)
    found = local_cosines(build_key_index(items), source, target, days=3)
    for cosines, rows in zip(found.values(), (keys, keys * idf, keys / holders**0.5), strict=True):
        rows = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
        assert cosines**2 == pytest.approx((rows @ rows.T)[source, target], abs=1e-4)


def test_a_network_reads_its_inputs_by_name(seed):
    generator = np.random.default_rng(seed)
    a, b, unused = generator.normal(size=(3, 20))
    of_a, of_b, biases, output = generator.normal(size=(4, 5))
    statistics = {"unused": unused, "a": a, "b": b}
    units = np.outer(a, of_a) + np.outer(b, of_b) + biases
    layered = Network.from_document(
        {
            "weights": {"b": list(of_b), "a": list(of_a)},
            "biases": list(biases),
            "output_weights": list(output),
            "output_bias": 0.5,
        }
    )
    assert layered(statistics) == pytest.approx(expit(units.clip(0) @ output + 0.5), rel=1e-4)
    assert (layered({"a": a * 1e6, "b": b * 1e6}) > 0).all()  # as the best cut needs
