"""What is taken out of one article, and what is left in."""

import time

import pytest

from benchmarks.corpora import article_table
from commonality_spark.model.model import Model
from commonality_spark.rules.ruleset import RuleSet
from commonality_spark.rules.storage import from_json, to_json
from commonality_spark.text.analyser import Analyser
from tests.sample import FORMAT_1
from tests.text.cases import rows_in

REPORT = "A ferry ran aground off Kelby in thick fog. Lifeboats took all 212 passengers ashore."


def body(text, language="en"):
    return Analyser(language).cleaned("A title", text)[1]


@pytest.mark.parametrize(
    ("dirty", "clean"),
    [
        ('<p class="a">One.</p><p>Two <b>wo</b>rds.</p>', "One.\n\nTwo words."),
        ("<style>p {color: red}</style><script>f()</script>One<br>Two", "One\n\nTwo"),
        ("<!-- wp:paragraph -->Café <img src=a.png>open", "Café open"),
        ("&lt;p&gt;AT&amp;amp;T&amp;#8217;s &amp;eacute;lan&lt;/p&gt;", "AT&T’s élan"),
        ("<![CDATA[<p>Ferry</p>]]>", "Ferry"),
        ('Ferry aground <a href="https://example.org/cut', "Ferry aground"),
        ("![A ship](a.png)A [ferry](https://example.org/a) sank", "A ferry sank"),
        ('[caption id="a" width="3"]A ferry[/caption]', "A ferry"),
        ("See https://example.org/a?b=1, they say", "See , they say"),
        ("<p>川が<b>氾濫</b>した。</p>", "川が氾濫した。"),
        ("<div>" * 5000 + "Ferry\x01", "Ferry\x01"),
        ("<p>One</p></body></html> Two", "One\n\nTwo"),
        ("<!-- nothing -->", ""),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_markup_is_removed(dirty, clean):
    assert body(dirty) == Analyser().cleaned(dirty, None)[0] == clean


@pytest.mark.parametrize(
    "opening",
    [
        "NEW YORK  (Reuters) - ",
        "(Reuters) - ",
        "KELBY, England, March 1 (Valley Wire) — ",
        "LEBANON, Tenn. (WKRN) – ",
        "(CNN)",
        "MEMPHIS, Tenn. — ",
        "New Delhi: ",
        "Frankfurt am Main (dpa) - ",
        "Madrid, 3 mar (EFE).- ",
        "(ANSA) - ROMA, 01 MAR - ",
        "МОСКВА, 1 мар - РИА Новости. ",
        "(서울=연합뉴스) 홍길동 기자 = ",
        "【ワシントン共同】",
        "[東京 1日 ロイター] - ",
        "新华社北京3月1日电（记者李明）",
        "By Ann Marsh\n",
        "By ANN MARSH and TOM O'NEILL, Associated Press\n\nKELBY (AP) — ",
        "By Ann Marsh, staff reporter. ",
        "By Ann Marsh | ",
        "Von Jörg von Müller\n",
        "Par Éloïse Durand\n",
        "(Adds comment) \n\nBy  Ann Marsh LONDON  Jan 8 (Reuters) - ",
        "By Ann Marsh\nPublished: March 1, 2024 9:30 am\n",
    ],
)
def test_datelines_and_bylines_are_removed(opening):
    assert body(opening + REPORT) == Analyser().cleaned(None, opening + REPORT)[1] == REPORT


@pytest.mark.parametrize(
    "closing",
    [
        " (Reporting by  Ann B. Marsh  in Kelby; Editing by Tom Hale )",
        " ($1 = 0.77 euros) (Additional reporting by Ann Marsh.)",
        "\nReporting by Ann Marsh; editing by Tom Hale",
        " (Reportage Éloïse Durand, édité par Luc Petit)",
        " (dpa/mm)",
        " dpa/mm",
        "\nAFP",
        "（山田太郎）",
        "\n责任编辑：李明",
        " Ann Marsh and Tom Hale contributed to this report.",
        "\n\nCopyright 2024 Valley Wire. All rights reserved.",
        "\nFollow Ann on Twitter @annmarsh\nann@example.org",
        "\n-- Ann Marsh",
        " The post Ferry aground appeared first on Kelby Post.",
        " … [+1959 chars]",
    ],
)
def test_sign_offs_are_removed(closing):
    assert body(REPORT + closing) == REPORT


@pytest.mark.parametrize(
    "notice",
    [
        "We and our 238 partners use cookies to measure our audience. Choose Accept to go on.",
        "Subscribe to continue reading. Already a subscriber? Sign in.",
        "This article is for subscribers only. Get unlimited access for $1 a week.",
        "Please enable JavaScript to watch this video",
        "Wir verwenden Cookies. Mit einem Klick auf Akzeptieren stimmen Sie zu.",
        "Cet article est réservé aux abonnés. Vous êtes déjà abonné ?",
        "Suscríbete para seguir leyendo",
        "Vi bruger cookies til statistik.",
        "この記事は有料会員限定です。",
    ],
)
def test_a_notice_is_removed_alone_or_beside_a_report(notice):
    assert body(notice) == ""
    assert body(f"{notice}\n{REPORT}") == body(f"{REPORT}\n{notice}") == REPORT


@pytest.mark.parametrize(
    "text",
    [
        "Maxtor <MXTR.O> and Barnes <B> bought <Pan Ocean Ltd> as 3 < 4, S&P said; R&D&region;",
        "By Monday, Kelby was calm. Nobody was hurt.",
        "By Christmas Eve the harbour had frozen.",
        "Halden Inc (HLD) - the ferry's owner - fell 5 percent.",
        "Kelby Ferry - Tugs Arrive\n\nTwo tugs arrived.",
        "The ferry is owned by Halden (a unit of Marrow)",
        "The captain was taken ill. (He later recovered.)",
        "The song (written by Ann Marsh) won. Fog contributed to the crash.",
        "Regulators fined Halden over cookies. Its subscribers had not given consent.",
        '"You should be able to refuse cookies," the regulator said.',
        "Halden will raise the price of your subscription. You can refuse its cookies.",
        "Subscribers must pay to continue watching.",
        "Copyright 2024 was the name of the show.",
    ],
)
def test_news_that_looks_like_dirt_is_kept(text):
    assert body(text) == text


def test_a_notices_own_title_goes_with_it():
    notice = "Enable JavaScript and cookies to continue"
    assert Analyser().sentences("Just a moment...", notice) == []
    assert Analyser().sentences("Ferry runs aground", notice) == ["Ferry runs aground"]
    assert Analyser().cleaned("Just a moment...", REPORT) == ("Just a moment...", REPORT)


def test_a_bare_headline_keeps_its_subject_and_loses_a_wires_marks():
    headline = "Kelby: Ferry runs aground"
    for text in (headline, f"UPDATE 2-{headline}", f"LONDON (Reuters) - {headline}"):
        assert Analyser().sentences(None, text) == [headline]


def test_the_sentences_are_those_analysed_and_open_with_the_title():
    rows, titles = rows_in("html_in_text.jsonl"), [row["title"] for row in rows_in("control.jsonl")]
    rows = [row | {"title": f"<b>{row['title']}</b> | Kelby Post"} for row in rows]
    rows += [{"id": "a", "title": "<br>", "text": REPORT}, {"id": "b", "text": "<p></p>"}]
    analyser = Analyser(detect=True, title_suffixes=("kelby post",))
    sentences = [analyser.sentences(row.get("title"), row["text"]) for row in rows]
    starts = analyser.analyse(article_table(rows)).words.article_starts
    assert list(map(len, sentences)) == (starts[1:] - starts[:-1]).tolist()
    assert [each[0].replace("’", "'") for each in sentences[:14]] == titles


@pytest.mark.parametrize(
    "unit", ["<a ", "[", "[a=", "![", "(", "By Ann ", "&amp;", "http://", "\n"]
)
def test_repetitive_text_takes_no_quadratic_time(unit):
    started = time.process_time()
    Analyser().cleaned(unit * 20_000 + ")", unit * 20_000 + ")")
    assert time.process_time() - started < 1


def test_models_and_rules_saved_before_cleaning_analyse_as_they_did():
    text = f"LONDON (Reuters) - {REPORT}"
    rules = from_json(b'{"format_version": 1, "analyser": {}, "classes": [], "rules": []}', "r")
    for analyser in (Model.load(FORMAT_1).analyser, rules.analyser):
        assert analyser.cleaned("<b>Ferry</b>", text) == ("<b>Ferry</b>", text)


def test_rules_remember_the_title_tags():
    ruleset = RuleSet(Analyser(title_suffixes=("kelby post",)), ("a",), (), {})
    assert from_json(to_json(ruleset).encode(), "rules.json").analyser == ruleset.analyser
