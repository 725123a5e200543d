"""A rule set as Spark SQL, over the words' written forms."""

import re
from collections.abc import Iterable

import regex

from commonality_spark.rules.ruleset import Rule, RuleSet, Word
from commonality_spark.settings.analysis import SEGMENTED
from commonality_spark.text.languages import CLITICS
from commonality_spark.text.spaced import WORD

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# Spark would substitute ${name} even inside a string.
_UNSAFE_IN_SQL = re.compile(r"[\x00-\x1f\x7f]|\$(?=\{)")
_TEXTS = {
    "body": "concat_ws(' ', title, text)",
    "headline": r"IF(title RLIKE '(?U)\\S', title, concat_ws(' ', text))",
}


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
    places = list(_TEXTS) if any(rule.in_title for rule in ruleset.rules) else ["body"]
    texts = "".join(f",\n  {_TEXTS[place]} AS {place}" for place in places)
    cut = "".join(f",\n  {_sql_words(ruleset, place)} AS {place}_written" for place in places)
    cased = "".join(
        f",\n  concat({place}, ' ', lower({place})) AS {place},\n"
        f"  array_intersect({_forms(ruleset.words.values())},\n"
        f"    concat({place}_written, transform({place}_written, x -> lower(x)))) AS {place}_words"
        for place in places
    )
    return (
        f"WITH joined AS (SELECT id{texts}\n  FROM articles),\n"
        f"cut AS (SELECT *{cut}\n  FROM joined),\n"
        f"cased AS (SELECT id{cased}\n  FROM cut),\n"
        f"answered AS (SELECT *,\n  {answer} AS rule\n  FROM cased)\n"
        f"SELECT id, rule{selected}\nFROM answered\n"
    )


def _sql_words(ruleset: RuleSet, body: str) -> str:
    """The analyser's own pattern for a word, less a possessive ending."""
    if clitics := CLITICS.get(ruleset.analyser.language):
        body = f"regexp_replace({body}, {_literal('(?iU)' + clitics.pattern)}, ' ')"
    pattern = re.sub(r"\s+#.*|\s", "", WORD.pattern)
    found = f"regexp_extract_all({body}, {_literal(pattern)}, 0)"
    possessive = _literal(r"['’][sS]\z")
    return f"transform({found}, x -> regexp_replace(x, {possessive}, ''))"


def _sql_test(ruleset: RuleSet, rule: Rule) -> str:
    def holds(name: str, place: str = "body") -> str:
        word = ruleset.words[name]
        if ruleset.analyser.language in SEGMENTED or _UNSPACED.search("".join(word.forms)):
            found = (f"instr({place}, {_literal(form)}) > 0" for form in word.exact_forms)
            return f"({' OR '.join(found)})"
        return f"arrays_overlap({place}_words, {_forms([word])})"

    tests = [
        *(holds(word, "headline") for word in rule.in_title),
        *map(holds, rule.present),
        *(f"NOT {holds(word)}" for word in rule.absent),
    ]
    return " AND ".join(tests) or "true"


def _forms(words: Iterable[Word]) -> str:
    forms = dict.fromkeys(form for word in words for form in word.exact_forms)
    return f"array({', '.join(map(_literal, forms))})"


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
