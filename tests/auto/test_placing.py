"""Ranking, moving between stories, known articles and copies, against plain loops."""

from types import SimpleNamespace

import numpy as np
import pytest

from commonality_spark.clustering.auto import copies, membership
from commonality_spark.core import ragged
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles, fingerprints_of
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY, UNDECIDED
from commonality_spark.core.placer import rank
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.similarity import Scores
from commonality_spark.text.wording import SHORT_TEXT, wording_of
from tests.auto.generated import COUNT, random_days

CLUSTERS, MARGIN = 8, 3
seeded = pytest.mark.parametrize("seed", range(4))


def scores_of(matrix):
    article, cluster = np.nonzero(matrix)
    starts = ragged.starts_of(np.count_nonzero(matrix, axis=1))
    return Scores(starts, cluster.astype(np.int32), matrix[article, cluster])


def random_calendar(generator):
    """With its articles' clusters and days. Cluster 0 is undated."""
    days, clusters = random_days(generator), generator.integers(1, CLUSTERS, COUNT)
    clusters[:2], clusters[10::7] = 0, NO_CLUSTER
    return Calendar.of(clusters, days, CLUSTERS, MARGIN), clusters, days


@seeded
def test_a_cluster_admits_the_days_around_its_own(seed):
    calendar, clusters, days = random_calendar(np.random.default_rng(seed))
    asked = np.array([*days, *range(-50, 50)], np.int32)
    backwards = calendar.take(np.arange(CLUSTERS)[::-1])
    for cluster in range(CLUSTERS):
        own = [day for day in days[clusters == cluster].tolist() if day != NO_DAY]
        expected = [
            not own or day == NO_DAY or min(own) - MARGIN <= day <= max(own) + MARGIN
            for day in asked.tolist()
        ]
        number = np.full(len(asked), cluster)
        assert calendar.admits(number, asked).tolist() == expected
        assert backwards.admits(CLUSTERS - 1 - number, asked).tolist() == expected


@seeded
def test_a_ranking_is_the_given_cluster_and_then_the_admitted_shortlist(seed):
    generator = np.random.default_rng(seed)
    calendar, _, days = random_calendar(generator)
    matrix = generator.integers(-2, 5, (COUNT, CLUSTERS)).clip(0) / 4  # with ties
    matrix[::13] = 0
    given = generator.integers(UNDECIDED, CLUSTERS, COUNT).astype(np.int32)
    ranked = rank(scores_of(matrix), 3, calendar, days, given)
    for article, row in enumerate(matrix):
        every, day = np.arange(CLUSTERS, dtype=np.int32), days[[article] * CLUSTERS]
        admitted = np.flatnonzero(row * calendar.admits(every, day))
        shortlist = sorted(admitted, key=(-row).__getitem__)[:3]
        merit = row * calendar.affinity(every, day)
        expected = [given[article]] if given[article] >= 0 else []
        expected += sorted(sorted(set(shortlist) - set(expected)), key=(-merit).__getitem__)
        own = slice(*ranked.starts[article : article + 2])
        assert ranked.cluster[own].tolist() == expected
        assert ranked.similarity[own].tolist() == row[expected].tolist()


@seeded
def test_a_unit_moves_to_the_best_of_the_long_stories_that_are_larger_or_better(seed):
    generator = np.random.default_rng(seed)
    matrix = generator.uniform(-0.5, 1, (COUNT, CLUSTERS)).clip(0)
    sizes, typical = 100 * np.array([2, 2, 3, 5, 6, 9, 18, 40]), generator.uniform(0.5, 1, CLUSTERS)
    unit, story = generator.integers(0, 25, COUNT), generator.integers(NO_CLUSTER, CLUSTERS, 30)
    expected = story.copy()
    for each in set(unit):
        fit = np.minimum(matrix[unit == each] / typical, 1).mean(axis=0)
        has_story = story[each] != NO_CLUSTER
        larger = sizes >= membership.LARGER * (sizes[story[each]] if has_story else 1)
        better = fit > max(membership.OVERLAP, membership.BETTER * fit[story[each]])
        fit *= (larger & (fit > membership.MOVE)) | (better & has_story)
        fit *= sizes >= membership.LONG_STORY
        if fit.any():
            expected[each] = fit.argmax()
    level = SimpleNamespace(ranked=scores_of(matrix), sizes=sizes, typical=typical)
    assert (expected != story).any()
    assert membership._moved(unit, story, level).tolist() == expected.tolist()


