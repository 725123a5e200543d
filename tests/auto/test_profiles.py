"""The profiles of both levels against dense matrices, and the selections that they rest on."""

import numpy as np
import pytest

from benchmarks.inline import InlineEngine
from commonality_spark.clustering.auto import profiles
from commonality_spark.clustering.auto.term_partitions import by_term
from commonality_spark.core import ragged, selection
from commonality_spark.core.sentences import Sentences
from tests.auto.generated import COUNT, random_articles

TERMS = 30
pytestmark = pytest.mark.parametrize("seed", range(5))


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


@pytest.mark.parametrize(("cores", "blocks"), [(1, 1), (3, COUNT + 1)])
def test_profiles_are_the_heaviest_concentrated_entries_of_q(seed, cores, blocks, monkeypatch):
    monkeypatch.setattr(profiles, "ENTRIES_AN_ARTICLE", 2)
    monkeypatch.setattr(profiles, "MOST_ENTRIES", 20)
    generator, engine = np.random.default_rng(seed), InlineEngine(cores)
    articles = random_articles(generator, TERMS, longest=6)
    matrices = np.zeros((COUNT, TERMS, TERMS), int)
    for matrix, sentences in zip(matrices, articles, strict=True):
        for sentence in sentences:
            matrix[np.ix_(*[sorted(set(sentence))] * 2)] += 1
    sets = Sentences.from_lists(articles).as_sets()
    rows = np.array_split(generator.permutation(COUNT).astype(np.int32), blocks)
    partitions = by_term(engine, engine.distribute((each, sets.take(each)) for each in rows), TERMS)
    levels = [np.arange(COUNT, dtype=np.int32) % count - 1 for count in (6, 3)]
    built = profiles.build_profiles(engine, partitions, levels, TERMS)

    everywhere, copies = (matrices > 0).sum(0), np.where(np.eye(TERMS), 1, profiles.PAIR_WEIGHT)
    for groups, found in zip(levels, built, strict=True):
        assert found.count == groups.max() + 1
        np.testing.assert_equal(found.columns(), found.sorted().columns())
        for group in range(found.count):
            members, own = matrices[groups == group], found.take(found.cluster == group)
            inside, cells = (members > 0).sum(0), (own.first, own.second)
            concentration = (inside > 1) * inside / np.maximum(everywhere - 1, 1)
            weights = np.triu(np.log1p(members).sum(0) * copies * concentration**2)
            heaviest = np.sort(weights[weights > 0])[-min(2 * len(members), 20) :]
            assert own.weight == pytest.approx(weights[cells], rel=1e-5)
            assert np.sort(own.weight) == pytest.approx(heaviest, rel=1e-5)
            assert np.array_equal(own.members, inside[cells])
            assert np.array_equal(own.everywhere, everywhere[cells])
