"""RIPPERk for one class against the rest (Cohen 1995)."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import or_
from random import Random

from commonality_spark.rules.description import exception_bits, rule_bits
from commonality_spark.rules.examples import Conditions, Examples
from commonality_spark.settings.rules import RuleSettings

_SURPLUS_BITS = 64


def _purity(p: int, n: int) -> float:
    return (p + 1) / (p + n + 2)


def _errors_saved(p: int, n: int) -> float:
    return p - n


class Ripper:
    """Learns rules that tell `positives` from the other `articles`.

    `share` is the class's share of the articles. `discarded` gathers the words that were grown and
    then thrown away, which Sasaki and Kita's parent rules are made of.
    """

    def __init__(
        self,
        examples: Examples,
        articles: int,
        positives: int,
        share: float,
        settings: RuleSettings,
    ) -> None:
        self.discarded: set[int] = set()
        self._examples, self._share, self._settings = examples, share, settings
        self._articles, self._positives = articles, positives & articles
        self._size, self._positive_count = articles.bit_count(), self._positives.bit_count()
        self._possible = examples.rows.shape[1] * (2 if settings.negation else 1)
        self._random = Random(settings.seed)
        self._matches: dict[Conditions, int] = {}

    def learn(self) -> list[Conditions]:
        rules = self._completed([])
        for _ in range(self._settings.passes):
            for place in range(len(rules)):
                rules[place] = self._optimised(rules, place)
            rules = self._completed(rules)
        return rules

    def bits(self, rules: list[Conditions]) -> float:
        """The description length of the rules and of their exceptions."""
        return self._theory_bits(rules) + self._exception_bits(self._covered(rules))

    def _completed(self, rules: list[Conditions]) -> list[Conditions]:
        """Add rules for the positives still uncovered, then delete those that do not pay."""
        least = self.bits(rules)
        left = self._articles & ~self._covered(rules)
        while left & self._positives:
            grow, prune = self._split(left)
            rule = self._pruned(self._grown((), grow), prune, _purity)
            if not rule:
                break
            p, n = self._counts(self._matched(rule) & left)
            bits = self.bits([*rules, rule])
            if n >= p or bits > least + _SURPLUS_BITS:
                self._discard(rule)
                break
            rules, least = [*rules, rule], min(least, bits)
            left &= ~self._matched(rule)
        kept = self._paying(rules)
        for rule in set(rules) - set(kept):
            self._discard(rule)
        return kept

    def _optimised(self, rules: list[Conditions], place: int) -> Conditions:
        """The best of the rule, its revision and its replacement."""
        before, rule, after = rules[:place], rules[place], rules[place + 1 :]
        grow, prune = self._split(self._articles & ~self._covered(before))
        prune &= ~self._covered(after)
        rivals = (
            self._pruned(self._grown(start, grow), prune, _errors_saved) for start in (rule, ())
        )
        options = list(dict.fromkeys([rule, *filter(None, rivals)]))
        if len(options) == 1:
            return rule
        return min(options, key=lambda option: self.bits(self._paying([*before, option, *after])))

    def _split(self, articles: int) -> tuple[int, int]:
        prune = 0
        for side in (articles & self._positives, articles & ~self._positives):
            prune |= self._examples.third(side, self._random.getrandbits(64))
        return articles & ~prune, prune

    def _grown(self, rule: Conditions, grow: int) -> Conditions:
        grow = self._examples.matching(rule, grow)
        while len(rule) < self._settings.max_conditions and grow & ~self._positives:
            condition = self._examples.best_condition(
                grow & self._positives, grow & ~self._positives, self._settings.negation
            )
            if condition is None:
                break
            rule, grow = (*rule, condition), self._examples.matching([condition], grow)
        return rule

    def _pruned(
        self, rule: Conditions, prune: int, worth: Callable[[int, int], float]
    ) -> Conditions:
        if not rule or not prune:
            return rule
        worths = []
        for condition in rule:
            prune = self._examples.matching([condition], prune)
            worths.append(worth(*self._counts(prune)))
        length = worths.index(max(worths)) + 1
        self._discard(rule[length:])
        return rule[:length]

    def _paying(self, rules: list[Conditions]) -> list[Conditions]:
        """From the last to the first, drop each rule without which the length is no larger."""
        earlier = list(accumulate(map(self._matched, rules), or_, initial=0))
        exceptions = self._exception_bits(earlier.pop())
        kept: list[Conditions] = []
        later = 0
        for rule in reversed(rules):
            without = self._exception_bits(earlier.pop() | later)
            if without <= exceptions + rule_bits(len(rule), self._possible):
                exceptions = without
            else:
                kept.append(rule)
                later |= self._matched(rule)
        return kept[::-1]

    def _theory_bits(self, rules: list[Conditions]) -> float:
        return sum(rule_bits(len(rule), self._possible) for rule in rules)

    def _exception_bits(self, covered: int) -> float:
        p, n = self._counts(covered)
        return exception_bits(p + n, self._size - p - n, n, self._positive_count - p, self._share)

    def _counts(self, articles: int) -> tuple[int, int]:
        p = (articles & self._positives).bit_count()
        return p, articles.bit_count() - p

    def _matched(self, rule: Conditions) -> int:
        if rule not in self._matches:
            self._matches[rule] = self._examples.matching(rule, self._articles)
        return self._matches[rule]

    def _covered(self, rules: list[Conditions]) -> int:
        covered = 0
        for rule in rules:
            covered |= self._matched(rule)
        return covered

    def _discard(self, conditions: Iterable[int]) -> None:
        self.discarded.update(word for word in conditions if word >= 0)
