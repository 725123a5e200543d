"""A rule set as queries in Lucene's classic syntax, for an index made by its standard analyser."""

import json
import re

from commonality_spark.rules.ruleset import Rule, RuleSet, Word
from commonality_spark.settings.analysis import SEGMENTED
from commonality_spark.text.languages import CLITICS

_APOSTROPHES = "'’"
# As `CLITICS` has them. Turkish adds its endings after an apostrophe, and the others elide before.
_ELIDED = "([cdjlmnst]|qu|[a-z]+(qu|ll)|un|quest)"


def to_lucene(ruleset: RuleSet) -> str:
    """JSON: a query for each story or event of a run, or else for each rule, in their order."""
    entries: list[dict[str, str | None]]
    if ruleset.clusters:
        queries: dict[str, list[str]] = {}
        for rule in ruleset.rules:
            queries.setdefault(rule.label, []).append(f"({_query(ruleset, rule)})")
        entries = [
            {"label": label, "name": ruleset.clusters[label], "query": " OR ".join(queries[label])}
            for label in ruleset.classes
            if label in queries
        ]
    else:
        entries = [
            {"rule": r.id, "label": r.label, "parent": r.parent, "query": _query(ruleset, r)}
            for r in ruleset.rules
        ]
    return json.dumps(entries, ensure_ascii=False, indent=2) + "\n"


def _query(ruleset: RuleSet, rule: Rule) -> str:
    def clause(name: str, field: str = "") -> str:
        return _any_form(ruleset.words[name], ruleset.analyser.language, field)

    required = [clause(word, "title") for word in rule.in_title] + list(map(clause, rule.present))
    signed = [f"+{each}" for each in required or ["*:*"]] + [f"-{clause(w)}" for w in rule.absent]
    return " ".join(signed)


def _any_form(word: Word, language: str, field: str) -> str:
    """The standard analyser lowers case, so a form that needs capitals has a field of its own."""
    clauses = []
    for form in word.exact_forms:
        if word.capitals and "." not in form:
            cased = f"{field}_cased" if field else "cased"
            clauses += [f"{cased}:{_quoted(each)}" for each in [form, *_possessives(form)]]
        elif language in SEGMENTED:
            clauses.append(_quoted(form))
        else:
            clauses += [_quoted(form), *_joined(form, language)]
    return f"{field}:" * bool(field) + f"({' OR '.join(clauses)})"


def _joined(form: str, language: str) -> list[str]:
    """The tokens in which the standard analyser leaves a word: Obama's, Amazon.com, l'eau."""
    clauses = [_quoted(each) for each in _possessives(form)]
    if form.isalpha():
        clauses.append(f"/{form}[.:_].+/")
    if language == "tr" and form.isalnum():
        clauses.append(f"/{form}[{_APOSTROPHES}].+/")
    elif language in CLITICS and form.isalnum():
        clauses.append(f"/{_ELIDED}[{_APOSTROPHES}]{form}/")
    return clauses


def _possessives(form: str) -> list[str]:
    return [f"{form}{apostrophe}s" for apostrophe in _APOSTROPHES]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
