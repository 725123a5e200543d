import shutil
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from commonality_spark.cli import main
from commonality_spark.engine import session
from commonality_spark.engine.inline import InlineEngine
from tests.sample import clusters_of, rows_of, stories_of, write_rows
from tests.stretches.conftest import short_stretches
from tests.stretches.generated import check_lineage, check_tables, feed

__all__ = ["short_stretches"]

ROWS = feed(60)


@dataclass
class Desk:
    """A store, and the commands on it. Each new run's tables and lineage are checked."""

    store: Path
    commonality: Any

    @property
    def run(self):
        return self.store / "runs" / (self.store / "LATEST").read_text().strip()

    def recluster(self, rows=ROWS, *options):
        source = write_rows(self.store.parent / "in.jsonl", rows)
        return self._checked("recluster", source, "--store", self.store, *options)

    def edit(self, *arguments):
        return self._checked("edit", self.store, *arguments)

    def places(self):
        events, stories = clusters_of(self.run), stories_of(self.run)
        return {id: (events[id], stories[id]) for id in events}

    def event(self, article):
        return clusters_of(self.run)[article]

    def story(self, article):
        return stories_of(self.run)[article]

    def names(self, table="clusters", key="cluster"):
        return {row[key]: row["name"] for row in rows_of(self.run, table)}

    def _checked(self, *arguments):
        before = self.run if self.store.exists() else None
        result = self.commonality(*arguments)
        assert result.code == 0, result.err
        check_tables(self.run)
        ids = set(clusters_of(self.run))
        if before not in (None, self.run) and ids & set(clusters_of(before)):
            check_lineage(before, self.run)
        return result.out


@pytest.fixture(scope="session")
def first_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(session, "open_engine", lambda *_, **__: nullcontext(InlineEngine(2)))
        source = write_rows(folder / "in.jsonl", ROWS)
        assert main(["recluster", str(source), "--store", str(folder / "store")]) == 0
    return folder / "store"


@pytest.fixture
def desk(commonality, first_store, tmp_path):
    return Desk(shutil.copytree(first_store, tmp_path / "store"), commonality)


@pytest.fixture
def empty_desk(commonality, tmp_path):
    return Desk(tmp_path / "store", commonality)
