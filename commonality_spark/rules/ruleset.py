"""Rules as people read, edit and keep them."""

from dataclasses import dataclass, field

from commonality_spark.text.analyser import Analyser


@dataclass(frozen=True)
class Word:
    term: str  # what the analyser makes of it
    forms: tuple[str, ...]  # as written; one in lower case stands for every case


@dataclass(frozen=True)
class Rule:
    id: str
    label: str
    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    parent: str | None = None
    covered: int | None = None  # training articles that it decided; None if written by hand
    correct: int | None = None

    @property
    def kind(self) -> str:
        if not self.present and not self.absent:
            return "default"
        return "leaf" if self.parent is None else "parent"

    @property
    def precision(self) -> float | None:
        return self.correct / self.covered if self.covered and self.correct is not None else None


@dataclass(frozen=True)
class RuleSet:
    """The first rule that matches is the answer. Where that is a parent's, the label is that of
    the first later leaf rule that matches for one of its classes, or else the parent rule's own.
    """

    analyser: Analyser
    classes: tuple[str, ...]
    rules: tuple[Rule, ...]
    words: dict[str, Word]  # of every condition
    parents: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Of rules from a run, whose labels are cluster ids and which each stand alone: the names.
    clusters: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def conditions(self) -> int:
        return sum(len(rule.present) + len(rule.absent) for rule in self.rules)

    def classes_of(self, rule: Rule) -> tuple[str, ...]:
        return (rule.label,) if rule.parent is None else self.parents[rule.parent]
