"""Archives of a given size, even and skewed. They are written once, to $COMMONALITY_ARCHIVES."""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.corpora import SHARED, read_rows
from benchmarks.measure import ROOT
from benchmarks.peers import read_articles

ARCHIVES = Path(os.environ.get("COMMONALITY_ARCHIVES", ROOT / "build" / "archives")).resolve()
ARTICLES_A_FILE = 5000
SHIFT_DAYS = {"longer": 2600, "denser": 0}  # from one copy of the real archive to the next
GROWTHS = (*SHIFT_DAYS, "undated")


def archive(size):
    return _grown(str(size), size)


def grown(growth, size, source):
    """The real archive and copies of it in other words: after it, on its days, or with no dates."""
    name = f"{size}-{growth}"
    if growth == "undated":
        return _once(name, lambda folder: _without_dates(grown("denser", size, source), folder))
    return _grown(name, size, "--source", source, "--shift-days", str(SHIFT_DAYS[growth]))


def _grown(name, size, *options):
    grow = [sys.executable, SHARED / "tools" / "grow_archive.py", *options, str(size)]
    return _once(name, lambda folder: subprocess.run([*grow, folder], check=True))


def _without_dates(source, folder):
    folder.mkdir()
    for file in source.iterdir():
        lines = (json.dumps(row | {"date": None}) + "\n" for row in read_articles(file))
        (folder / file.name).write_text("".join(lines))


def labels_of(folder):
    return {row["id"]: row["label"] for row in read_articles(folder) if row.get("label")}


def skewed(case, size):
    return _once(f"{size}-{case}", lambda to: SKEWS[case](list(read_articles(archive(size))), to))


def _one_gzip(rows, folder):
    folder.mkdir()
    with gzip.open(folder / "all.jsonl.gz", "wt", compresslevel=6) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def _small_files(rows, folder):
    write_rows(rows, folder, articles_a_file=5)


def _huge_event(rows, folder):
    """Half the archive becomes distinct articles of one story, each 10 of its sentences."""
    story = read_rows("timeline17")
    story = [row for row in story if row["label"] == story[0]["label"]]
    sentences = sorted(
        {part for row in story for part in row["text"].split(". ") if len(part) > 60}
    )
    pick = random.Random(0)
    for row in rows[::2]:
        source = pick.choice(story)
        text = ". ".join(pick.sample(sentences, 10)) + "."
        row.update(title=source["title"], text=text, date=source["date"], label=None)
    write_rows(rows, folder)


def _copies(rows, folder):
    """Half the archive becomes one article."""
    typical = sorted(rows, key=lambda row: len(row["text"]))[len(rows) * 2 // 3] | {"label": None}
    rows[::2] = [typical | {"id": row["id"]} for row in rows[::2]]
    write_rows(rows, folder)


def _huge_article(rows, folder):
    """One more article: 5 MB without a full stop."""
    words = " ".join(row["text"] for row in rows[:5000]).split()
    text = " ".join(word for word in words if word.isascii() and word.isalpha())
    text = (text * (5_000_000 // len(text) + 1))[:5_000_000]
    write_rows([*rows, {"id": "huge", "title": "", "text": text}], folder)


SKEWS = {
    "one-gzip": _one_gzip,
    "small-files": _small_files,
    "huge-event": _huge_event,
    "copies": _copies,
    "huge-article": _huge_article,
}


def write_rows(rows, folder, articles_a_file=ARTICLES_A_FILE):
    folder.mkdir()
    for first in range(0, len(rows), articles_a_file):
        lines = (json.dumps(row) + "\n" for row in rows[first : first + articles_a_file])
        (folder / f"part-{first:09d}.jsonl").write_text("".join(lines))


def _once(name, write):
    folder, unfinished = ARCHIVES / name, ARCHIVES / f"{name}.unfinished"
    if not folder.exists():
        ARCHIVES.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(unfinished, ignore_errors=True)
        write(unfinished)
        unfinished.rename(folder)
    return folder
