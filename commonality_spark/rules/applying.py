"""Applying a rule set to a block of articles."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.rules.columns import anywhere, in_title, word_columns
from commonality_spark.rules.examples import Examples
from commonality_spark.rules.ruleset import RuleSet
from commonality_spark.text.analyser import AnalysedText

NO_RULE = -1


@dataclass(frozen=True)
class Firing:
    answer: np.ndarray  # by article: the place of the first rule that matches
    chooser: np.ndarray  # by article: the place of the rule that gives the label
    decided: list[np.ndarray]  # by rule: the articles for which it counts


def fire(text: AnalysedText, ruleset: RuleSet) -> Firing:
    articles = Examples.of(word_columns(text, list(ruleset.words.values())))
    number = {name: number for number, name in enumerate(ruleset.words)}

    answer, chooser = np.full((2, len(text.words)), NO_RULE)
    decided = []
    unanswered = articles.everything
    waiting: dict[str, int] = {}  # by class: articles given to a parent of it
    unlabelled = articles.everything
    for place, rule in enumerate(ruleset.rules):
        conditions = [
            *(in_title(number[word]) for word in rule.in_title),
            *(anywhere(number[word]) for word in rule.present),
            *(~anywhere(number[word]) for word in rule.absent),
        ]
        matched = articles.matching(conditions, articles.everything)
        answered = matched & unanswered
        unanswered &= ~matched
        chosen = answered
        if rule.parent is None:
            if rule.kind == "leaf":
                chosen |= matched & waiting.get(rule.label, 0) & unlabelled
            unlabelled &= ~chosen
        else:
            for label in ruleset.classes_of(rule):
                waiting[label] = waiting.get(label, 0) | answered
        answer[articles.mask(answered)] = place
        chooser[articles.mask(chosen)] = place
        decided.append(np.flatnonzero(articles.mask(matched if ruleset.clusters else chosen)))
    return Firing(answer, chooser, decided)


def predict(articles: pa.Table, ruleset: RuleSet) -> pa.Table:
    """One row an article, in their order."""
    firing, rules = fire(ruleset.analyser.analyse(articles), ruleset), ruleset.rules
    answer = pa.array(firing.answer, mask=firing.answer == NO_RULE)
    chooser = pa.array(firing.chooser, mask=firing.chooser == NO_RULE)
    texts, lists = pa.string(), pa.list_(pa.string())
    columns = {
        "id": articles["id"],
        "label": pa.array([rule.label for rule in rules], texts).take(chooser),
        "kind": pa.array([rule.kind for rule in rules], texts).take(answer).fill_null("none"),
        "rule": pa.array([rule.id for rule in rules], texts).take(answer),
        "score": pa.array(list(map(ruleset.score_of, rules)), pa.float64()).take(answer),
        "parent": pa.array([rule.parent for rule in rules], texts).take(answer),
    }
    if not ruleset.clusters:
        groups = [None if rule.parent is None else ruleset.classes_of(rule) for rule in rules]
        return pa.table(columns | {"parent_labels": pa.array(groups, lists).take(answer)})
    labels: list[dict[str, None]] = [{} for _ in range(len(articles))]
    for rule, matched in zip(rules, firing.decided, strict=True):
        for article in matched.tolist():
            labels[article][rule.label] = None
    columns["story" if ruleset.level == "story" else "cluster"] = columns["label"].cast(pa.int64())
    return pa.table(columns | {"labels": pa.array(map(list, labels), lists)})
