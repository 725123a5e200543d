"""Exported queries select what the rules do."""

from random import Random

import pytest

from benchmarks.corpora import article_table
from benchmarks.rules import archive_of, rows_in_spark
from commonality_spark.pipeline.rules import learn
from commonality_spark.rules.applying import predict
from commonality_spark.rules.ruleset import Rule, RuleSet, Word
from commonality_spark.rules.storage import from_json, to_json
from commonality_spark.rules.words import folded_forms
from commonality_spark.settings.load import load_settings
from commonality_spark.text.analyser import Analyser

AWKWARD = ["it's", 'a "b" \\', "${spark.app.name}", "x\n'); --"]
WORDS = ["floods", "Flooded", "O'Neill's", "Neill", "7.5", "7", "COVID-19", "AT&T", "U.N.", "café"]


def assert_sql_agrees(spark, ruleset, rows):
    found = rows_in_spark(spark, ruleset, rows)
    assert found == predict(article_table(rows), ruleset).select(list(found[0])).to_pylist()
    return found


def random_rows(words, count=300):
    random = Random(0)
    texts = (random.sample(words, random.randint(1, 4)) for _ in range(count))
    return [{"id": f"{i:03}", "title": t[0], "text": ", ".join(t[1:])} for i, t in enumerate(texts)]


def test_sql_selects_what_learnt_rules_do(spark, inline_engine):
    rows = random_rows(WORDS)
    for row in rows:
        row["label"] = AWKWARD[WORDS.index(row["title"]) % 4]
        # A sentence that recurs in unrelated articles is boilerplate, and gives no rule.
        row |= {name: f"{row[name]} x{row['id']}" for name in ("title", "text")}
    settings = load_settings(None, {"negation": True})
    ruleset = learn(inline_engine, archive_of(inline_engine, rows), settings)
    assert from_json(to_json(ruleset).encode(), "rules") == ruleset
    assert {row["label"] for row in assert_sql_agrees(spark, ruleset, rows)} == set(AWKWARD)


@pytest.mark.parametrize("clusters", [{}, {"1": "one", "2": "two", "3": "three"}])
def test_sql_follows_parents_and_rules_that_stand_alone(spark, clusters):
    rules = (
        Rule("a", "1", ("ball",), ("net",)),
        Rule("b", "2", ("team",), parent=None if clusters else "sport"),
        Rule("c", "3", ("oven",)),
        Rule("d", "1", ("bat",)),
        Rule("e", "2", ("net",)),
    )
    words = {word: Word(word, (word,)) for word in ("ball", "net", "team", "oven", "bat", "sky")}
    ruleset = RuleSet(Analyser(), ("1", "2", "3"), rules, words, {"sport": ("1", "2")}, clusters)
    found = assert_sql_agrees(spark, ruleset, random_rows(list(words)))
    refined = {row["label"] for row in found if row["rule"] == "b"}
    assert refined == ({"2"} if clusters else {"1", "2"})


@pytest.mark.parametrize(
    ("language", "word", "texts"),
    [("fr", "paris", ["L’eau d'Paris", "parisienne"]), ("ja", "地震", ["大きな地震だ", "晴れ"])],
)
def test_sql_finds_words_of_other_languages(spark, language, word, texts):
    ruleset = RuleSet(
        Analyser(language), ("x",), (Rule("r", "x", (word,)),), {word: Word(word, (word,))}
    )
    rows = [{"id": str(i), "text": text} for i, text in enumerate(texts)]
    assert [row["label"] for row in rows_in_spark(spark, ruleset, rows)] == ["x", None]


def test_a_form_from_another_language_does_not_widen_an_export():
    seen = {("cod", "Cods"), ("cod", "code"), ("haus", "Häuser")}
    assert folded_forms(Analyser(), seen) == {"cod": ("cods",), "haus": ("Häuser",)}


def test_an_empty_rule_set_matches_nothing(spark):
    ruleset = RuleSet(Analyser(), ("1",), (), {}, clusters={"1": "Name"})
    assert from_json(to_json(ruleset).encode(), "rules") == ruleset
    assert assert_sql_agrees(spark, ruleset, random_rows(WORDS, 1))[0]["labels"] == []
