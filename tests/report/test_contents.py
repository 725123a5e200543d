"""What the file holds, read back without a browser."""

import base64
import gzip
import json
import random
import struct
from collections import Counter
from datetime import date
from itertools import accumulate, pairwise

import lxml.html
import pyarrow as pa
import pytest

from commonality_spark.report import articles as report_articles
from commonality_spark.report import levels
from commonality_spark.report.budget import descending, first_within
from commonality_spark.report.page import render_report
from commonality_spark.store.reading import open_run
from tests.report.invented import article, invented_run, numbered, random_articles
from tests.sample import rows_of


def contents(page):
    """Each table as rows, and the facts."""
    tree, tables = lxml.html.fromstring(page, parser=lxml.html.HTMLParser(huge_tree=True)), {}
    for element in tree.xpath("//script[@data-table]"):
        data, count = gzip.decompress(base64.b64decode(element.text)), int(element.get("data-rows"))
        values = struct.unpack_from(f"<{count}i", data)
        if element.get("data-kind") == "text":
            values = [data[a:b].decode() for a, b in pairwise(accumulate([4 * count, *values]))]
        rows = tables.setdefault(element.get("data-table"), [{} for _ in range(count)])
        for row, value in zip(rows, values, strict=True):
            row[element.get("data-column")] = None if value == -(2**31) else value
    return tables | {"facts": json.loads(tree.get_element_by_id("facts").text)}


def homes(page):
    """By the page's group numbers: an (event, story) pair of ids."""
    events = [(int(row["id"]), int(row["parent"])) for row in page["event"]]
    return [*events, *((None, int(row["id"])) for row in page["story"]), (None, None)]


def day(row):
    return row["date"] and (row["date"] - date(1970, 1, 1)).days


def test_every_article_is_there_in_date_order_with_its_link_and_its_groups(run_of):
    run = run_of()
    page = contents((run / "report.html").read_bytes())

    rows = sorted(rows_of(run, "assignments"), key=lambda row: (row["date"], row["id"]))
    assert [
        (row["title"], row["reference"], row["source"], row["date"], homes(page)[row["group"]])
        for row in page["articles"]
    ] == [(r["title"], r["url"], r["source"], day(r), (r["cluster"], r["story"])) for r in rows]
    assert str(run).encode() not in (run / "report.html").read_bytes()


@pytest.mark.parametrize("command", [("cluster", "--out"), ("recluster", "--store")])
def test_the_command_writes_the_same_page_again(commonality, run_of, monkeypatch, command):
    monkeypatch.setattr(report_articles, "MOST_ARTICLES", 50)  # so that it names its folder
    out = run_of(command=command)
    [report] = out.rglob("report.html")
    first = report.read_bytes()
    report.unlink()

    assert commonality("report", out).code == 0
    assert report.read_bytes() == first
    assert contents(first)["facts"]["folder"] == str(report.parent)


def test_untitled_articles_show_an_opening_or_their_id(run_of):
    run = run_of(lambda row: {key: row[key] for key in ("id", "text", "date")})
    page = contents((run / "report.html").read_bytes())

    known = [each for row in rows_of(run, "clusters") for each in row["representatives"]]
    assert {row["reference"]: row["opening"] for row in page["articles"]} == {
        row["id"]: "" for row in rows_of(run, "assignments")
    } | {each["id"]: each["headline"][:300] for each in known}


