"""A rule set as a tree of parents, classes and rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from commonality_spark.rules.ruleset import Rule, RuleSet
from commonality_spark.text.display import plain

_LEAST_FOR_PERCENTAGE = 20  # articles


@dataclass(frozen=True)
class _Node:
    text: str
    classes: frozenset[str] = frozenset()
    children: list["_Node"] = field(default_factory=list)


def to_tree(ruleset: RuleSet) -> str:
    leaves = {
        label: _Node(_heading(ruleset, label), frozenset([label])) for label in ruleset.classes
    }
    parents = {
        name: _Node(f"[{name}]", frozenset(group)) for name, group in ruleset.parents.items()
    }
    for rule in ruleset.rules:
        owner = leaves[rule.label] if rule.parent is None else parents[rule.parent]
        owner.children.append(_Node(_described(rule)))

    narrowest_first = sorted(parents.values(), key=lambda parent: len(parent.classes))
    roots: list[_Node] = []
    for node in [*reversed(narrowest_first), *(leaf for leaf in leaves.values() if leaf.children)]:
        above = (parent for parent in narrowest_first if node.classes < parent.classes)
        next((parent.children for parent in above), roots).append(node)
    lines = (line for root in roots for line in _lines(root, "", ""))
    return "".join(plain(line) + "\n" for line in lines)


def _heading(ruleset: RuleSet, label: str) -> str:
    heading = f"{label}  {ruleset.clusters.get(label, '')}".rstrip()
    if (held_out := ruleset.held_out.get(label)) is None:
        return heading
    if not held_out.matched:
        return f"{heading}  (held out: no match, so unchecked)"
    right, found = (_share(held_out.right, of) for of in (held_out.matched, held_out.members))
    return f"{heading}  (held out: {right} right, {found} found)"


def _described(rule: Rule) -> str:
    conditions = [
        *(f"title:{word}" for word in rule.in_title),
        *rule.present,
        *(f"not {word}" for word in rule.absent),
    ]
    line = f"{rule.id}: {' & '.join(conditions) or '(default)'}"
    if not rule.covered:
        return line
    line += f"  covers {rule.covered:,}"
    if rule.correct is None:
        return line
    few = rule.covered < _LEAST_FOR_PERCENTAGE
    return f"{line}, {rule.correct if few else format(rule.precision, '.0%')} right"


def _share(part: int, whole: int) -> str:
    return f"{part if whole < _LEAST_FOR_PERCENTAGE else format(part / whole, '.0%')} of {whole:,}"


def _lines(node: _Node, branch: str, indent: str) -> Iterator[str]:
    yield branch + node.text
    for child in node.children:
        last = child is node.children[-1]
        yield from _lines(
            child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  ")
        )
