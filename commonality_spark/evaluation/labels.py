"""How often predicted labels are the true ones."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LabelScores:
    articles: int
    classes: int
    accuracy: float  # an article with no prediction counts as wrong
    macro_f1: float  # over the true classes
    unassigned_share: float
    parent_share: float | None  # how often a parent is the answer; None if none can be
    parent_accuracy: float | None  # how often that parent holds the true class


def score_labels(
    truth: Sequence[str],
    predicted: Sequence[str | None],
    parent_classes: Sequence[Collection[str] | None] | None = None,
) -> LabelScores:
    """`parent_classes` has, where a parent was an article's answer, the classes it holds."""
    sizes, answers = Counter(truth), Counter(predicted)
    right = Counter(true for true, label in zip(truth, predicted, strict=True) if true == label)
    held = [
        true in group for true, group in zip(truth, parent_classes or (), strict=False) if group
    ]
    f1 = [2 * right[label] / (size + answers[label]) for label, size in sorted(sizes.items())]
    return LabelScores(
        articles=len(truth),
        classes=len(sizes),
        accuracy=right.total() / len(truth),
        macro_f1=sum(f1) / len(f1),
        unassigned_share=answers[None] / len(truth),
        parent_share=None if parent_classes is None else len(held) / len(truth),
        parent_accuracy=sum(held) / len(held) if held else None,
    )
