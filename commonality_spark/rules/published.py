"""The learners of the literature: flat RIPPER, Sasaki and Kita's extension and their baseline."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.rules.decision_list import Decision, commonest, uncovered
from commonality_spark.rules.examples import Examples, article_set, class_counts
from commonality_spark.rules.ripper import Ripper
from commonality_spark.settings.rules import RuleSettings


@dataclass(frozen=True)
class _Flat:
    leaves: list[Decision]
    default: Decision
    discarded: list[tuple[int, int]]  # (class, word)


def learn_flat(examples: Examples, labels: np.ndarray, settings: RuleSettings) -> list[Decision]:
    flat = _flat(examples, labels, examples.everything, settings)
    return [*flat.leaves, flat.default]


def learn_published(
    examples: Examples, labels: np.ndarray, settings: RuleSettings
) -> list[Decision]:
    """A discarded word that two classes share becomes a rule of their parent."""
    flat = _flat(examples, labels, examples.everything, settings)
    left = np.where(examples.mask(uncovered(examples, flat.leaves)), labels, -1)
    by_word = class_counts(examples.rows, left, labels.max() + 1).T.tocsr()
    scores: dict[Decision, int] = {}
    for label, word in flat.discarded:
        counts = by_word[[word]].toarray()[0]
        partner = int(np.argmax(np.where(np.arange(len(counts)) == label, -1, counts)))
        pair = (min(label, partner), max(label, partner))
        shared = counts[list(pair)]
        if shared.min() > settings.threshold and 3 * shared.sum() >= 2 * counts.sum():
            scores[Decision((word,), pair[shared.argmax()], pair)] = shared.min()
    parents = sorted(scores, key=lambda rule: (-scores[rule], rule.conditions, rule.parent))
    return [*flat.leaves, *parents, flat.default]


def learn_repeated(
    examples: Examples, labels: np.ndarray, groups: np.ndarray, settings: RuleSettings
) -> list[Decision]:
    """Rules for the given groups, then within each from its own articles. `groups` is by class."""
    top = _flat(examples, groups[labels], examples.everything, settings)
    inner = {
        group: _flat(examples, labels, article_set(groups[labels] == group), settings)
        for group in np.unique(groups).tolist()
    }
    decisions = []
    for rule in [*top.leaves, top.default]:
        classes = tuple(np.flatnonzero(groups == rule.label).tolist())
        label = inner[rule.label].default.label
        decisions.append(Decision(rule.conditions, label, classes if len(classes) > 1 else ()))
    reached = {rule.label for rule in [*top.leaves, top.default]}
    return decisions + [leaf for group in sorted(reached) for leaf in inner[group].leaves]


def _flat(examples: Examples, labels: np.ndarray, articles: int, settings: RuleSettings) -> _Flat:
    """Each class against the commoner ones, on the articles that earlier rules leave."""
    given = labels[examples.mask(articles)]
    sizes = np.bincount(given)
    order = tuple(label for label in np.argsort(sizes, kind="stable").tolist() if sizes[label])
    leaves: list[Decision] = []
    discarded: list[tuple[int, int]] = []
    remaining = len(given)
    for label in order[:-1]:
        share = float(sizes[label] / remaining)
        ripper = Ripper(examples, articles, article_set(labels == label), share, settings)
        rules = ripper.learn()
        leaves += [Decision(rule, label) for rule in rules]
        discarded += [(label, word) for word in ripper.discarded]
        articles &= ~examples.covered(rules, articles)
        remaining -= sizes[label]
    default = Decision((), commonest(labels[examples.mask(articles)], order))
    return _Flat(leaves, default, discarded)
