"""An outlet's tag leaves a title, and a subject in the same place stays."""

import pytest

from tests.text.cases import cleaned, fitted, rows_in

CONTROL = rows_in("control.jsonl")
TITLES = [row["title"] for row in CONTROL]
OUTLETS = ("The Kelby Evening Post", "Daily Lantern", "valleywire.com")


def tagged(form, outlets=OUTLETS):
    return [form.format(title, outlets[i % len(outlets)]) for i, title in enumerate(TITLES)]


def bare(titles, **columns):
    return [{"id": f"{i:02}", "title": title} | columns for i, title in enumerate(titles)]


def titles_of(rows):
    return [title for title, _ in cleaned(rows)]


def test_tags_leave_headlines_that_are_given_as_text():
    assert [text for _, text in cleaned(rows_in("title_suffix.jsonl"))] == TITLES


@pytest.mark.parametrize(
    "form",
    [
        *("{} - {}", "{} | {}", "{} — {}", "{} · {}", "{} ({})", "{} &#8211; {}"),
        *("{1}: {0}", "{1} | {0}", "[{1}] {0}", "{} - {} - News, Weather and Sport"),
    ],
)
def test_tags_leave_titles_with_or_without_a_text(form):
    titles = tagged(form)
    rows = [row | {"title": title} for row, title in zip(CONTROL, titles, strict=True)]
    assert titles_of(rows) == titles_of(bare(titles)) == TITLES


@pytest.mark.parametrize("form", ["{}｜{}", "{}_{}", "【{1}】{0}", "{}（{}）"])
def test_tags_leave_japanese_titles(form):
    pytest.importorskip("sudachipy")
    titles = ["霧でフェリーが座礁した", "教員が賃上げを求め休業"]
    titles += ["山火事で村の住民が避難", "動物園で双子の熊が誕生"]
    assert titles_of(bare(form.format(title, "港新聞") for title in titles)) == titles


def test_an_outlet_seen_once_is_known_by_its_capitals_or_as_the_source():
    assert titles_of(bare(tagged("{} - {} Herald", "ABCDEFGHIJKLMN"))) == TITLES
    for column in ({"source": "Lantern"}, {"url": "https://www.lantern.example/a"}):
        assert titles_of(bare([f"lantern: {TITLES[0]}"], **column)) == TITLES[:1]


def test_a_reprinted_headline_is_no_tag_of_its_outlets():
    titles = [f"{TITLES[0]} | {letter} Herald" for letter in "ABCDEF"]
    assert titles_of(bare(titles)) == TITLES[:1] * 6


def test_a_subject_before_or_after_a_headline_stays():
    titles = [f"Arvale: {what}" for what in ("village is evacuated", "twelve houses burn")]
    titles += [f"Arvale: {what}" for what in ("the wind drops at last", "residents return")]
    titles += ["Ferry runs aground in fog - 212 people rescued", "Schools stay shut - Dunmoor"]
    assert titles_of(bare(titles + TITLES)) == titles + TITLES
    rows = bare(titles, text="Arvale and Dunmoor were in the news.")
    assert titles_of(rows) == titles


def test_a_text_that_repeats_the_title_loses_the_tag_too():
    rows = [row | {"text": row["title"].replace(" - ", "  ")} for row in bare(tagged("{} - {}"))]
    assert cleaned(rows) == list(zip(TITLES, TITLES, strict=True))


def test_the_tags_do_not_depend_on_the_partitions():
    rows = bare(tagged("{1}: {0}"))
    assert fitted(rows, blocks=20) == fitted(rows)
    assert len(fitted(rows).title_prefixes) == len(OUTLETS)
