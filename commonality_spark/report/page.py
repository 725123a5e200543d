"""report.html: a run's tables, with the style and script that show them, in one file."""

import base64
import hashlib
import shlex
from importlib.resources import files
from pathlib import PurePosixPath
from string import Template
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.engine.files import is_local, local_path
from commonality_spark.report import changes
from commonality_spark.report.articles import read_articles
from commonality_spark.report.levels import descriptions, listing
from commonality_spark.report.packing import packed
from commonality_spark.store.folder import Folder, without_password
from commonality_spark.store.layout import REPORT
from commonality_spark.store.levels import EVENTS, STORIES
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import has_stories

_SCRIPTS = (
    "elements data address search results calendar bars rows changes overview detail list main"
)


def write_report(folder: Folder) -> None:
    """Add the page to a run whose tables are written, but which is not yet sealed."""
    run = Run(folder.uri, folder.manifest | {"files": folder.files.sizes(folder.uri)}, folder.files)
    folder.write_bytes(REPORT, render_report(run, folder.destination))


def render_report(run: Run, uri: str) -> bytes:
    """`uri` is the run's place in the commands that the page gives for what it leaves out."""
    tables = page_tables(run)
    facts = _facts(run)
    if not _is_whole(run, tables):  # else the page names no path
        facts["folder"] = _as_shell_word(uri)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS.split())
    before, after = _asset("page.html").split("$tables\n")
    head = Template(before).substitute(
        style=_asset("page.css"),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no `<`, no text can end the element that holds it.
        facts=orjson.dumps(facts).decode().replace("<", r"\u003c"),
    )
    columns = (part for name, table in tables.items() for part in packed(name, table))
    return b"".join([head.encode(), *columns, Template(after).substitute(script=script).encode()])


def page_tables(run: Run) -> dict[str, pa.Table]:
    """By the names that assets/data.js knows. A listed event's story is listed too."""
    events = listing(run, EVENTS, wanted=changes.most_changed(run, EVENTS))
    stories, listed = events.slice(0, 0), {EVENTS: events}
    if has_stories(run):
        wanted = events["parent"].chunks + changes.most_changed(run, STORIES).chunks
        stories = listing(run, STORIES, wanted=pa.chunked_array(wanted, pa.int64()))
        events = events.filter(pc.is_in(events["parent"], stories["id"]))
        listed = {EVENTS: events, STORIES: stories}
    articles = read_articles(run, events, stories)
    tables = {"articles": articles.held, "counts": articles.counts}
    for level, groups in listed.items():
        name = "event" if level is EVENTS else "story"
        tables[name] = groups.drop_columns(["first_date", "last_date", "wanted"])
        tables[f"{name}_descriptions"] = descriptions(run, level, groups)
        if changes.has_changes(run, level):
            tables[f"{name}_lineage"] = changes.lineage(run, level, groups)
            tables[f"{name}_former"] = changes.former(run, level)
    return tables


def _is_whole(run: Run, tables: dict[str, pa.Table]) -> bool:
    """An article is left out whenever its event or story is."""
    described = (table for name, table in tables.items() if name.endswith("_descriptions"))
    has_articles = len(tables["articles"]) == run.manifest["counts"]["accepted"]
    return has_articles and not any(table["terms"].null_count for table in described)


def _facts(run: Run) -> dict[str, Any]:
    manifest = run.manifest
    inputs = map(without_password, manifest.get("inputs", ())[:3])
    return {
        "inputs": [_printable(PurePosixPath(each).name) for each in inputs],
        "previousRun": manifest.get("previous_run"),
        **{name: manifest.get(name) for name in ("counts", "reasons", "run")},
    }


def _as_shell_word(uri: str) -> str:
    place = str(local_path(uri).absolute()) if is_local(uri) else without_password(uri)
    return _printable(shlex.quote(place))


def _printable(path: str) -> str:
    """A path may not be UTF-8."""
    return path.encode(errors="replace").decode()


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets").joinpath(name).read_text(encoding="utf-8")
