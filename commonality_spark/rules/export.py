"""A rule set as Spark SQL and as Lucene queries, over the words' written forms."""

import json
import re
from collections.abc import Iterable

import regex

from commonality_spark.rules.ruleset import Rule, RuleSet
from commonality_spark.settings.analysis import SEGMENTED
from commonality_spark.text.languages import CLITICS
from commonality_spark.text.spaced import WORD

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# Spark would substitute ${name} even inside a string.
_UNSAFE_IN_SQL = re.compile(r"[\x00-\x1f\x7f]|\$(?=\{)")


def to_sql(ruleset: RuleSet) -> str:
    """A query of a table or view `articles` with the columns `id`, `title` and `text`."""
    tests = [_sql_test(ruleset, rule) for rule in ruleset.rules]
    rules = list(zip(ruleset.rules, tests, strict=True))
    answer = _case((test, rule.id) for rule, test in rules)
    columns = {
        "label": _case(
            [
                *_refinements(ruleset, tests),
                *((f"rule = {_literal(rule.id)}", rule.label) for rule in ruleset.rules),
            ]
        ),
        "parent": _case(
            (f"rule = {_literal(rule.id)}", rule.parent) for rule in ruleset.rules if rule.parent
        ),
    }
    if ruleset.clusters:
        each = ",\n    ".join(f"IF({test}, {_literal(rule.label)}, NULL)" for rule, test in rules)
        columns["labels"] = f"array_distinct(filter(array(\n    {each}\n  ), x -> x IS NOT NULL))"
    selected = "".join(f",\n  {value} AS {name}" for name, value in columns.items())
    return (
        "WITH joined AS (SELECT id, concat_ws(' ', title, text) AS body FROM articles),\n"
        f"cut AS (SELECT id, body, {_sql_words(ruleset)} AS written FROM joined),\n"
        "cased AS (SELECT id, concat(body, ' ', lower(body)) AS body,\n"
        "  array_union(written, transform(written, x -> lower(x))) AS words FROM cut),\n"
        f"answered AS (SELECT *,\n  {answer} AS rule\n  FROM cased)\n"
        f"SELECT id, rule{selected}\nFROM answered\n"
    )


def to_lucene(ruleset: RuleSet) -> str:
    """JSON: a query for each cluster of a run, or else for each rule, in the rules' order."""
    entries: list[dict[str, str | None]]
    if ruleset.clusters:
        queries: dict[str, list[str]] = {}
        for rule in ruleset.rules:
            queries.setdefault(rule.label, []).append(f"({_lucene(ruleset, rule)})")
        entries = [
            {"label": label, "name": ruleset.clusters[label], "query": " OR ".join(queries[label])}
            for label in ruleset.classes
            if label in queries
        ]
    else:
        entries = [
            {"rule": r.id, "label": r.label, "parent": r.parent, "query": _lucene(ruleset, r)}
            for r in ruleset.rules
        ]
    return json.dumps(entries, ensure_ascii=False, indent=2) + "\n"


def _lucene(ruleset: RuleSet, rule: Rule) -> str:
    def any_form(word: str) -> str:
        quoted = (
            '"' + re.sub(r'["\\]', r"\\\g<0>", form) + '"' for form in ruleset.words[word].forms
        )
        return f"({' OR '.join(quoted)})"

    required = [f"+{any_form(word)}" for word in rule.present] or ["+*:*"]
    return " ".join([*required, *(f"-{any_form(word)}" for word in rule.absent)])


def _sql_words(ruleset: RuleSet) -> str:
    """The analyser's own pattern for a word, less a possessive ending."""
    body = "body"
    if clitics := CLITICS.get(ruleset.analyser.language):
        body = f"regexp_replace(body, {_literal('(?iU)' + clitics.pattern)}, ' ')"
    pattern = re.sub(r"\s+#.*|\s", "", WORD.pattern)
    found = f"regexp_extract_all({body}, {_literal(pattern)}, 0)"
    possessive = _literal(r"['’][sS]\z")
    return f"transform({found}, x -> regexp_replace(x, {possessive}, ''))"


def _sql_test(ruleset: RuleSet, rule: Rule) -> str:
    def holds(word: str) -> str:
        forms = ruleset.words[word].forms
        if ruleset.analyser.language in SEGMENTED or _UNSPACED.search("".join(forms)):
            return "(" + " OR ".join(f"instr(body, {_literal(form)}) > 0" for form in forms) + ")"
        return f"arrays_overlap(words, array({', '.join(map(_literal, forms))}))"

    tests = [*map(holds, rule.present), *(f"NOT {holds(word)}" for word in rule.absent)]
    return " AND ".join(tests) or "true"


def _refinements(ruleset: RuleSet, tests: list[str]) -> Iterable[tuple[str, str]]:
    """For each leaf rule: it matches, and an earlier rule of a parent of its class answered."""
    parent_rules: dict[str, list[str]] = {}
    for rule, test in zip(ruleset.rules, tests, strict=True):
        if rule.parent is not None:
            for label in ruleset.classes_of(rule):
                parent_rules.setdefault(label, []).append(_literal(rule.id))
        elif rule.kind == "leaf" and rule.label in parent_rules:
            yield f"rule IN ({', '.join(parent_rules[rule.label])}) AND {test}", rule.label


def _case(branches: Iterable[tuple[str, str]]) -> str:
    lines = "".join(f"\n    WHEN {test} THEN {_literal(value)}" for test, value in branches)
    return f"CASE{lines}\n  END" if lines else "CAST(NULL AS STRING)"


def _literal(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return "'" + _UNSAFE_IN_SQL.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped) + "'"
