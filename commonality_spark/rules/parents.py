"""Parents of two classes or more, with rules of one word or several that are specific to them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from commonality_spark.rules.decision_list import Decision, commonest
from commonality_spark.rules.examples import Conditions, Examples, article_set, class_counts
from commonality_spark.settings.rules import RuleSettings

_MOST_CLASSES = 6  # a longer list is no answer
_SEED_WORDS = 50
_LEAST_ARTICLES = 3
_LEAST_BRANCH_SHARE = 0.1  # with less, the rule belongs to the other branch alone
_PRIOR_ARTICLES = 10


@dataclass(frozen=True)
class _Group:
    """A node of the tree of classes."""

    classes: tuple[int, ...]
    articles: int
    counts: np.ndarray  # by word


def parent_rules(
    examples: Examples, labels: np.ndarray, left: int, settings: RuleSettings
) -> list[Decision]:
    """Rules for the articles `left` by the leaves; those of the narrowest parents come first."""
    classes = labels.max() + 1
    most = min(_MOST_CLASSES, (classes + 1) // 2)
    found = []
    for one, other, group in _merges(examples, labels):
        if len(group.classes) <= most:
            rules = _candidates(examples, one, other, settings)
            found += [(group.classes, group.articles, rule) for rule in rules]

    decisions = []
    for parent, members, rule in sorted(found, key=lambda entry: len(entry[0])):
        everywhere = examples.matching(rule, examples.everything)
        matched = everywhere & left
        right = (matched & members).bit_count()
        prior = _PRIOR_ARTICLES * _precision(everywhere, members)
        precision = (right + prior) / (matched.bit_count() + _PRIOR_ARTICLES)
        share = members.bit_count() / len(labels)
        if right >= _LEAST_ARTICLES and specificity(precision, share) > settings.specificity:
            decisions.append(
                Decision(rule, commonest(labels[examples.mask(matched)], parent), parent)
            )
            left &= ~matched
    return decisions


def specificity(precision: float, share: float) -> float:
    """0 for a word as common outside the parent as in it, such as "said"; 1 for one only in it.

    `share` is the parent's share of all articles, which is the precision of a word used by all.
    """
    return (precision - share) / (1 - share)


def _precision(matched: int, members: int) -> float:
    return (matched & members).bit_count() / (matched.bit_count() + 1)


def _merges(examples: Examples, labels: np.ndarray) -> Iterator[tuple[_Group, _Group, _Group]]:
    """Group-average clustering of the classes by the words they use more than others do."""
    counts = class_counts(examples.rows, labels, labels.max() + 1)
    cells = counts.tocoo()
    rate = cells.data / np.bincount(labels)[cells.row]
    lift = rate / (examples.frequencies[cells.col] / len(labels))
    weight = np.sqrt(rate * np.log(np.maximum(lift, 1)))
    norms = np.sqrt(np.bincount(cells.row, weight**2, counts.shape[0]))
    unit = weight / np.maximum(norms, 1e-12)[cells.row]
    profiles = sparse.csr_array((unit, (cells.row, cells.col)), counts.shape)
    distances = np.maximum(1 - (profiles @ profiles.T).toarray(), 0)

    merged: dict[int, _Group] = {}

    def taken(node: int) -> _Group:
        if node in merged:
            return merged.pop(node)
        return _Group((node,), article_set(labels == node), counts[[node]].toarray()[0])

    tree = linkage(squareform(distances, checks=False), "average")
    for node, pair in enumerate(tree[:, :2].astype(int).tolist(), counts.shape[0]):
        one, other = map(taken, pair)
        classes = tuple(sorted(one.classes + other.classes))
        merged[node] = _Group(classes, one.articles | other.articles, one.counts + other.counts)
        yield one, other, merged[node]


def _candidates(
    examples: Examples, one: _Group, other: _Group, settings: RuleSettings
) -> Iterator[Conditions]:
    """Words that both branches use, each with more words added until the rule is specific."""
    members = one.articles | other.articles
    share = members.bit_count() / examples.rows.shape[0]
    alone = specificity((one.counts + other.counts) / (examples.frequencies + 1), share)
    promise = np.minimum(one.counts, other.counts) * np.maximum(alone, 0) ** 3
    seeds = np.argsort(-promise, kind="stable")[:_SEED_WORDS]
    for word in seeds[promise[seeds] > 0].tolist():
        rule: Conditions = (word,)
        while True:
            matched = examples.matching(rule, examples.everything)
            fewer = min((matched & branch.articles).bit_count() for branch in (one, other))
            if fewer < max(_LEAST_ARTICLES, _LEAST_BRANCH_SHARE * matched.bit_count()):
                break
            if specificity(_precision(matched, members), share) > settings.specificity:
                yield rule
                break
            extra = examples.best_condition(matched & members, matched & ~members, False)
            if extra is None or len(rule) == settings.max_conditions:
                break
            rule = (*rule, extra)
