"""The default rules against the best published rule learner on each corpus."""

import pytest

from benchmarks import searches
from benchmarks.fitting.labels import REAL_ARCHIVE, own_fortnights
from benchmarks.rules import measure, measure_from_run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "accuracy", "conditions"),
    [("bbc", 0.871, 141), ("reuters21578", 0.904, 215), ("fnc1_stories", 0.723, 88)],
)
def test_accuracy_with_at_most_twice_the_conditions(corpus, name, accuracy, conditions):
    corpus(name)
    figures, _ = measure(name)
    assert figures["accuracy"] >= accuracy
    assert figures["conditions"] <= 2 * conditions


def test_parents_of_newsgroups(corpus):
    corpus("newsgroups20")
    figures, _ = measure("newsgroups20", seeds=[0])
    assert figures["accuracy"] >= 0.62
    assert figures["holding the class"] >= 0.8
    assert figures["within a given parent"] >= 4


def test_rules_from_a_run_find_its_clusters_among_unseen_articles(corpus):
    corpus("fnc1_stories")
    assert measure_from_run()["F1"] >= 0.85


@pytest.mark.skipif(not REAL_ARCHIVE.exists(), reason=f"needs {REAL_ARCHIVE}")
def test_searches_find_their_stories_in_the_next_week():
    outcomes = searches.measure(own_fortnights())["labels"]
    assert searches.f1([outcome.second_week for outcome in outcomes]) >= 0.75