@pytest.mark.parametrize("seed", range(4))
def test_a_capped_page_counts_all_shares_its_room_and_ignores_the_parts(
    tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(levels, "LISTING_BYTES", 1500)
    monkeypatch.setattr(levels, "DESCRIPTION_BYTES", 200)
    monkeypatch.setattr(report_articles, "MOST_ARTICLES", 70)
    monkeypatch.setattr(report_articles, "ARTICLE_BYTES", 5000)
    articles = numbered(random_articles(seed))
    page, again = (
        contents(invented_run(tmp_path / str(parts), articles, parts).read_bytes())
        for parts in (1, 9)
    )
    assert page | {"facts": None} == again | {"facts": None}

    home = homes(page)
    events, stories = ({pair[level] for pair in home} for level in (0, 1))
    sizes = Counter(row["cluster"] for row in articles if row["cluster"])
    assert min(sizes[id] for id in events - {None}) >= max(sizes[id] for id in set(sizes) - events)
    assert stories == {int(row["id"]) for row in page["story"]} | {None}

    def listed(row):
        event, story = row["cluster"], row["story"]
        return event if event in events else None, story if story in stories else None

    counted = {(home[row["group"]], row["date"]): row["articles"] for row in page["counts"]}
    assert counted == Counter((listed(row), day(row)) for row in articles)
    by_link = {row["url"]: row for row in articles}
    held = [by_link[row["reference"]] for row in page["articles"]]
    assert 40 < len(held) <= 70
    assert [(r["cluster"], r["story"]) for r in held] == [
        home[r["group"]] for r in page["articles"]
    ]
    for event in events - {None}:
        best = max(row["score"] for row in articles if row["cluster"] == event)
        assert best in [row["score"] for row in held if row["cluster"] == event]


@pytest.mark.parametrize("seed", range(5))
def test_choosing_rows_holds_few_and_agrees_with_sorting_all(seed):
    rng = random.Random(seed)
    rows = [{"id": n, "size": rng.randrange(50), "cost": rng.randrange(1, 30)} for n in range(3000)]
    most_held = 0

    def cost(table):
        nonlocal most_held
        most_held = max(most_held, len(table))
        return table["cost"].to_numpy()

    batches = (pa.Table.from_pylist(rows[at : at + 20]) for at in range(0, len(rows), 20))
    kept = first_within(batches, 500, descending("size"), cost)

    rows.sort(key=lambda row: -row["size"])
    before = accumulate((row["cost"] for row in rows), initial=0)
    expected = [row["id"] for row, spent in zip(rows, before, strict=False) if spent < 500]
    assert sorted(kept["id"].to_pylist()) == sorted(expected)
    assert most_held < 150


def test_a_capped_page_lists_what_changed_before_what_is_large(tmp_path, monkeypatch):
    monkeypatch.setattr(levels, "LISTING_BYTES", 60)
    articles = [article("Report", 0, id, 1) for id in (1, 2, 3, 4) for _ in range(10 - id)]
    same = {"relation": "continued", "shared": 1, "previous_name": "Report", "previous_size": 1}
    lineage = [same | {"cluster": id, "previous": id, "added": id // 4} for id in (1, 2, 3, 4)]
    history = {"cluster": 1, "name": "Report", "size": 9, "last_run": 2, "merged_into": 0}
    tables = {"lineage": pa.Table.from_pylist(lineage), "events": pa.Table.from_pylist([history])}

    page = contents(invented_run(tmp_path, articles, tables=tables, run=2).read_bytes())

    assert [row["id"] for row in page["event"]] == ["1", "4"]
    assert page["story"][0]["events"] == 4


def test_no_one_row_can_swell_the_page(tmp_path):
    huge = {"url": "https://example.org/" + "u" * 10**5, "source": "é" * 10**5}
    page = contents(invented_run(tmp_path, [article("é" * 10**5, 0, 2**40, **huge)]).read_bytes())

    [row] = page["articles"]
    assert (row["title"], row["source"], row["reference"]) == ("é" * 300, "é" * 100, "a00000")
    assert (page["event"][0]["name"], page["event"][0]["id"]) == ("é" * 300, str(2**40))


def test_a_command_carries_no_password(tmp_path, monkeypatch):
    monkeypatch.setattr(report_articles, "MOST_ARTICLES", 5)
    invented_run(tmp_path, random_articles(0), inputs=["s3a://key:secret@news"])

    page = render_report(open_run(tmp_path), "s3a://key:secret@bucket/a run")

    assert b"secret" not in page
    assert contents(page)["facts"]["folder"] == "'s3a://bucket/a run'"
