"""Rules as people read, edit and keep them."""

from dataclasses import dataclass, field

from commonality_spark.text.analyser import Analyser


@dataclass(frozen=True)
class Word:
    term: str  # what the analyser makes of it
    forms: tuple[str, ...]  # as written; one in lower case stands for every case
    capitals: bool = False  # an acronym that spells another word

    @property
    def exact_forms(self) -> tuple[str, ...]:
        """With the capitals that they need, and with either apostrophe."""
        cased = (form if self.allows(form) else form.upper() for form in self.forms)
        both = (form.replace(old, new) for form in cased for old, new in ("’'", "'’"))
        return tuple(dict.fromkeys(both))

    def allows(self, written: str) -> bool:
        return not self.capitals or written.isupper() or "." in written


@dataclass(frozen=True)
class Rule:
    id: str
    label: str
    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    parent: str | None = None
    covered: int | None = None  # training articles that it decided; None if written by hand
    correct: int | None = None
    in_title: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.in_title + self.present + self.absent

    @property
    def kind(self) -> str:
        if not self.words:
            return "default"
        return "leaf" if self.parent is None else "parent"

    @property
    def precision(self) -> float | None:
        return self.correct / self.covered if self.covered and self.correct is not None else None


@dataclass(frozen=True)
class HeldOut:
    """How a search did on articles that it was not grown on, by cross-validation."""

    members: int
    matched: int
    right: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.members + self.matched)

    @property
    def expected_precision(self) -> float:
        """By Laplace's rule, so that 3 right of 3 is 0.8."""
        return (self.right + 1) / (self.matched + 2)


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
    level: str = "event"  # or "story": what the ids of `clusters` are
    held_out: dict[str, HeldOut] = field(default_factory=dict)  # by label

    @property
    def conditions(self) -> int:
        return sum(len(rule.words) for rule in self.rules)

    def classes_of(self, rule: Rule) -> tuple[str, ...]:
        return (rule.label,) if rule.parent is None else self.parents[rule.parent]

    def score_of(self, rule: Rule) -> float | None:
        held_out = self.held_out.get(rule.label)
        return held_out.expected_precision if held_out else rule.precision
