"""Runs written by hand, in format 2, for sizes and histories that the sample does not have."""

import json
import random
from collections import defaultdict
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from commonality_spark.describe.schema import CLUSTER_SCHEMA, STORY_SCHEMA
from commonality_spark.report.page import render_report
from commonality_spark.store.reading import open_run
from commonality_spark.store.schemas import ASSIGNMENTS

START = date(2024, 3, 1)
_LISTS = ("terms", "pairs", "key_sentences", "representatives", "timeline", "related")


def article(title, day=0, cluster=None, story=None, **others):
    """An event is its own story, unless it is given another."""
    when = START + timedelta(day) if isinstance(day, int) else day
    return {"title": title, "date": when, "cluster": cluster, "story": story or cluster} | others


def random_articles(seed, events=60):
    """Events of many sizes, three to a story, with articles in only a story and in neither."""
    rng, articles = random.Random(seed), []
    for event in range(1, events + 1):
        story, start = event - (event - 1) % 3, rng.randrange(90)
        for n in range(2 + int(rng.paretovariate(1.2)) % 40):
            title, day = f"Event {event} report {n}" + " on" * rng.randrange(9), start + n % 5
            articles.append(article(title, day, event, story, score=rng.randrange(5) / 5))
        articles.append(article(f"Aside {event}", rng.choice([start, None]), story=story))
        articles.append(article(f"Alone {event}", rng.randrange(90)))
    return articles


def numbered(articles):
    return [
        {"id": f"a{n:05}", "score": 0.5, "url": f"https://example.org/{n}"} | row
        for n, row in enumerate(articles)
    ]


def _groups(articles, key):
    members = defaultdict(list)
    for row in sorted(articles, key=lambda row: row["id"]):
        members[row[key]].append(row)
    members.pop(None, None)
    for id, rows in members.items():
        dates = [row["date"] for row in rows if row["date"]]
        yield {name: [] for name in _LISTS} | {
            key: id,
            "parent": rows[0]["story"],
            "name": rows[0]["title"] if key == "cluster" else f"Story of {rows[0]['title']}",
            "events": sorted({row["cluster"] for row in rows} - {None}),
            "size": len(rows),
            "distinct_articles": len(rows),
            "sources": 1,
            "first_date": min(dates, default=None),
            "last_date": max(dates, default=None),
        }


def invented_run(folder, articles, parts=1, tables=None, **facts):
    """Writes the run and its report, and returns the report's path."""
    articles = numbered(articles)
    tables = {
        "assignments": pa.Table.from_pylist(articles, ASSIGNMENTS),
        "clusters": pa.Table.from_pylist(list(_groups(articles, "cluster")), CLUSTER_SCHEMA),
        "stories": pa.Table.from_pylist(list(_groups(articles, "story")), STORY_SCHEMA),
    } | (tables or {})
    for name, table in tables.items():
        (folder / name).mkdir(parents=True)
        order = random.Random(parts).sample(range(len(table)), len(table))
        for part in range(parts):
            rows = pa.array(order[part::parts], pa.int64())
            pq.write_table(table.take(rows), folder / name / f"part-{part:05}.parquet")
    assigned = sum(row["cluster"] is not None for row in articles)
    counts = {name: len(tables[name]) for name in ("clusters", "stories")} | {
        "accepted": len(articles),
        "assigned": assigned,
        "in_story": sum(row["story"] is not None for row in articles),
        "duplicates": 0,
        "rejected": 0,
    }
    manifest = {
        "format_version": 2,
        "kind": "run",
        "counts": counts,
        "reasons": {"one_off": len(articles) - assigned},
        "files": {str(p.relative_to(folder)): p.stat().st_size for p in folder.glob("*/*")},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest | facts))
    (folder / "report.html").write_bytes(render_report(open_run(folder), str(folder)))
    return folder / "report.html"
