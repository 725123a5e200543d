"""What every learner gives: rules over numbered words and classes, of which the first decides."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.rules.examples import Conditions, Examples


@dataclass(frozen=True)
class Decision:
    conditions: Conditions  # none for the default
    label: int
    parent: tuple[int, ...] = ()  # the classes of a parent rule, `label` being the likeliest


def uncovered(examples: Examples, decisions: list[Decision]) -> int:
    rules = (decision.conditions for decision in decisions)
    return examples.everything & ~examples.covered(rules, examples.everything)


def commonest(labels: np.ndarray, classes: tuple[int, ...]) -> int:
    """The one of `classes` that most of `labels` are; on a tie, the later."""
    counts = np.bincount(labels, minlength=max(classes) + 1)
    return max(reversed(classes), key=lambda label: counts[label])
