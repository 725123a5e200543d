"""From an archive and its labels to a rule set."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import build_index
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.rules.applying import fire
from commonality_spark.rules.auto import learn_auto
from commonality_spark.rules.decision_list import Decision
from commonality_spark.rules.features import UNLABELLED, Training, training_of
from commonality_spark.rules.labels import Targets, learning_notes
from commonality_spark.rules.published import learn_flat, learn_published, learn_repeated
from commonality_spark.rules.ruleset import Rule, RuleSet, Word
from commonality_spark.rules.words import folded_forms, needs_capitals, written_forms
from commonality_spark.settings.rules import RuleSettings
from commonality_spark.text.analyser import Analyser

_LEARNERS = {"auto": learn_auto, "flat": learn_flat, "published": learn_published}


@dataclass(frozen=True)
class _Tally:
    counts: np.ndarray  # by rule: covered, correct
    forms: set[tuple[str, str]]


def learn_rules(
    engine: Engine, archive: Numbered, targets: Targets, analyser: Analyser, settings: RuleSettings
) -> RuleSet:
    index = build_index(engine, archive.articles, archive.days, analyser)
    with engine.stage("learn"):
        training = training_of(engine, index, targets.labels, settings)
        decisions = decide(training, targets, settings)
    ruleset = worded(decisions, training, targets, index.vocabulary, analyser)
    with engine.stage("count"):
        blocks = archive.articles.map(_tally, engine.share(ruleset), engine.share(targets.labels))
        tally = blocks.reduce(_merged)
    forms = folded_forms(analyser, tally.forms)
    counted = zip(ruleset.rules, tally.counts.tolist(), strict=True)
    return replace(
        ruleset,
        rules=tuple(replace(rule, covered=n, correct=right) for rule, (n, right) in counted),
        words={name: replace(word, forms=forms[word.term]) for name, word in ruleset.words.items()},
        notes=learning_notes(ruleset, targets, len(training.labels)),
    )


def decide(training: Training, targets: Targets, settings: RuleSettings) -> list[Decision]:
    # A sample may lack a class, and the learners number theirs without gaps.
    classes = np.unique(training.labels)
    labels = np.searchsorted(classes, training.labels)
    if settings.learner == "repeated":
        groups = np.unique(np.array(targets.parents)[classes], return_inverse=True)[1]
        found = learn_repeated(training.examples, labels, groups, settings)
    else:
        found = _LEARNERS[settings.learner](training.examples, labels, settings)
    own = classes.tolist()
    return [
        Decision(rule.conditions, own[rule.label], tuple(own[label] for label in rule.parent))
        for rule in found
    ]


def worded(
    decisions: list[Decision],
    training: Training,
    targets: Targets,
    vocabulary: Vocabulary,
    analyser: Analyser,
) -> RuleSet:
    """The decisions with names for numbers, as yet without counts or written forms."""
    words: dict[str, Word] = {}
    names = {}
    for number in sorted({max(c, ~c) for rule in decisions for c in rule.conditions}):
        term = vocabulary.terms[training.terms[number]].as_py()
        written = vocabulary.written[training.terms[number]].as_py()
        # Two languages may stem one written word differently.
        names[number] = f"{written} ({term})" if written in words else written
        words[names[number]] = Word(term, (), written.isupper() and needs_capitals(analyser, term))
    parents = {rule.parent: _parent_name(rule.parent, targets) for rule in decisions if rule.parent}
    rules = (
        Rule(
            f"r{place}",
            targets.classes[rule.label],
            tuple(names[word] for word in rule.conditions if word >= 0),
            tuple(names[~word] for word in rule.conditions if word < 0),
            parents.get(rule.parent),
        )
        for place, rule in enumerate(decisions, 1)
    )
    members = {name: tuple(targets.classes[c] for c in group) for group, name in parents.items()}
    return RuleSet(analyser, targets.classes, tuple(rules), words, members)


def _parent_name(group: tuple[int, ...], targets: Targets) -> str:
    if targets.parents:
        return targets.parents[group[0]]
    *others, last = (targets.classes[label] for label in group)
    return f"{', '.join(others)} or {last}"


def _tally(articles: pa.Table, ruleset: RuleSet, labels: np.ndarray) -> _Tally:
    text = ruleset.analyser.analyse(articles)
    truth = labels[articles["number"].to_numpy()]
    number_of = {label: number for number, label in enumerate(ruleset.classes)}
    counts = np.zeros((len(ruleset.rules), 2), np.int64)
    for place, decided in enumerate(fire(text, ruleset).decided):
        right = [number_of[label] for label in ruleset.classes_of(ruleset.rules[place])]
        counts[place] = np.sum(truth[decided] != UNLABELLED), np.isin(truth[decided], right).sum()
    return _Tally(counts, set(written_forms(text, ruleset.words.values())))


def _merged(one: _Tally, other: _Tally) -> _Tally:
    return _Tally(one.counts + other.counts, one.forms | other.forms)
