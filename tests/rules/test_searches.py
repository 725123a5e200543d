"""Saved searches, on archives made so that the wrong word would tell a story apart best."""

from datetime import date, timedelta
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.rules import archive_of
from commonality_spark.cli import main
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.numbering import numbered
from commonality_spark.pipeline.rules import load_rules
from commonality_spark.rules.labels import cluster_targets
from commonality_spark.rules.ruleset import HeldOut
from commonality_spark.rules.searches import learn_searches
from commonality_spark.rules.storage import from_json, to_json
from commonality_spark.rules.tree import to_tree
from commonality_spark.settings.rules import RuleSettings
from commonality_spark.text.analyser import Analyser

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"


def articles(count, title, text="Nothing much.", story=None, day=0, **more):
    when = None if day is None else date(2020, 1, 1) + timedelta(day)
    return [{"title": title, "text": text, "story": story, "date": when} | more] * count


def searches(*groups, keep_poor=False, **settings):
    """Among 200 unrelated articles."""
    rows = [row for group in (*groups, articles(200, "Weather")) for row in group]
    rows = [
        row | {"id": f"{i:04}", "title": row["title"] and f"{row['title']} x{i}"}
        for i, row in enumerate(rows)
    ]
    engine = InlineEngine(2)
    archive = archive_of(engine, [{k: r[k] for k in ("id", "title", "text", "date")} for r in rows])
    archive = numbered(engine, archive.articles)
    placed = pa.table({key: [row[key] for row in rows] for key in ("id", "story")})
    copies = pa.array([row.get("duplicate_of") for row in rows], pa.string())
    placed = placed.append_column("duplicate_of", copies)
    targets = cluster_targets(archive.ids, placed, "story", {1: "One"})
    return learn_searches(engine, archive, targets, Analyser(), RuleSettings(**settings), keep_poor)


def conditions(ruleset):
    return [(rule.in_title, rule.present, rule.absent) for rule in ruleset.rules]


def test_a_reporter_a_figure_and_a_month_are_passed_over():
    story = articles(9, "Ferry 220 October", "Pelofsky wrote from Perth.", story=1)
    ruleset = searches(story, articles(2, "Ferry"))
    assert conditions(ruleset) == [(("Ferry",), (), ())]
    assert ruleset.held_out == {"1": HeldOut(members=9, matched=11, right=9)}
    assert to_tree(ruleset) == (
        "1  One  (held out: 9 of 11 right, 9 of 9 found)\n└─ r1: title:Ferry  covers 11\n"
    )
    assert from_json(to_json(ruleset).encode(), "rules") == ruleset


def test_a_number_that_names_the_story_is_used():
    ruleset = searches(articles(20, "Jet 787", story=1), articles(20, "Jet"))
    assert conditions(ruleset) == [(("787",), (), ())]


def test_an_archive_without_titles_gives_rules_for_the_whole_text():
    story = articles(9, None, "It was late. A ferry sank. It was dark. Pelofsky saw it.", story=1)
    ruleset = searches(
        story,
        articles(300, None, "It was late, dark and it sank."),
        articles(1, None, "A ferry sank."),
    )
    assert conditions(ruleset) == [((), ("ferry",), ())]


def test_three_articles_are_no_certainty():
    ruleset = searches(articles(3, "Ferry", story=1))
    assert "3 of 3 right" in to_tree(ruleset)
    assert "%" not in to_tree(ruleset)
    assert ruleset.score_of(ruleset.rules[0]) == 0.8


def test_a_search_that_only_memorises_is_seen_through():
    """Each word is in two headlines, so without either of them it cannot be learnt."""
    pairs = [articles(2, word, story=1) for word in ("Ferry", "Kiln", "Otter")]
    named = searches(*pairs, articles(800, "Weather"), keep_poor=True)
    assert sum(rule.covered for rule in named.rules) == 6
    assert named.held_out["1"] == HeldOut(members=6, matched=0, right=0)
    unnamed = searches(*pairs, articles(800, "Weather"))
    assert unnamed.rules == ()
    assert "1 (6)" in unnamed.notes[0]


def test_copies_are_neither_learnt_from_nor_held_out():
    copies = articles(10, "Kiln", story=1, duplicate_of="0000")
    ruleset = searches(articles(1, "Kiln", story=1), copies, articles(5, "Ferry", story=1))
    assert conditions(ruleset) == [(("Ferry",), (), ())]
    assert ruleset.held_out["1"].members == 6


