"""The learners, against a worked example and plain twins."""

from math import log2
from random import Random

import numpy as np
import pytest
from scipy import sparse

from commonality_spark.rules.auto import learn_auto
from commonality_spark.rules.decision_list import Decision
from commonality_spark.rules.description import rule_bits
from commonality_spark.rules.examples import Examples, article_set
from commonality_spark.rules.published import learn_flat, learn_published, learn_repeated
from commonality_spark.rules.ripper import Ripper
from commonality_spark.settings.rules import RuleSettings

BALL, GOALKEEPER, HOMERUN, RECIPE, TODAY = range(5)
BASEBALL, COOKING, SOCCER = range(3)
LEAVES = [Decision((HOMERUN,), BASEBALL), Decision((GOALKEEPER,), SOCCER)]


def examples_of(dense):
    return Examples.of(sparse.csr_array(np.array(dense, np.int32)))


def sports(only_ball=(15, 13)):
    groups = [
        *[(BASEBALL, {HOMERUN}, 15), (BASEBALL, {HOMERUN, BALL}, 15)],
        *[(SOCCER, {GOALKEEPER}, 20), (SOCCER, {GOALKEEPER, BALL}, 20)],
        *[(BASEBALL, {BALL}, only_ball[0]), (SOCCER, {BALL}, only_ball[1])],
        (COOKING, {RECIPE}, 90),
    ]
    articles = [(label, words | {TODAY}) for label, words, count in groups for _ in range(count)]
    dense = [[word in words for word in range(5)] for _, words in articles]
    return examples_of(dense), np.array([label for label, _ in articles])


def test_the_worked_examples_description_lengths():
    examples, labels = sports()
    ripper = Ripper(
        examples, examples.everything, article_set(labels == BASEBALL), 45 / 188, RuleSettings()
    )
    assert rule_bits(1, 5) == pytest.approx(1.805, abs=5e-4)
    assert ripper.bits([]) == pytest.approx(159.610, abs=5e-4)
    assert ripper.bits([(HOMERUN,)]) == pytest.approx(1.805 + 79.899, abs=1e-3)


def test_the_worked_example_gives_its_rules_for_every_seed():
    parent = Decision((BALL,), BASEBALL, (BASEBALL, SOCCER))
    for seed in range(100):
        found = learn_published(*sports(), RuleSettings(seed=seed))
        assert found == [*LEAVES, parent, Decision((), COOKING)]


@pytest.mark.parametrize(("threshold", "only_ball"), [(13, (15, 13)), (15, (15, 13)), (12, (0, 0))])
def test_the_worked_example_has_no_parent_without_enough_shared_articles(threshold, only_ball):
    found = learn_published(*sports(only_ball), RuleSettings(threshold=threshold))
    assert found == [*LEAVES, Decision((), COOKING)]


def test_repeated_learning_finds_the_group_and_then_the_class():
    found = learn_repeated(*sports(), np.array([1, 0, 1]), RuleSettings())
    assert found == [
        Decision((RECIPE,), COOKING),
        Decision((), SOCCER, (BASEBALL, SOCCER)),
        Decision((HOMERUN,), BASEBALL),
    ]


@pytest.mark.parametrize("negation", [False, True])
def test_the_best_condition_is_that_of_a_plain_search(negation):
    for seed in range(60):
        random = np.random.default_rng(seed)
        dense = random.random((random.integers(1, 200), 12)) < random.random(12)
        side = random.integers(0, 3, len(dense))

        def bits(rows, side=side):
            p, n = np.sum(rows & (side == 0)), np.sum(rows & (side == 1))
            return p, log2((p + 1) / (p + n + 1))

        best, expected = 0, None
        for word in range(12):
            for condition, rows in [(word, dense[:, word]), (~word, ~dense[:, word])][
                : 1 + negation
            ]:
                p, after = bits(rows)
                if p >= 2 and (gain := p * (after - bits(True)[1])) > best:
                    best, expected = gain, condition
        sides = article_set(side == 0), article_set(side == 1)
        assert examples_of(dense).best_condition(*sides, negation) == expected


def test_a_third_is_an_even_draw_of_the_right_size():
    examples, random = examples_of(np.ones((130, 1))), Random(0)
    chosen = np.arange(130) % 4 != 0
    draws = [examples.third(article_set(chosen), random.getrandbits(64)) for _ in range(1500)]
    masks = np.array([examples.mask(draw) for draw in draws])
    assert set(masks.sum(axis=1)) == {97 // 3}
    assert masks.mean(axis=0) == pytest.approx(chosen * 32 / 97, abs=0.05)


def planted(seed, noise=0.0):
    """Class 0 is (a & b) or (c & d & not e)."""
    random = np.random.default_rng(seed)
    dense = random.random((1500, 30)) < 0.35
    a, b, c, d, e = dense.T[:5]
    positive = (a & b | c & d & ~e) ^ (random.random(1500) < noise)
    return examples_of(dense), np.where(positive, 0, 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_concept_is_recovered_through_noise(seed):
    *rules, default = learn_flat(*planted(seed, 0.02), RuleSettings(negation=True))
    assert {frozenset(rule.conditions) for rule in rules} == {
        frozenset({0, 1}),
        frozenset({2, 3, ~4}),
    }
    assert default == Decision((), 1)


@pytest.mark.parametrize("learn", [learn_flat, learn_auto])
@pytest.mark.parametrize("limit", [1, 2])
def test_the_length_limit_holds_after_optimisation(learn, limit):
    for seed in range(5):
        found = learn(*planted(seed, 0.1), RuleSettings(max_conditions=limit, passes=3))
        assert max(len(rule.conditions) for rule in found) <= limit
        assert all(word >= 0 for rule in found for word in rule.conditions)


def test_a_parent_of_three_gets_a_rule_of_two_words_and_none_of_a_general_word():
    """Classes 0 to 2 share words 6 and 7, which the others use only singly. All use word 8."""
    labels = np.repeat(np.arange(6), 60)
    dense = np.zeros((360, 9), bool)
    vague = np.arange(360) % 3 == 0
    dense[np.flatnonzero(~vague), labels[~vague]] = True
    dense[vague & (labels < 3), 6:8] = True
    dense[(labels >= 3) & (np.arange(360) % 6 == 0), 6] = True
    dense[(labels >= 3) & (np.arange(360) % 6 == 3), 7] = True
    dense[:, 8] = True
    found = learn_auto(examples_of(dense), labels, RuleSettings())
    parents = [(set(rule.conditions), rule.parent) for rule in found if rule.parent]
    assert parents == [({6, 7}, (0, 1, 2))]
