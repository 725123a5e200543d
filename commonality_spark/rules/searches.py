"""From a run's stories, or its events, to a saved search for each, checked by cross-validation."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
import pyarrow as pa
from scipy import sparse

from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.rules.columns import is_in_title, word_columns, word_of
from commonality_spark.rules.examples import Conditions, Examples, article_set
from commonality_spark.rules.labels import Targets, learning_notes
from commonality_spark.rules.ruleset import HeldOut, Rule, RuleSet, Word
from commonality_spark.rules.search_folds import FOLDS, Plan, Search, grow_all, plan_of
from commonality_spark.rules.search_words import HeadlineTerms, headline_terms, headline_words
from commonality_spark.rules.words import folded_forms, written_forms
from commonality_spark.settings.rules import RuleSettings
from commonality_spark.text.analyser import AnalysedText, Analyser

_LEAST_F1 = 0.2


@dataclass(frozen=True)
class _Block:
    numbers: np.ndarray
    text: AnalysedText


@dataclass(frozen=True)
class _Tally:
    covered: Counter[Conditions]
    held_out: np.ndarray  # by search: members, matched, right
    forms: Counter[tuple[str, str]]


def learn_searches(
    engine: Engine,
    archive: Numbered,
    targets: Targets,
    analyser: Analyser,
    settings: RuleSettings,
    keep_poor: bool = False,
) -> RuleSet:
    """A search that does poorly on held-out articles is left out, unless `keep_poor`."""
    plan = plan_of(targets, archive.days, settings)
    with engine.stage("analyse"):
        blocks = archive.articles.map(_analysed, analyser).keep()
        parts = blocks.map(_headline_terms).collect()
    with engine.stage("learn"):
        headlines = headline_words(parts, plan.labels, analyser, settings)
        words, shared_plan = engine.share(headlines.words), engine.share(plan)
        examples = _examples(blocks.map(_rows, words, shared_plan).collect(), plan)
        searches = grow_all(examples, headlines, plan, settings)
    with engine.stage("count"):
        tally = blocks.map(_tally, engine.share(searches), words, shared_plan).reduce(_merged)
    blocks.release()
    checked = zip(searches, starmap(HeldOut, tally.held_out.tolist()), strict=True)
    kept = [(search, score) for search, score in checked if keep_poor or score.f1 >= _LEAST_F1]
    ruleset = _worded(kept, tally, headlines.words, targets, analyser)
    notes = learning_notes(ruleset, targets, plan.learnt_from)
    return replace(ruleset, level=settings.level, notes=notes)


def _analysed(articles: pa.Table, analyser: Analyser) -> _Block:
    return _Block(articles["number"].to_numpy(), analyser.analyse(articles))


def _headline_terms(block: _Block) -> HeadlineTerms:
    return headline_terms(block.numbers, block.text)


def _rows(block: _Block, words: list[Word], plan: Plan) -> tuple[np.ndarray, sparse.csr_array]:
    rows = np.flatnonzero(np.isin(block.numbers, plan.sampled))
    return block.numbers[rows], word_columns(block.text, words)[rows]


def _examples(parts: list[tuple[np.ndarray, sparse.csr_array]], plan: Plan) -> Examples:
    """In the order of `plan.sampled`."""
    row_of = np.zeros(len(plan.labels), np.int64)
    row_of[np.concatenate([numbers for numbers, _ in parts])] = np.arange(len(plan.sampled))
    rows = sparse.csr_array(sparse.vstack([part for _, part in parts], format="csr"))
    return Examples.of(rows[row_of[plan.sampled]])


def _tally(block: _Block, searches: list[Search], words: list[Word], plan: Plan) -> _Tally:
    articles = Examples.of(word_columns(block.text, words))
    labels, days = plan.labels[block.numbers], plan.days[block.numbers]
    folds = [article_set(plan.folds[block.numbers] == fold) for fold in range(FOLDS)]
    held_out = np.zeros((len(searches), 3), np.int64)
    for place, search in enumerate(searches):
        matched = 0
        for grown, fold in zip(search.without_fold, folds, strict=True):
            matched |= articles.covered(grown, fold)
        matched &= article_set((days >= search.first_day) & (days <= search.last_day))
        members = article_set(labels == search.label)
        held_out[place] = [each.bit_count() for each in (members, matched, matched & members)]
    rules = {rule for search in searches for rule in search.rules}
    covered = {rule: articles.matching(rule, articles.everything).bit_count() for rule in rules}
    used = (words[word_of(condition)] for rule in rules for condition in rule)
    return _Tally(Counter(covered), held_out, written_forms(block.text, used))


def _merged(one: _Tally, other: _Tally) -> _Tally:
    return _Tally(
        one.covered + other.covered, one.held_out + other.held_out, one.forms + other.forms
    )


def _worded(
    checked: list[tuple[Search, HeldOut]],
    tally: _Tally,
    words: list[Word],
    targets: Targets,
    analyser: Analyser,
) -> RuleSet:
    """The most precise search's rules come first."""
    ranked = [search for search, _ in sorted(checked, key=lambda c: -c[1].expected_precision)]
    used = sorted({word_of(c) for search in ranked for rule in search.rules for c in rule})
    names = _names([words[number] for number in used], tally.forms)
    name_of = dict(zip(used, names, strict=True))
    forms = folded_forms(analyser, tally.forms)
    found = ((targets.classes[search.label], rule) for search in ranked for rule in search.rules)
    rules = (
        Rule(
            f"r{place}",
            label,
            in_title=tuple(name_of[word_of(c)] for c in rule if is_in_title(c)),
            present=tuple(name_of[word_of(c)] for c in rule if c >= 0 and not is_in_title(c)),
            absent=tuple(name_of[word_of(c)] for c in rule if c < 0),
            covered=tally.covered[rule],
        )
        for place, (label, rule) in enumerate(found, 1)
    )
    return RuleSet(
        analyser,
        targets.classes,
        tuple(rules),
        words={name_of[n]: replace(words[n], forms=forms[words[n].term]) for n in used},
        clusters=targets.clusters,
        held_out={targets.classes[search.label]: score for search, score in checked},
    )


def _names(words: list[Word], uses: Counter[tuple[str, str]]) -> list[str]:
    """Each word's commonest written form."""
    by_term = {word.term: word for word in words}
    commonest: dict[str, str] = {}
    for term, written in sorted(uses, key=lambda pair: (-uses[pair], pair)):
        if term in by_term and by_term[term].allows(written):
            commonest.setdefault(term, written)
    # Two languages may stem one written word differently.
    owners = Counter(commonest.values())
    return [
        f"{commonest[term]} ({term})" if owners[commonest[term]] > 1 else commonest[term]
        for term in by_term
    ]
