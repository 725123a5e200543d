"""The default learner: RIPPER's rules by precision, then ever weaker words, parents among them."""

import numpy as np

from commonality_spark.rules.decision_list import Decision, uncovered
from commonality_spark.rules.examples import Examples, article_set, class_counts
from commonality_spark.rules.parents import parent_rules
from commonality_spark.rules.ripper import Ripper
from commonality_spark.settings.rules import RuleSettings

# Expected precisions. Below the first group, a sure parent says more than a doubtful leaf.
_ABOVE_PARENTS, _BELOW_PARENTS = (0.9, 0.8, 0.7, 0.6), (0.5, 0.4)
_LEAST_ARTICLES = 3
_PRIOR_ARTICLES = 10


def learn_auto(examples: Examples, labels: np.ndarray, settings: RuleSettings) -> list[Decision]:
    rules = _learn_each(examples, labels, settings)
    rules += _single_words(examples, labels, uncovered(examples, rules), _ABOVE_PARENTS)
    left = uncovered(examples, rules)
    rules += parent_rules(examples, labels, left, settings)
    rules += _single_words(examples, labels, left, _BELOW_PARENTS)
    shares = np.bincount(labels) / len(labels)
    rest = np.bincount(labels[examples.mask(uncovered(examples, rules))], minlength=len(shares))
    return [*rules, Decision((), int(np.argmax(rest + _PRIOR_ARTICLES * shares)))]


def _learn_each(examples: Examples, labels: np.ndarray, settings: RuleSettings) -> list[Decision]:
    """Each class against all other articles, most precise rule first."""
    precisions: dict[Decision, float] = {}
    for label in np.unique(labels).tolist():
        members = article_set(labels == label)
        share = members.bit_count() / len(labels)
        for rule in Ripper(examples, examples.everything, members, share, settings).learn():
            matched = examples.matching(rule, examples.everything)
            right = (matched & members).bit_count()
            precisions[Decision(rule, label)] = right / (matched.bit_count() + 2)
    return sorted(precisions, key=lambda rule: -precisions[rule])


def _single_words(
    examples: Examples, labels: np.ndarray, left: int, floors: tuple[float, ...]
) -> list[Decision]:
    """One-word rules for the articles `left`, which RIPPER would all give to the default.

    So few are left that a word's precision among them is drawn towards that among all articles.
    """
    classes = labels.max() + 1
    overall = class_counts(examples.rows, labels, classes).tocoo()
    enough = overall.data >= _LEAST_ARTICLES
    label, word = overall.row[enough], overall.col[enough]
    if not len(word):
        return []
    prior = _PRIOR_ARTICLES * overall.data[enough] / (examples.frequencies[word] + 3)
    members = [article_set(labels == each) for each in range(classes)]
    rules = []
    for floor in floors:
        counts = class_counts(examples.rows, np.where(examples.mask(left), labels, -1), classes)
        expected = (counts[label, word] + prior) / (counts.sum(axis=0)[word] + _PRIOR_ARTICLES)
        order = np.lexsort((label, word, -expected))
        for i in order[expected[order] >= floor]:
            rule = Decision((int(word[i]),), int(label[i]))
            matched = examples.matching(rule.conditions, left)
            right = (matched & members[rule.label]).bit_count()
            precision = (right + prior[i]) / (matched.bit_count() + _PRIOR_ARTICLES)
            if right >= _LEAST_ARTICLES and precision >= floor:
                rules.append(rule)
                left &= ~matched
    return rules
