"""What changed since the last run, and ids that a run does not have."""

import shutil
from datetime import date

import pyarrow as pa
import pytest

from tests.report.browsing import names, texts
from tests.report.invented import article, invented_run
from tests.sample import FORMAT_1, manifest_of, rows_of

pytestmark = pytest.mark.slow

SIZES = {1: 19, 2: 12, 3: 4, 4: 9, 5: 3}
LINEAGE = [
    ("previous", "cluster", "relation", "shared", "previous_name", "previous_size", "added"),
    (1, 1, "continued", 16, "Event 1", 158, 3),
    (2, 2, "continued", 7, "Its old name", 7, 5),
    (None, 3, "new", 0, None, None, 4),
    (4, 4, "continued", 5, "Event 4", 5, 0),
    (6, 4, "merged", 4, "Event 6", 4, 0),
    (1, 5, "split", 3, "Event 1", 158, 0),
    (7, None, "ended", 0, "Event 7", 2, 0),
]
HISTORY = [
    ("cluster", "name", "size", "last_run", "merged_into"),
    *((id, f"Event {id}", size, 3, None) for id, size in SIZES.items()),
    (6, "Event 6", 4, 2, 4),
    (7, "Event 7", 2, 2, None),
    (8, "Event 8", 2, 1, 6),
    (9, "Event 9", 2, 1, None),
]


@pytest.fixture
def third_run(tmp_path):
    articles = [article(f"Event {id}", 0, id) for id, size in SIZES.items() for _ in range(size)]
    tables = {
        name: pa.table(list(map(list, zip(*rows[1:], strict=True))), rows[0])
        for name, rows in {"lineage": LINEAGE, "events": HISTORY}.items()
    }
    before = {"run": 2, "created": "2024-03-09T23:30:00+00:00"}
    return invented_run(tmp_path, articles, tables=tables, run=3, previous_run=before)


def test_each_kind_of_change_filters_the_list(opened, third_run):
    page = opened(third_run)
    assert "9 Mar 2024" in page.text_content("#since")
    for change, id in {"new": 3, "growing": 2, "merged": 4, "split": 5, "ended": 7}.items():
        page.click(f"#change-{change}")
        assert page.text_content(f"#change-{change}") == f"1 {change}"
        assert names(page) == [f"Event {id}"]
    page.click("#change-ended")
    assert len(names(page)) == len(SIZES)

    for id, sentences in {
        1: ["Fell from 158 to 19 articles: 3 arrived, 142 left."],
        2: ["Grew from 7 to 12 articles: 5 arrived. It was named Its old name."],
        4: ["Grew from 5 to 9 articles: 4 moved in.", "Took in 4 articles of Event 6 (event 6)."],
        5: ["Split from Event 1, with 3 of its 158 articles."],
    }.items():
        page.click(f"a.row[href='#event-{id}']")
        assert texts(page, "#detail .notice li") == sentences


@pytest.mark.parametrize(
    ("link", "said", "lead", "then"),
    [
        ("#event-8", "Event 8 was merged", "Event 4", "#event-4"),  # by way of 6
        ("#event-9", "Event 9 has ended", "Search for its name", "#?q=Event+9"),
        ("#event-99", "This report has no event 99", "All events", ""),
        ("#toString-1", "This address names no event or story", "All events", ""),
    ],
)
def test_an_id_that_is_gone_says_so_and_leads_on(opened, third_run, link, said, lead, then):
    page = opened(third_run, link)
    assert page.text_content("#detail h2") == said and page.title().startswith(said)
    page.locator("#detail a", has_text=lead).click()
    assert page.evaluate("location.hash") == then


def test_a_store_has_changes_from_its_second_run(opened, run_of):
    command = ("recluster", "--store")
    runs = run_of(lambda row: row["date"] < "2024-03-30" and row, command) / "runs"
    run_of(command=command)
    assert opened(runs / "1" / "report.html").is_hidden("#changes")

    page = opened(runs / "2" / "report.html", "#?change=new")
    made = date.fromisoformat(manifest_of(runs / "1")["created"][:10])
    assert f"of {made.day} {made:%b}" in page.text_content("#since")
    for tab, key, lineage, table in (
        ("event", "cluster", "lineage", "clusters"),
        ("story", "story", "story_lineage", "stories"),
    ):
        page.click(f"#tab-{tab}")
        new = {row[key] for row in rows_of(runs / "2", lineage) if row["relation"] == "new"}
        expected = [row["name"] for row in rows_of(runs / "2", table) if row[key] in new]
        assert sorted(names(page)) == sorted(expected) != []


@pytest.mark.parametrize("version", [1, 2])
def test_stored_formats_give_a_report(opened, commonality, tmp_path, version):
    store = shutil.copytree(FORMAT_1.with_name(f"format_{version}"), tmp_path / "store")
    assert commonality("report", store).code == 0
    clusters = rows_of(store / "runs" / "2", "clusters")

    page = opened(store / "runs" / "2" / "report.html", f"#event-{clusters[0]['cluster']}")

    assert names(page) == [row["name"] for row in clusters]
    assert page.locator("#detail li.article").count() == clusters[0]["size"]
    assert "run 1" in page.text_content("#since")
    assert page.locator("#tab-story").count() == version - 1
