import json

import pytest

from benchmarks.report import READY, chromium, chromium_path
from tests.sample import sample_rows

STORIES_AS_CLUSTERS = ("--granularity", -1)


def with_many_events():
    """The sample with every third article reprinted, so that each story has several events."""
    rows = sample_rows()
    return rows + [row | {key: f"{row[key]}-2" for key in ("id", "url")} for row in rows[::3]]


@pytest.fixture
def run_of(commonality, tmp_path):
    """Clusters the sample, after `edit` has changed each row, or dropped it by giving None."""

    def run(edit=lambda row: row, command=("cluster", "--out"), options=(), rows=None):
        archive, out = tmp_path / "in.jsonl", tmp_path / "run"
        archive.write_text(
            "\n".join(map(json.dumps, filter(None, map(edit, rows or sample_rows()))))
        )
        result = commonality(command[0], archive, command[1], out, *options)
        assert result.code == 0, result.err
        return out

    return run


@pytest.fixture(scope="module")
def browser():
    """Playwright's event loop must not outlive the module."""
    pytest.importorskip("playwright")
    if not chromium_path():
        pytest.skip("needs chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser):
    """Opens a report in Chromium. No page may raise an error or ask for anything but itself."""
    faults, pages = [], []

    def open_page(path, address="", **options):
        page, own = browser.new_page(**options), path.as_uri()
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(own + address)
        page.wait_for_selector(READY)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