@seeded
def test_known_articles_are_a_dictionary(seed):
    generator = np.random.default_rng(seed)
    asked = np.sort(generator.integers(0, 1 << 64, 30, np.uint64))
    prints = generator.choice(asked[1:-1], COUNT)
    cluster, story = generator.integers(NO_CLUSTER, CLUSTERS, (2, COUNT))
    first = {prints[row]: (cluster[row], story[row]) for row in reversed(range(COUNT))}
    found = zip(*KnownArticles.of(prints, cluster, story).find(asked), strict=True)
    assert list(found) == [first.get(each, (UNDECIDED, UNDECIDED)) for each in asked]


def test_a_fingerprint_is_of_the_sentences_and_the_day():
    sentences = Sentences.from_lists([[[0], [1]]] * 5 + [[]])
    hashes = np.array([(1 << 64) - 1, 1 << 63] * 4 + [7 << 40, 1 << 63], np.uint64)
    prints = fingerprints_of(sentences, hashes, np.array([5, 5, 6, NO_DAY, 5, 5], np.int32))
    assert prints[0] == prints[1]
    assert len(set(prints)) == 5


@seeded
def test_a_copy_resembles_an_earlier_original_and_says_the_same(seed):
    """Each family is a first row and five versions of it, changed in one way or several."""
    generator, families, size = np.random.default_rng(seed), 30, copies.SIGNATURE
    count = 6 * families
    first = np.arange(count) % families
    signatures = generator.integers(0, 1 << 16, (count, size), np.uint16)
    agreeing = generator.choice([20, 35, 36, 57, 58, size], count)
    key_terms = np.arange(count * copies.KEY_TERMS, dtype=np.int32).reshape(count, -1)
    subject = generator.integers(1, copies.SUBJECT_TERMS + 1, count)
    wording = generator.choice(np.array([0, 0b011, 0b111], np.uint64), count)
    days = generator.choice(np.array([NO_DAY, 0, 1, 2, 2_932_896], np.int32), count)
    expected = list(range(count))
    for row in range(families, count):
        original = first[row]
        signatures[row, : agreeing[row]] = signatures[original, : agreeing[row]]
        key_terms[row, : subject[row]] = key_terms[original, -subject[row] :]
        both = int(days[row]), int(days[original])
        late = NO_DAY not in both and max(both) - min(both) > copies.LATE_DAYS
        if (
            agreeing[row] / size >= (copies.LATE_RESEMBLANCE if late else copies.RESEMBLANCE)
            and subject[row] >= copies.SUBJECT_TERMS / 2
            and (wording[original], wording[row]) != (0b011, 0b111)
        ):
            expected[row] = original
    sketches = copies._Sketches(signatures, key_terms, wording, np.ones(count, np.int64))
    found = copies._claim(sketches, days)
    assert np.array_equal(found[found], found)
    assert (found == first).tolist() == (expected == first).tolist()


def test_wording_counts_stop_words_and_order_but_not_marks_or_a_title():
    wording = wording_of(["Shares are up."], titled=False)
    assert wording_of(["A title", "SHARES, are up!"], titled=True) == wording
    assert wording & ~wording_of(["Shares are up.", "Bonds too."], titled=False) == 0
    for other in ("Shares are down.", "Up are shares."):
        assert wording_of([other], titled=False) & ~wording
    assert wording_of(["a" * (SHORT_TEXT + 1)], titled=False) == 0
