"""Growing each search against the other articles of its time, on all of them and less each fold.

A story is not told from its own earlier and later chapters, which only stray words could do.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_DAY
from commonality_spark.indexing.language import scrambled
from commonality_spark.rules.examples import Conditions, Examples, article_set
from commonality_spark.rules.features import SAFE_IN_SAMPLE, UNLABELLED
from commonality_spark.rules.labels import Targets
from commonality_spark.rules.search_growing import Sample, grow_search
from commonality_spark.rules.search_words import HeadlineWords
from commonality_spark.settings.rules import RuleSettings

FOLDS = 4
_MARGIN_DAYS = 30


@dataclass(frozen=True)
class Plan:
    """Arrays are by article number, but for `sampled` and `at_random`."""

    labels: np.ndarray  # copies are UNLABELLED, or a held-out article would have been seen
    days: np.ndarray
    folds: np.ndarray  # -1 where UNLABELLED
    sampled: np.ndarray  # the numbers of the articles learnt from, in date order
    at_random: np.ndarray  # bool by sampled article; the rest are there as a small class's members
    random_share: float
    learnt_from: int  # articles, with the copies that they stand for


@dataclass(frozen=True)
class Search:
    label: int
    rules: list[Conditions]
    without_fold: list[list[Conditions]]  # by fold
    first_day: int
    last_day: int


def plan_of(targets: Targets, days: np.ndarray, settings: RuleSettings) -> Plan:
    labels = np.where(targets.copies, UNLABELLED, targets.labels)
    articles = np.flatnonzero(labels != UNLABELLED)
    keys = scrambled(articles * (2 * (settings.seed % 2**31) + 1))
    by_class = np.lexsort((keys, labels[articles]))
    articles, keys = articles[by_class], keys[by_class]
    rank = ragged.ranks(labels[articles])
    folds = np.full(len(labels), -1, np.int8)
    folds[articles] = rank % FOLDS
    at_random = np.zeros(len(labels), bool)
    at_random[articles[np.argsort(keys)[: settings.max_articles]]] = True
    sampled = articles[at_random[articles] | ((rank < SAFE_IN_SAMPLE) & (labels[articles] >= 0))]
    sampled = sampled[np.lexsort((sampled, days[sampled]))]
    return Plan(
        labels,
        days,
        folds,
        sampled,
        at_random=at_random[sampled],
        random_share=min(1, settings.max_articles / max(len(articles), 1)),
        learnt_from=int(np.sum(targets.labels != UNLABELLED)) - len(articles) + len(sampled),
    )


def grow_all(
    examples: Examples, headlines: HeadlineWords, plan: Plan, settings: RuleSettings
) -> list[Search]:
    """`examples` are the sampled articles' `word_columns`. A class may get no search."""
    labels, days, folds = (each[plan.sampled] for each in (plan.labels, plan.days, plan.folds))
    sizes = np.bincount(plan.labels[plan.labels >= 0])
    searches = []
    for label, members in _members(labels):
        first, last = _span(days[members])
        start, stop = np.searchsorted(days, first), np.searchsorted(days, last, "right")
        holders = cache(partial(examples.holders_between, start=int(start), stop=int(stop)))
        is_member = labels[start:stop] == label
        is_other = ~is_member & plan.at_random[start:stop]
        weight = len(members) / sizes[label] / plan.random_share
        grown = []
        for fold in (FOLDS, *range(FOLDS)):  # the first leaves nothing out
            kept = folds[start:stop] != fold
            sample = Sample(
                members=article_set(is_member & kept),
                others=article_set(is_other & kept),
                other_weight=weight,
                holders=holders,
                titled=headlines.titled,
            )
            usable = headlines.usable(plan.sampled[members[folds[members] != fold]])
            excluding = []
            if settings.negation:
                others = plan.sampled[start:stop][is_other & kept]
                excluding = headlines.beside(usable, others)
            grown.append(grow_search(sample, usable, excluding, settings.max_conditions))
        if grown[0]:
            searches.append(Search(label, grown[0], grown[1:], first, last))
    return searches


def _members(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(labels, kind="stable")
    classes, starts = np.unique(labels[order], return_index=True)
    groups = zip(classes.tolist(), np.split(order, starts)[1:], strict=True)
    return ((label, members) for label, members in groups if label >= 0)


def _span(days: np.ndarray) -> tuple[int, int]:
    """All time, if any of the days is unknown."""
    if days.min() == NO_DAY:
        return NO_DAY, np.iinfo(np.int32).max
    return int(days.min()) - _MARGIN_DAYS, int(days.max()) + _MARGIN_DAYS
