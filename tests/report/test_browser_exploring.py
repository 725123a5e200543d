"""From a week, a name or a story to the articles."""

import shlex
from collections import Counter
from datetime import date

import pyarrow as pa
import pytest

from commonality_spark.report import articles as report_articles
from commonality_spark.report import levels
from commonality_spark.report.searching import holds_all, word_patterns
from tests.report.browsing import PHONE, address, bar, figures, links, names, texts
from tests.report.conftest import with_many_events
from tests.report.invented import article, invented_run, random_articles
from tests.sample import rows_of

pytestmark = pytest.mark.slow

MARKUP = "</script><!--<img/src='x'/onerror=document.title='ran'>$style $tables"
HEADLINES = [
    "AIG’s rescue grows",
    "Craig quits",
    'Madoff, "arrested" at home',
    "Madoff's sons",
    "Swiss Re to cut 1,150 jobs",
    "S&P cuts U.S. rating",
    "Société Générale (SocGen) reels",
    "東京で地震、AIGは無事",
    "Moody's warns US",
    "ガス ΣΕΙΣΜΟΣ",
]
FOUND = {
    "AIG": [0, 7],
    "aig's": [0],
    "“madoff arrested”": [2],
    "Madoff,arrested": [2],
    "madoff’s": [3],
    "mado": [],
    "1150": [4],
    "s&p": [5],
    "U.S.": [5, 8],
    "societe (socgen": [6],
    "地震": [7],
    "moodys": [8],
    "カ": [],
    "ガス、σεισμός": [9],
    "* [": range(10),
}


