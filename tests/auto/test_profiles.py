"""The profiles of both levels against dense matrices, and the selections that they rest on."""

import numpy as np
import pytest

from commonality_spark.clustering.auto import candidates, profiles, story_partitions
from commonality_spark.clustering.auto.story_partitions import Layout, by_story
from commonality_spark.core import ragged, selection
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.inline import InlineEngine
from tests.auto.generated import COUNT, random_articles, random_days

TERMS = 30
LEVELS = [np.arange(COUNT, dtype=np.int32) % count - 1 for count in (6, 3)]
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


def built(articles, levels, blocks, partitions):
    """Each level's profiles, from the articles dealt out at random."""
    generator, engine = np.random.default_rng(blocks), InlineEngine()
    sets = Sentences.from_lists(articles).as_sets()
    rows = np.array_split(generator.permutation(COUNT).astype(np.int32), blocks)
    layout = Layout.of(levels, random_days(generator), partitions)
    shared = engine.share(layout)
    stories = by_story(
        engine.distribute((each, sets.take(each)) for each in rows), shared, partitions
    )
    both = profiles.build_profiles(stories, layout, shared, sets.article_frequencies(TERMS))
    return [both.of_clusters(layout.level == level) for level in range(len(levels))]


def matrices_of(articles):
    matrices = np.zeros((COUNT, TERMS, TERMS), int)
    for matrix, sentences in zip(matrices, articles, strict=True):
        for sentence in sentences:
            matrix[np.ix_(*[sorted(set(sentence))] * 2)] += 1
    return matrices


@pytest.mark.parametrize(("blocks", "partitions"), [(1, 1), (COUNT + 1, 7)])
def test_profiles_are_the_heaviest_concentrated_entries_of_q(seed, blocks, partitions, monkeypatch):
    monkeypatch.setattr(profiles, "ENTRIES_AN_ARTICLE", 2)
    monkeypatch.setattr(profiles, "MOST_ENTRIES", 20)
    articles = random_articles(np.random.default_rng(seed), TERMS, longest=6)
    matrices = matrices_of(articles)
    everywhere, copies = (matrices > 0).sum(0), np.where(np.eye(TERMS), 1, candidates.PAIR_WEIGHT)
    for groups, found in zip(LEVELS, built(articles, LEVELS, blocks, partitions), strict=True):
        assert found.count == groups.max() + 1
        order = np.lexsort((found.cluster, found.second, found.first))
        assert np.array_equal(order, np.arange(len(order)))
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


def test_sampling_and_few_candidates_keep_u0_exact_whatever_the_partitions(seed, monkeypatch):
    for module in (story_partitions, candidates):
        monkeypatch.setattr(module, "MOST_MEMBERS", 9)  # the events fit, and the stories do not
    monkeypatch.setattr(profiles, "CANDIDATES_AN_ARTICLE", 2)
    articles = random_articles(np.random.default_rng(seed), TERMS, longest=8)
    holders = matrices_of(articles) > 0
    whole, spread = built(articles, LEVELS, 1, 1), built(articles, LEVELS, 5, 7)
    for one, other in zip(whole, spread, strict=True):
        assert set(one.cluster) == set(range(one.count))
        np.testing.assert_equal(one.columns(), other.columns())
        assert np.array_equal(one.everywhere, holders.sum(0)[one.first, one.second])
    stories = whole[1]
    inside = np.stack([holders[LEVELS[1] == story].sum(0) for story in range(stories.count)])
    exact = inside[stories.cluster, stories.first, stories.second]
    assert stories.members.sum() == pytest.approx(exact.sum(), rel=0.25)
