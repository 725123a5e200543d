import re

import pyarrow.parquet as pq
import pytest

from benchmarks.reading_results import chromium, chromium_path, repeated_report
from commonality_spark.store.reading import open_run
from tests.report.conftest import STORIES_AS_CLUSTERS

MARKUP = "</script><!--<img src=x onerror=\"document.title='ran'\">$style"
IN_TITLE = "<img/src='x'/onerror=document.title='ran'>"  # cleaning takes plainer markup off a title


def test_the_command_writes_the_same_page_again(commonality, run_of):
    report = run_of() / "report.html"
    first = report.read_bytes()
    report.unlink()

    assert commonality("report", report.parent).code == 0
    assert report.read_bytes() == first


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright")
    if not chromium_path():
        pytest.skip("needs chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser):
    """Opens a report. No page may raise an error or ask for anything but itself."""
    faults, pages = [], []

    def open_page(path, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def names(page):
    return page.locator("a.row bdi").all_text_contents()


@pytest.mark.slow
def test_each_event_shows_its_story(opened, run_of):
    run = run_of()
    stories = pq.read_table(run / "stories").to_pylist()
    page = opened(run / "report.html")
    assert f"Stories{len(stories)}" in page.text_content("#counts")
    folded = page.locator("summary.row bdi").all_text_contents()
    assert sorted(folded) == sorted(row["name"] for row in stories if len(row["events"]) > 1) != []
    for event in pq.read_table(run / "clusters").to_pylist():
        page.evaluate(f"openEvent('#event-{event['cluster']}')")
        assert f"story {event['parent']}" in page.text_content("#detail p")
        assert event["parent_name"] in page.text_content("#detail")


@pytest.mark.slow
def test_exploring_by_keyboard(opened, run_of):
    run = run_of(options=STORIES_AS_CLUSTERS)
    clusters = pq.read_table(run / "clusters").to_pylist()
    ferry = next(row for row in clusters if "Petrel" in row["terms"])
    page = opened(run / "report.html")
    assert page.text_content("h1") == f"{len(clusters)} events in 98 articles"
    assert sorted(names(page)) == sorted(row["name"] for row in clusters)
    assert page.locator("a.lane").count() == len(clusters)
    assert "one_off" in page.text_content("#reasons")

    page.keyboard.type("/petrel FIRE")
    assert names(page) == [ferry["name"]]
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_selector("#detail:focus")
    assert page.locator("#detail .quotes li").all_text_contents() == ferry["key_sentences"]
    links = page.eval_on_selector_all("#detail a[target]", "all => all.map(a => a.href)")
    assert links == [each["url"] for each in ferry["representatives"]]
    page.keyboard.press("Escape")
    assert page.text_content(":focus bdi") == ferry["name"]

    page.reload()
    assert page.text_content("#detail h2") == ferry["name"]
    page.fill("#search", "")
    page.evaluate("document.getElementById('grouped').checked = false")
    page.select_option("#sort", "earliest")
    assert names(page) == [row["name"] for row in sorted(clusters, key=lambda r: r["first_date"])]


@pytest.mark.slow
def test_text_stays_text_even_on_a_dark_phone(opened, run_of):
    changed = {"url": "javascript:document.title='ran'", "source": MARKUP + "x" * 200}
    run = run_of(
        lambda row: row | changed | {"title": row["title"].replace(" ", f" {IN_TITLE} ", 1)}
    )

    page = opened(run / "report.html", viewport={"width": 360, "height": 700}, color_scheme="dark")

    shown = page.text_content("#detail .links li")
    assert (shown.count(IN_TITLE), shown.count(MARKUP)) == (1, 1)
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    shade = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert int(page.evaluate(shade)) < 50
    page.click("#theme")
    assert int(page.evaluate(shade)) > 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "title"),
    [
        (lambda row: row | {"date": None}, r"\d+ events in 98 articles"),
        (lambda row: row["id"] == "news-001" and row, "0 events in 1 article"),
    ],
)
def test_without_dates_or_events(opened, run_of, edit, title):
    page = opened(run_of(edit) / "report.html")
    assert re.fullmatch(title, page.text_content("h1")) and page.is_hidden("#timeline")


@pytest.mark.slow
def test_what_a_recluster_changed(opened, run_of):
    command = ("recluster", "--store")
    run_of(lambda row: row["date"] < "2024-03-30" and row, command, STORIES_AS_CLUSTERS)
    store = run_of(command=command, options=STORIES_AS_CLUSTERS)
    lineage = pq.read_table(store / "runs" / "2" / "lineage").to_pylist()

    page = opened(store / "runs" / "2" / "report.html")

    assert "Halden" in page.text_content("#changes-new")
    growth = sorted(row["added"] for row in lineage if row["relation"] == "continued")[::-1]
    figures = page.locator("#changes-growing .figure").all_text_contents()
    assert figures == [f"+{added}" for added in growth if added] != []


@pytest.mark.slow
def test_a_huge_run_stays_small_and_says_what_is_missing(opened, run_of, tmp_path):
    path = tmp_path / "huge.html"
    path.write_bytes(repeated_report(open_run(run_of()), 100_000).encode())

    page = opened(path)

    assert path.stat().st_size < 20_000_000
    figures = re.findall(r"\d[\d,]*", page.text_content("#left-out"))
    assert sum(int(figure.replace(",", "")) for figure in figures) == 100_000
    page.locator("summary.row").nth(1).click()
    page.evaluate("location.hash = `#event-${events.at(-1).id}`")
    page.wait_for_selector("#detail .notice")
