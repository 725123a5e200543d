"""Both exports, run in their real engines on awkward text, against `apply`."""

import json
from itertools import pairwise
from random import Random

import pytest
import regex

from benchmarks import exports
from benchmarks.corpora import article_table
from benchmarks.fitting.labels import REAL_ARCHIVE
from benchmarks.rules import rows_in_spark
from commonality_spark.rules.applying import predict
from commonality_spark.rules.lucene import to_lucene
from commonality_spark.rules.ruleset import Rule, RuleSet, Word
from commonality_spark.rules.storage import from_json
from commonality_spark.text.analyser import Analyser
from commonality_spark.text.spaced import WORD

needs_lucene = pytest.mark.skipif(not exports.LUCENE_JARS, reason="needs Debian's liblucene8-java")
LANGUAGES = ["en", *(pytest.param(code, marks=pytest.mark.slow) for code in ("fr", "it", "tr"))]

WORDS = {
    "en": ["Obama", "US", "U.N.", "Amazon", "AT&T", "O'Neill", "COVID-19", "7.5", "1,000", "café"],
    "fr": ["Airbus", "usine"],
    "it": ["Alitalia"],
    "tr": ["Ankara"],
}
TEXTS = {
    "en": [
        *("Obama", "Obama's", "OBAMA’S", "(Obama)", "anti-Obama", "Obamacare", "'Obama'"),
        *("US", "US's", "US-led", "give us", "About Us", "USB", "U.N.", "U.N.'s", "U.N.-backed"),
        *("Amazon.com", "Amazon.com's", "Amazon:report", "Amazonian", "AT&T", "AT&T's", "at"),
        *("<Amazon.O>", "Amazon_2"),
        *("O'Neill", "O’Neill's", "Neill", "COVID-19", "7.5", "17.5", "7.55", "1,000", "21,000"),
        *("CAFÉ", "cafe", "OR", "title:", '"', "\\"),
    ],
    "fr": ["Airbus", "d'Airbus", "qu’Airbus", "lorsqu'Airbus", "L'usine", "cuisine"],
    "it": ["Alitalia", "dell'Alitalia", "l’Alitalia", "Italia"],
    "tr": ["Ankara", "Ankara'da", "Ankara’nın", "Ankaragücü"],
}
LONG = {
    "numbers": ",".join(map(str, range(20_000))),
    "times": "1:2.33," * 10_000 + "4",
    "initials": "A.b." * 10_000,
    "small initials": "a." * 20_000 + "bc",
    "apostrophes": "ab'c&" * 10_000 + "d",
    "letters of two widths": "a𝐀" * 20_000,
    "initials of two widths": "A.𝐀." * 10_000,
}


def searches_for(language):
    """Written by hand: each word anywhere, in the title, and without the next."""
    words = WORDS[language]
    conditions = [{place: [word]} for word in words for place in ("present", "in_title")]
    conditions += [{"present": [a], "absent": [b]} for a, b in pairwise(words)]
    labels = [str(number) for number in range(len(conditions))]
    given = {
        "format_version": 2,
        "analyser": {"language": language},
        "classes": labels,
        "clusters": dict.fromkeys(labels, "name"),
        "rules": [{"label": label} | c for label, c in zip(labels, conditions, strict=True)],
    }
    return from_json(json.dumps(given).encode(), "rules")


def rows_for(language):
    random, texts = Random(0), TEXTS[language]
    pairs = [(title, text) for text in texts for title in (None, " ", "News")]
    pairs += [(text, "; ".join(random.sample(texts, 2))) for text in texts]
    return [{"id": f"{i:03}", "title": t, "text": text} for i, (t, text) in enumerate(pairs)]


def applied(ruleset, rows):
    return exports.matches_of(predict(article_table(rows), ruleset).to_pylist())


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("News", "Obama's", {"0", "20"}),
        ("Obama's", "US", {"0", "1", "2", "21"}),
        (None, "Obama helps us", {"0", "1", "20"}),
    ],
)
def test_what_apply_matches(title, text, expected):
    found = applied(searches_for("en"), [{"id": "a", "title": title, "text": text}])
    assert {label for _, label in found} == expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_spark_sql_matches_what_apply_does(spark, language):
    ruleset, rows = searches_for(language), rows_for(language)
    rows += [{"id": name, "text": f"{text} {WORDS[language][0]}"} for name, text in LONG.items()]
    found = exports.matches_of(rows_in_spark(spark, ruleset, rows))
    assert found == applied(ruleset, rows)
    assert {(name, "0") for name in LONG} <= found


@needs_lucene
@pytest.mark.parametrize("language", LANGUAGES)
def test_lucene_matches_what_apply_does(language):
    ruleset, rows = searches_for(language), rows_for(language)
    found = exports.matches_in_lucene(ruleset, rows)
    assert found == applied(ruleset, rows)
    assert {label for _, label in found} == set(ruleset.classes)


@needs_lucene
@pytest.mark.slow
def test_lucene_takes_any_form_as_text_and_rules_with_no_required_word():
    forms = ("OR", '9:40"\\', "a/b*", "地震", "x) OR (*:*")
    words = {form: Word(form, (form,)) for form in forms}
    rules = [Rule(form, "x", (form,)) for form in forms]
    rules += [Rule("absent", "x", absent=("OR",)), Rule("default", "x")]
    entries = json.loads(to_lucene(RuleSet(Analyser(), ("x",), tuple(rules), words)))
    texts = ["this or that", "at 9:40", "a b", "大きな地震だ"]
    rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
    hits = exports.lucene_hits([entry["query"] for entry in entries], rows)
    assert hits == [{0}, {1}, {2}, {3}, set(), {1, 2, 3}, {0, 1, 2, 3}]


@needs_lucene
@pytest.mark.slow
@pytest.mark.skipif(not REAL_ARCHIVE.exists(), reason=f"needs {REAL_ARCHIVE}")
def test_both_engines_agree_with_apply_on_real_articles(spark):
    expected, by_engine = exports.measure(spark)
    assert len(expected) > 500
    for found in by_engine.values():
        assert len(found ^ expected) < 0.02 * len(expected)


def test_the_word_pattern_cuts_as_its_backtracking_twin_does():
    letters = r"[\p{L}\p{M}\p{N}]"
    twin = regex.compile(
        rf"(?:\p{{L}}\.){{2,}}(?!\p{{Ll}})|\p{{L}}(?:\.\p{{L}})+(?!{letters})"
        rf"|\p{{N}}+(?:[.,:]\p{{N}}+)+{letters}*|\p{{Lu}}{letters}*-\p{{N}}{letters}*"
        rf"|{letters}+(?:['’&]{letters}+)*"
    )
    pieces = ["A.", "b.", "A", "b", "語.", "7", ".", ",", "-", "'", "&", " ", "\u0301"]
    text = "".join(Random(0).choices(pieces, k=200_000))
    assert WORD.findall(text) == twin.findall(text)