def test_a_range_ranks_events_by_their_articles_in_it(opened, tmp_path):
    articles = random_articles(1)
    page = opened(invented_run(tmp_path, articles))
    start, end = (bar(page, day).bounding_box() for day in ("11 Mar", "17 Mar"))
    page.mouse.move(end["x"] + 2, end["y"] + 9)
    page.mouse.down()
    page.mouse.move(start["x"] + 2, start["y"] + 9)
    page.mouse.up()
    assert address(page) == "#?from=2024-03-11&to=2024-03-17"

    week = [a for a in articles if a["date"] and date(2024, 3, 11) <= a["date"] < date(2024, 3, 18)]
    for tab, key in ("event", "cluster"), ("story", "story"):
        page.click(f"#tab-{tab}")
        counts = Counter(row[key] for row in week if row[key])
        sizes = Counter(row[key] for row in articles)
        ranked = sorted(counts, key=lambda id: (-counts[id], -sizes[id], id))
        rows = page.eval_on_selector_all("a.row", "all => all.map(a => a.hash.split('?')[0])")
        assert rows == [f"#{tab}-{id}" for id in ranked]
        assert figures(page) == [
            str(counts[id]) + f" of {sizes[id]}" * (counts[id] < sizes[id]) for id in ranked
        ]
    page.click("#tab-article")
    assert len(links(page, "#list")) == len(week)
    page.click("#later")
    assert "from=2024-03-18&to=2024-03-24" in address(page)

    bar(page, "18 Mar").focus()
    for key in ("ArrowLeft", "Shift+ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert "from=2024-03-17&to=2024-03-19" in address(page)
    assert page.get_attribute(":focus", "title").startswith("17 Mar")


@pytest.mark.parametrize("stray", [date(1970, 1, 1), date(1, 1, 1), date(9999, 12, 31)])
def test_a_stray_date_has_a_bar_of_its_own(opened, tmp_path, stray):
    articles = [article(f"Report {n}", n, 1) for n in range(20)] + [article("Stray", stray, 1)]
    page = opened(invented_run(tmp_path, articles))
    assert page.locator("#bars button i").count() == page.locator("#bars button").count() == 21

    page.click("#bars .stray")
    page.click("#tab-article")
    assert texts(page, "#list a[target]") == ["Stray"]


def test_a_story_is_a_timeline_that_reaches_every_article(opened, run_of):
    run = run_of(rows=with_many_events()[-100:])  # one page of the list
    articles = sorted(rows_of(run, "assignments"), key=lambda row: (row["date"], row["id"]))
    story = max(rows_of(run, "stories"), key=lambda row: len(row["events"]))["story"]
    events = [row for row in rows_of(run, "clusters") if row["parent"] == story]
    events.sort(key=lambda row: (row["first_date"], -row["size"], row["cluster"]))
    page = opened(run / "report.html", f"#story-{story}")

    assert texts(page, "li.event a") == [row["name"] for row in events] and len(events) > 1
    assert texts(page, "li.event .figure") == [str(row["size"]) for row in events]
    days = page.eval_on_selector_all("li.event time", "all => all.map(each => each.dateTime)")
    assert days == [str(row["first_date"]) for row in events]
    assert links(page) == [
        a["url"] for a in articles if (a["story"], a["cluster"]) == (story, None)
    ]
    for place, event in enumerate(events):
        page.locator("li.event a").nth(place).click()
        assert links(page) == [a["url"] for a in articles if a["cluster"] == event["cluster"]]
        assert texts(page, ".quotes li")[0] == event["key_sentences"][0]
        page.click("#detail a.story")

    page.click("#tab-article")
    assert links(page, "#list") == [a["url"] for a in articles]
    placed = next(row for row in articles if row["cluster"] == events[0]["cluster"])
    row = page.locator("#list li", has=page.locator(f"[href='{placed['url']}']"))
    assert row.text_content().endswith(f"2024 · Event: {events[0]['name']}")
    alone = page.locator("#list li", has_text="In no event or story").count()
    assert alone == sum(a["story"] is None for a in articles) > 0


def test_a_long_story_folds_its_lone_articles_but_not_one_that_is_searched_for(opened, tmp_path):
    events = [article(f"Event {id}", 20 * (id - 1), id, 1) for id in (1, 1, 2, 2)]
    asides = [article(f"Aside {day}", day, story=1) for day in range(1, 30) if day != 20]
    report = invented_run(tmp_path, events + asides)

    page = opened(report, "#story-1")
    assert texts(page, "summary") == ["19 articles in no event", "9 articles in no event"]
    assert page.locator("li.article:visible").count() == 0
    page = opened(report, "#story-1?q=aside+25")
    assert page.locator("li.article:visible").count() == 9
    assert texts(page, ".match a") == ["Aside 25"]
    page.click("#only")
    assert texts(page, ".chronology a") == ["Aside 25"]


def test_search_finds_whole_words_as_show_does(opened, tmp_path):
    named = [article(f"Event {n}", 0, n + 1) for n in range(len(HEADLINES))]
    others = [article(title, 1, n + 1) for n, title in enumerate(HEADLINES)]
    page = opened(invented_run(tmp_path, [*named, *others, article("A lone whale")]))

    for query, rows in FOUND.items():
        page.fill("#search", query)
        assert names(page) == [f"Event {n}" for n in rows], query
        if patterns := word_patterns(query):
            mask = holds_all(pa.chunked_array([HEADLINES]), patterns)
            assert pa.table({"n": range(10)}).filter(mask)["n"].to_pylist() == list(rows), query
    page.fill("#search", "generale")
    assert texts(page, "#list mark") == ["Générale"]

    page.fill("#search", "whale")
    page.keyboard.press("Enter")
    assert page.text_content(":focus") == "A lone whale"


def test_the_keyboard_reaches_every_row(opened, tmp_path):
    page = opened(invented_run(tmp_path, random_articles(2, events=105)))
    page.keyboard.press("/")
    for _ in range(110):
        page.keyboard.down("ArrowDown")
    page.keyboard.up("ArrowDown")
    assert len(names(page)) == 105
    assert page.text_content("#detail h2") == names(page)[-1]

    page.keyboard.press("Enter")
    assert page.get_attribute(":focus", "id") == "detail"
    page.keyboard.press("Escape")
    assert page.text_content(":focus bdi") == names(page)[-1]


def test_on_a_dark_phone_text_stays_text_and_nothing_scrolls_sideways(opened, tmp_path):
    odd = {"url": "javascript:document.title='ran'", "source": "\u2069\u202e" + MARKUP + "x" * 20}
    articles = [article(f"Ferry {MARKUP}{'y' * 80}", n, 1, id=f"id-{n}", **odd) for n in range(9)]
    report = invented_run(tmp_path, [*articles, *random_articles(3)], inputs=[MARKUP + "z" * 99])
    page = opened(report, color_scheme="dark", **PHONE)
    widths = "[document.documentElement, scroller, detail].map(e => e.scrollWidth - e.clientWidth)"
    page.evaluate("tabs.querySelectorAll('small').forEach((n) => { n.textContent = '150,000'; })")
    assert page.evaluate(widths) == [0, 0, 0]
    shade = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(shade)) < 50
    page.tap("#theme")
    assert int(page.evaluate(shade)) > 200

    page.locator("#bars button").first.tap()
    assert address(page) == "#?from=2024-02-26&to=2024-03-03"
    page.tap("#search")
    page.keyboard.type("ferry")
    box = page.locator("a.row").bounding_box()
    assert 0 < box["y"] < 568 / 3  # above a keyboard
    place = page.evaluate("scrollY")
    page.tap("a.row")
    assert page.locator("#detail").bounding_box()["y"] == 0
    assert page.evaluate(widths) == [0, 0, 0]
    assert page.text_content("#detail li.article").count(MARKUP) == 2
    assert page.locator("img, [href^=javascript]").count() == 0
    page.tap("#close")
    assert page.evaluate("scrollY") == place

    page.set_viewport_size({"width": 2000, "height": 800})
    page.click("a.row")
    first, last = page.evaluate(
        """[0, 3].map((letter) => {
          const range = new Range(), id = detail.querySelector('li.article small bdi:last-child');
          range.setStart(id.firstChild, letter); range.setEnd(id.firstChild, letter + 1);
          return range.getBoundingClientRect().x;
        })"""
    )
    assert first < last  # the id after the source still reads from left to right


