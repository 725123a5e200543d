"""Reload, Back and shared links, in Chromium and in Firefox."""

import shutil

import pytest

from benchmarks.report import READY
from tests.report.browsing import address, screen
from tests.report.invented import invented_run, random_articles

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def open_in_firefox(tmp_path_factory):
    pytest.importorskip("marionette_driver")
    from tests.report.firefox import Tab, firefox

    path = shutil.which("firefox-esr") or pytest.skip("needs firefox-esr")
    with firefox(path, str(tmp_path_factory.mktemp("firefox"))) as driver:

        def open_page(report, link=""):
            page = Tab(driver, report.as_uri() + link)
            page.wait_for_selector(READY)
            return page

        yield open_page


@pytest.fixture(params=["opened", "open_in_firefox"], ids=["chromium", "firefox"])
def visit(request):
    return request.getfixturevalue(request.param)


def reload(page):
    page.reload()
    page.wait_for_selector(READY)


def travel(page, step):
    """A browser may report the step before the page has heard of it."""
    page.evaluate("addEventListener('hashchange', () => { document.body.id = 'moved'; })")
    step()
    page.wait_for_selector("#moved")
    page.evaluate("document.body.id = ''")


def test_reload_back_and_a_link_show_what_was_on_screen(visit, run_of):
    report = run_of() / "report.html"
    page = visit(report)
    steps = [
        lambda: page.click("#list li:nth-child(3) a"),
        lambda: page.type("#search", "ferry"),  # the event that was open must not come back
        lambda: page.press("#search", "Enter"),
        lambda: page.click("#detail a.story"),
        lambda: page.select_option("#sort", "latest"),
        lambda: page.click("#detail .chips a"),
        lambda: page.click("#title"),
        lambda: page.click("#bars button[title^='12 Mar']"),
        lambda: page.fill("#to", "2024-04-05"),
        lambda: page.click("#tab-story"),
        lambda: [page.press(each, "ArrowDown") for each in ("#search", "a.row")],
        lambda: page.click("#detail .bars button:has(i)"),
        lambda: page.click("#tab-article"),
    ]
    seen = [(address(page), screen(page))]
    for step in steps:
        step()
        seen.append((address(page), screen(page)))
        assert seen[-1][1] != seen[-2][1]
        reload(page)
        assert (address(page), screen(page)) == seen[-1]

    for earlier in seen[-2::-1]:
        travel(page, page.go_back)
        assert (address(page), screen(page)) == earlier
    travel(page, page.go_forward)
    assert screen(page) == seen[1][1]
    assert page.evaluate("document.title.startsWith(detail.querySelector('h2').textContent)")

    for link, shown in seen[3::3]:
        assert screen(visit(report, link)) == shown


def test_the_list_keeps_its_place(visit, tmp_path):
    report = invented_run(tmp_path, random_articles(0, events=150))
    page = visit(report)
    place = "[scrollY, scroller.scrollTop, list.children.length]"
    page.click("#more")
    page.evaluate("list.children[129].scrollIntoView({ block: 'center' })")
    before = page.evaluate(place)

    page.click("#list li:nth-child(130) a")
    assert page.evaluate(place) == before and before[1] > 1000
    link = address(page)
    reload(page)
    assert page.evaluate(place) == before
    page.type("#search", "aside")
    travel(page, page.go_back)
    assert page.evaluate(place) == before

    shared = visit(report, link)
    top = shared.evaluate("list.querySelector('[aria-current]').offsetTop - scroller.scrollTop")
    assert 0 < top < shared.evaluate("scroller.clientHeight") - 50


def test_a_spoilt_address_is_taken_for_what_it_is_worth(visit, tmp_path):
    report = invented_run(tmp_path, random_articles(0))
    spoilt = "#event-2?from=2024-02-30&to=soon&sort=constructor&change=new&list=%zz&other=1"

    shown = screen(visit(report, spoilt))

    assert shown == screen(visit(report, "#event-2"))
    assert shown["title"].startswith("Event 2 report 0")
