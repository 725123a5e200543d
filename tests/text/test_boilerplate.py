"""Repeated text that is not news changes no result, and a reprinted report keeps its text."""

import json

import numpy as np
import pytest

from benchmarks.corpora import article_table, index_table
from commonality_spark.clustering.auto.boilerplate import find_boilerplate
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.model.model import Model
from tests.sample import FORMAT_1, groups_of, rows_of, write_rows
from tests.text.cases import ARCHIVES, fitted, rows_in

CONTROL = rows_in("control.jsonl")
# In no words that the analyser knows for a notice's.
NOTICE = " ".join(
    f"Independent journalism depends on {what}, whose generous backing funds {whom} everywhere."
    for what in ("patrons", "donors", "members", "friends")
    for whom in ("editors", "interns", "printers", "couriers")
)
STUB = "Premium content, reserved for patrons."


def changed(rows, ids, text):
    return [row | {"text": text(row)} if int(row["id"]) in ids else row for row in rows]


def untitled(rows):
    return [row | {"title": None} for row in rows]


def own_terms(rows, blocks=1):
    """By article, the terms that clustering sees."""
    engine = InlineEngine(blocks)
    index = index_table(engine, article_table(rows), blocks, fitted(rows))
    preparation = Preparation(boilerplate=find_boilerplate(engine, index))
    found = {}
    for block in index.blocks.collect():
        own = preparation.own_text(block.sentences, block.hashes)
        terms = np.split(own.terms, own.article_term_starts[1:-1])
        for number, each in zip(block.numbers.tolist(), terms, strict=False):
            found[number] = index.vocabulary.terms.take(each).to_pylist()
    return found


@pytest.mark.parametrize("notice", [NOTICE, STUB], ids=["long", "short"])
@pytest.mark.parametrize("ids", [(9, 10), (9, 10, 11, 12, 13), (0, 1, 3, 9, 10), range(14)])
def test_a_notice_as_the_whole_body_leaves_the_title(notice, ids):
    dirty = changed(CONTROL, ids, lambda _: notice)
    assert own_terms(dirty) == own_terms(changed(CONTROL, ids, lambda _: None))


@pytest.mark.parametrize("rows", [CONTROL, untitled(CONTROL)], ids=["titled", "untitled"])
@pytest.mark.parametrize(
    "ids", [(9, 10, 11, 12), (0, 3, 6, 9), (0, 1, 9, 10), (0, 1, 2, 3), (3, 4)]
)
def test_a_long_footer_on_a_few_articles_is_set_aside(rows, ids):
    dirty = changed(rows, ids, lambda row: f"{row['text']} {NOTICE}")
    assert own_terms(dirty) == own_terms(dirty, blocks=5) == own_terms(rows)


def test_an_untitled_notice_that_is_a_footer_elsewhere_leaves_nothing():
    dirty = changed(CONTROL, (9, 10, 11), lambda row: f"{row['text']} {NOTICE}")
    assert own_terms([*dirty, {"id": "14", "text": NOTICE}])[14] == []


@pytest.mark.parametrize(
    "titles",
    [
        ["Ferry runs aground off Kelby harbour"] * 12,
        ["Drama at sea"] * 12,
        ["Drama at sea"] * 9 + ["Ferry aground", "Kelby ferry stuck", "Lifeboats save 212"],
        [None] * 12,
        ["Drama at sea", "Fog strands big holiday ship"],
        ["Ferry runs aground", "Drama at sea", "A lucky escape", "Holiday ruined", "Morning scare"],
        ["212 taken ashore", "Fog strands ship"],
        ["Drama at sea", "Lifeboats called out", "Kelby scare", "Tugs await the tide", "A bad day"],
    ],
)
def test_a_reprinted_report_keeps_its_text_under_any_headlines(titles):
    others = [row for row in rows_in("wire_copies.jsonl") if "source" not in row]
    copies = [CONTROL[0] | {"id": f"w{i:02}", "title": title} for i, title in enumerate(titles)]
    found, report = own_terms(others + copies), own_terms(untitled(CONTROL))[0]
    assert all(found[len(others) + i][-len(report) :] == report for i in range(len(copies)))


def test_an_untitled_reprint_keeps_its_text_under_each_outlets_heading():
    headings = ("Daily Lantern", "Valley Wire", "Marrow Gazette")
    rows = [{"id": each, "text": f"{each}\n\n{CONTROL[0]['text']}"} for each in headings]
    assert all("sandbank" in terms for terms in own_terms(rows).values())


def test_an_earlier_model_still_keeps_an_article_that_is_all_boilerplate():
    hashes, sentences = np.array([7], np.uint64), Sentences.from_lists([[[1, 2]]])
    saved = Model.load(FORMAT_1).newest_part.placer.preparation.most_boilerplate
    former = Preparation(boilerplate=hashes, most_boilerplate=saved)
    assert former.own_sentences(sentences, hashes).tolist() == [True]
    assert Preparation(boilerplate=hashes).own_sentences(sentences, hashes).tolist() == [False]


def consent_stubs():
    articles = json.loads((ARCHIVES / "consent_stub.json").read_text(encoding="utf-8"))["articles"]
    stubs = changed(CONTROL, range(9, 14), lambda row: articles[int(row["id"])]["content"])
    return stubs, changed(CONTROL, range(9, 14), lambda _: None)


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        consent_stubs(),
        (rows_in("html_in_text.jsonl"), CONTROL),
        (rows_in("title_suffix.jsonl"), [{"id": r["id"], "text": r["title"]} for r in CONTROL]),
        (changed(CONTROL, (9, 10, 11, 12), lambda row: f"{row['text']} {NOTICE}"), CONTROL),
    ],
    ids=["consent", "markup", "tags", "footer"],
)
def test_a_dirty_archive_gives_the_clean_ones_result(commonality, tmp_path, dirty, clean):
    def result(name, rows):
        run = tmp_path / name
        source = write_rows(tmp_path / f"{name}.jsonl", rows)
        assert commonality("cluster", source, "--out", run).code == 0
        names = {row["name"].replace("’", "'") for row in rows_of(run, "clusters")}
        copies = {row["id"]: row["duplicate_of"] for row in rows_of(run, "assignments")}
        return groups_of(run), names, copies

    expected = result("clean", clean)
    assert expected[0]
    assert result("dirty", dirty) == expected


def test_no_rule_is_made_of_a_footer_that_gives_the_label_away(commonality, tmp_path):
    labels = ["a" if i in (0, 3, 6, 9, 10, 11) else "b" for i in range(len(CONTROL))]
    rows = [
        row | {"label": label, "text": f"{row['text']} {STUB * (label == 'a')}"}
        for row, label in zip(CONTROL, labels, strict=True)
    ]
    source = write_rows(tmp_path / "in.jsonl", rows)
    assert commonality("rules", "learn", source, "--out", tmp_path / "out").code == 0
    words = json.loads((tmp_path / "out" / "rules.json").read_text(encoding="utf-8"))["words"]
    assert not [word for word in words if word.lower() in STUB.lower()]