def test_what_does_not_fit_is_one_command_away(opened, commonality, tmp_path, monkeypatch):
    monkeypatch.setattr(report_articles, "MOST_ARTICLES", 5)
    monkeypatch.setattr(levels, "LISTING_BYTES", 1)
    articles = [article(f"Report {n} of O'Neill", n % 7, 1) for n in range(629)]
    articles += [article("A small event", 0, 2)] * 2
    report = invented_run(tmp_path / "it's a $(run)", articles)
    page = opened(report, "#event-1")

    def output(notice):
        program, *arguments = shlex.split(page.text_content(f"{notice} code"))
        result = commonality(*arguments)
        assert (program, result.code) == ("commonality", 0), result.err
        return result.out

    assert "5 of 629" in page.text_content("#left-out") and len(links(page)) == 5
    assert output("#left-out").count("https://example.org/") == 629
    assert "Report 0" in output("#undescribed")
    page.fill("#from", "2024-03-07")
    assert figures(page) == ["89 of 629"]
    page.fill("#search", "-O'Neill; report")
    assert "Report 0" in output("#partial")
    page = opened(report, "#event-2")
    assert "A small event" in output("#detail .notice")
    page = opened(report, "#story-1")
    assert output("#left-out").count("https://example.org/") == 629


def test_without_dates_there_is_no_timeline(opened, run_of):
    run = run_of(lambda row: row | {"date": None})
    page = opened(run / "report.html", "#story-1?sort=latest")
    assert page.is_hidden("#timeline") and page.locator("li.event").count() > 0
    assert len(names(page)) == len(rows_of(run, "clusters"))


def test_a_run_with_no_events_says_what_to_try(opened, run_of):
    page = opened(run_of(lambda row: row["id"] == "news-001" and row) / "report.html")
    assert page.text_content("h1") == "0 events in 1 article"
    assert "--granularity -1" in page.text_content(".empty")
    page.click(".empty a")
    assert len(links(page, "#list")) == 1