@pytest.mark.parametrize(
    ("story_day", "other_day", "words"),
    [(0, 20, {"strike"}), (0, 400, {"Ferry"}), (None, 400, {"strike"})],
)
def test_a_story_is_told_from_the_articles_of_its_time(story_day, other_day, words):
    story = articles(8, "Ferry strike", story=1, day=story_day)
    story += articles(4, "Ferry", story=1, day=story_day)
    ruleset = searches(story, articles(60, "Ferry", day=other_day))
    assert set(ruleset.words) == words
    assert ruleset.held_out["1"].matched == ruleset.held_out["1"].right


def test_two_words_and_an_absent_one():
    groups = [articles(20, "Ferry strike", story=1), articles(20, "Ferry"), articles(20, "strike")]
    groups.append(articles(10, "Ferry strike film"))
    assert set(searches(*groups).words) == {"Ferry", "strike"}
    assert searches(*groups, max_conditions=1).conditions == 1
    (rule,) = searches(*groups, negation=True).rules
    assert (set(rule.words), rule.absent) == ({"Ferry", "strike", "film"}, ("film",))


def test_a_sample_is_weighted_and_all_are_counted():
    """Unweighted, the few sampled others would not outweigh the members that "strike" misses."""
    story = articles(30, "Ferry strike", story=1) + articles(20, "Ferry", story=1)
    ruleset = searches(story, articles(100, "Ferry"), articles(1650, "Weather"), max_articles=200)
    assert conditions(ruleset) == [(("strike",), (), ())]
    assert ruleset.held_out["1"] == HeldOut(members=50, matched=30, right=30)
    assert "of 2,000 articles" in ruleset.notes[0]


def test_headlines_with_no_word_in_common_give_no_search():
    assert searches(articles(5, "The", story=1), keep_poor=True).rules == ()


def test_a_run_gives_searches_for_its_stories(commonality, tmp_path):
    run, rules, out = (tmp_path / name for name in ("run", "rules", "out"))
    commonality("cluster", NEWS, "--out", run)
    learn = ["rules", "learn", NEWS, "--from-run", run, "--out", rules, "--overwrite"]
    assert "held out" in commonality(*learn).out
    commonality("rules", "apply", rules, NEWS, "--out", out)
    placed, found = (pq.read_table(each / "assignments").sort_by("id") for each in (run, out))
    assert "cluster" not in found.column_names
    chosen = set(map(int, load_rules(rules).classes))
    pairs = list(zip(placed["story"].to_pylist(), found["story"].to_pylist(), strict=True))
    members = [(story, answer) for story, answer in pairs if story in chosen]
    assert sum(story == answer for story, answer in members) >= 0.7 * len(members) > 0

    assert "has no story 999" in commonality(*learn, "--stories", "999").err
    assert commonality(*learn, "--stories", "2").code == 0
    assert load_rules(rules).classes == ("2",)


def test_searches_depend_on_neither_row_order_nor_spark(commonality, tmp_path, spark_context):
    run = str(tmp_path / "run")
    commonality("cluster", NEWS, "--out", run)
    commonality("rules", "learn", NEWS, "--from-run", run, "--out", tmp_path / "a")
    lines = NEWS.read_text().splitlines(keepends=True)
    Random(0).shuffle(lines)
    parts = [tmp_path / f"{i}.jsonl" for i in range(3)]
    for i, part in enumerate(parts):
        part.write_text("".join(lines[i::3]))
    flags = ["--from-run", run, "--out", str(tmp_path / "b")]
    assert main(["rules", "learn", *map(str, parts), *flags]) == 0
    assert (tmp_path / "a/rules.json").read_text() == (tmp_path / "b/rules.json").read_text()


def test_the_command_keeps_a_poor_search_only_if_it_is_named(commonality, tmp_path, monkeypatch):
    run, rules = tmp_path / "run", tmp_path / "rules"
    commonality("cluster", NEWS, "--out", run)
    monkeypatch.setattr(HeldOut, "f1", 0.1)
    learn = ["rules", "learn", NEWS, "--from-run", run, "--out", rules, "--overwrite"]
    assert "Learnt 0 rules" in commonality(*learn).out
    assert "for 1 of the 1 chosen" in commonality(*learn, "--stories", "1").out
