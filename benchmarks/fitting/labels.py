"""The labelled articles: the corpora's own labels, and the model-made ones in benchmarks/labels."""

import csv
import hashlib
import re
import sys
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from benchmarks.archives import ARCHIVES
from benchmarks.corpora import read_rows
from benchmarks.peers import read_articles

REAL_ARCHIVE = ARCHIVES / "real"
EVENT_CORPORA = (
    *("allsides", "gunviolence", "uci_march18", "uci_april15", "groundnews"),
    *("ecbplus", "fnc1_stories", "longtail", "googlenews_ts"),
)
STORY_CORPORA = ("timeline17", "tdt2_bow", "zh_eventmonitor")
PARTLY_LABELLED = ("jawikinews", "reuters21578")  # a thin archive, and one full of templates
SEARCHED = tuple(f"searched {number}" for number in range(7))
# The corpora that each fold scores, and those that it also hides since they share articles.
CORPUS_FOLDS = (
    (("uci_march18", "uci_april15", "zh_eventmonitor"), ()),
    (("ecbplus", "jawikinews"), ("longtail",)),
    (("allsides", "googlenews_ts"), ()),
    (("gunviolence", "timeline17"), ()),
    (("groundnews", "tdt2_bow"), ()),
    (("fnc1_stories", "reuters21578"), ("longtail",)),
    (("longtail",), ("ecbplus", "fnc1_stories")),
)
RESERVED = (
    ("2008-09-01", "2008-09-30"),
    ("2010-04-26", "2010-05-09"),
    ("2013-02-01", "2013-02-28"),
)
OPENING = 300  # characters of a text that a search reads
_FOLDER = Path(__file__).resolve().parents[1] / "labels"


def labelled_corpus(name):
    """Its rows, with their `source`, `event` and `story`; a story corpus has no events."""
    if name in PARTLY_LABELLED:
        return [row | _own_label(name, row) for row in read_rows(name)]
    stories = _by_article("allsides_stories") if name == "allsides" else {}
    return [
        row
        | {
            "source": name,
            "event": row["label"] if name in EVENT_CORPORA else None,
            "story": stories.get(_key(row), {}).get("story", f"label {row['label']}"),
        }
        for row in read_rows(name)
    ]


@cache
def real_archive():
    """Likewise; `source` is the fortnight, and is None outside the labelled ones.

    A `story` is one fortnight's. Its `chain` is the same in all fortnights that it runs through.
    """
    if not REAL_ARCHIVE.exists():
        sys.exit(f"Write the real archive to {REAL_ARCHIVE} first; docs/benchmarks.md says how.")
    rows, ours = list(read_articles(REAL_ARCHIVE)), _by_article("fortnights")
    for row in rows:
        row.update(source=row["fortnight"], event=row["label"], story=row["parent"])
        if label := ours.get(_key(row)):
            name = label["fortnight"]
            row.update(
                source=name, event=f"{name}:{label['event']}", story=f"{name}:{label['story']}"
            )
    marked = _by_article("chains")
    chains = {row["story"]: marked[_key(row)]["chain"] for row in rows if _key(row) in marked}
    for row in rows:
        row["chain"] = chains.get(row["story"], row["story"])
    return rows


def searched_corpora():
    """By name, the rows of corpora that are a few long stories each, as searches find them."""
    searches = tomllib.loads((_FOLDER / "searches.toml").read_text())
    stories = defaultdict(list)
    for row in real_archive():
        if not any(first <= row["date"] <= last for first, last in RESERVED):
            found = [name for name, search in searches.items() if _finds(search, row)]
            if len(found) == 1:
                stories[found[0]].append(row)
    return {
        source: [
            row | {"source": source, "event": None, "story": name, "chain": name}
            for name in list(searches)[number :: len(SEARCHED)]
            for row in stories[name]
        ]
        for number, source in enumerate(SEARCHED)
    }


def _finds(search, row):
    if not search["from"] <= row["date"] <= search["to"]:
        return False
    pattern = re.compile(search["words"], re.IGNORECASE)
    return pattern.search(row["title"]) or pattern.search(row["text"][:OPENING])


def shared_fortnights():
    """Those that come with the real archive."""
    return sorted({row["fortnight"] for row in real_archive()} - {None})


def own_fortnights():
    return sorted({label["fortnight"] for label in _by_article("fortnights").values()})


def _own_label(name, row):
    label = _by_article(name).get(_key(row))
    if label is None:
        return dict.fromkeys(("source", "event", "story"))
    return {"source": name, "event": label["event"], "story": label["story"]}


def _key(row):
    return hashlib.sha256(row["id"].encode()).hexdigest()[:12]


@cache
def _by_article(name):
    with (_FOLDER / f"{name}.csv").open(newline="") as table:
        return {row["article"]: row for row in csv.DictReader(table)}
