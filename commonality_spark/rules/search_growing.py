"""Growing one saved search: a few short rules, any of which may match, chosen for their F1.

Sets of articles are integers, as in `examples`. A condition is a column of `word_columns`, or its
complement for "the word is absent".
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import log

from commonality_spark.rules.columns import anywhere, in_title, is_in_title, word_of
from commonality_spark.rules.examples import Conditions

_MOST_WORDS = 20
_ENOUGH_EVIDENCE = 7.0  # the Poisson log-likelihood ratio of a word's count in headlines
_MOST_RULES = 4
_LEAST_SUPPORT = 0.2  # of the members, which a rule must match
# What a condition must add to F1: a constant, and a part of one member's worth.
_CONDITION_COST, _CONDITION_MEMBERS = 0.01, 0.6
# Once a story is known, other articles mention it in passing. So a rule that asks nothing of the
# title is charged this many false matches for each true one.
_PASSING_MENTIONS = 0.3


@dataclass(frozen=True)
class Sample:
    """The articles that a search is grown on."""

    members: int
    others: int
    other_weight: float  # above 1 if fewer of the others were sampled than of the members
    holders: Callable[[int], int]  # the articles that meet a condition
    titled: bool  # most articles have a title


@dataclass(frozen=True)
class _Candidate:
    conditions: Conditions
    members: int
    others: int


def grow_search(
    sample: Sample, headline_counts: dict[int, int], excluding: Sequence[int], longest: int
) -> list[Conditions]:
    """`headline_counts` says how many members have each usable word in their headline.

    `excluding` are the words whose absence a rule may ask for, and `longest` is in conditions.
    """
    size = sample.members.bit_count()
    least = max(2.0, _LEAST_SUPPORT * size)
    cost = _CONDITION_COST + _CONDITION_MEMBERS / max(size, 1)
    words = _most_specific(sample, headline_counts)
    places = (in_title, anywhere) if sample.titled else (anywhere,)
    present = [place(word) for word in words for place in places]
    everything = _Candidate((), sample.members, sample.others)
    singles = _narrowed(sample, ((everything, condition) for condition in present), least)
    pairs = ((one, other.conditions[0]) for one, other in combinations(singles, 2))
    candidates = singles + (_narrowed(sample, pairs, least) if longest > 1 else [])
    further = [one.conditions[0] for one in singles] + [~anywhere(word) for word in excluding]

    search = _Search(sample, cost)
    while candidates and len(search.rules) < _MOST_RULES:
        best, worth = search.best(candidates)
        while len(best.conditions) < longest:
            longer = _narrowed(sample, ((best, condition) for condition in further), least)
            rival, rival_worth = search.best([best, *longer])
            if rival is best:
                break
            best, worth = rival, rival_worth
        if search.rules and worth <= search.f1():
            break
        search.add(best)
    return [rule.conditions for rule in search.rules]


def _most_specific(sample: Sample, headline_counts: dict[int, int]) -> list[int]:
    """Those too common in the members' headlines for chance, by recall × precision there."""
    members, others = sample.members.bit_count(), sample.others.bit_count()
    evidence, specificity = {}, {}
    for word, count in headline_counts.items():
        elsewhere = (sample.holders(in_title(word)) & sample.others).bit_count()
        expected = members * (elsewhere + 0.5) / (others + 1)
        evidence[word] = count * log(count / expected) - count + expected
        specificity[word] = count**2 / (count + elsewhere * sample.other_weight + 1)
    # In a small archive, no word has much evidence.
    least = min(_ENOUGH_EVIDENCE, max(evidence.values(), default=0) / 2)
    words = (word for word in evidence if evidence[word] >= least)
    return sorted(words, key=specificity.__getitem__, reverse=True)[:_MOST_WORDS]


def _narrowed(
    sample: Sample, additions: Iterable[tuple[_Candidate, int]], least: float
) -> list[_Candidate]:
    """Each rule with its added condition, if that is of a new word and `least` members are left."""
    found = []
    for rule, condition in additions:
        holders = sample.holders(condition)
        members = rule.members & holders
        if members.bit_count() >= least and word_of(condition) not in map(word_of, rule.conditions):
            found.append(_Candidate((*rule.conditions, condition), members, rule.others & holders))
    return found


class _Search:
    def __init__(self, sample: Sample, cost: float) -> None:
        self.rules: list[_Candidate] = []
        self._sample, self._cost = sample, cost
        self._size = sample.members.bit_count()
        self._members = self._others = 0  # matched so far

    def f1(self) -> float:
        return self._f1(self._members.bit_count(), self._wrong(self._others))

    def best(self, candidates: Sequence[_Candidate]) -> tuple[_Candidate, float]:
        """The first of those that are worth most: the F1 with it, less its conditions' cost."""
        best, most = candidates[0], float("-inf")
        known = self._members.bit_count()
        for rule in candidates:
            right = (self._members | rule.members).bit_count()
            ignores_title = self._sample.titled and not any(map(is_in_title, rule.conditions))
            passing = right - known if ignores_title else 0
            wrong, cost = _PASSING_MENTIONS * passing, self._cost * len(rule.conditions)
            if self._f1(right, wrong) - cost > most:
                worth = self._f1(right, wrong + self._wrong(self._others | rule.others)) - cost
                if worth > most:
                    best, most = rule, worth
        return best, most

    def add(self, rule: _Candidate) -> None:
        """Earlier rules that match no member beyond the new one's are dropped."""
        self.rules = [*(old for old in self.rules if old.members & ~rule.members), rule]
        self._members |= rule.members
        self._others = 0
        for kept in self.rules:
            self._others |= kept.others

    def _wrong(self, others: int) -> float:
        return others.bit_count() * self._sample.other_weight

    def _f1(self, right: int, wrong: float) -> float:
        return 2 * right / (self._size + right + wrong)
