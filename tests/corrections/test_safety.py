"""Edits and forgetting against kills and against other jobs, at every step of each."""

import itertools
import shutil
from contextlib import nullcontext

import pytest

import commonality_spark as cs
from commonality_spark.api import store as api
from commonality_spark.corrections import retrying
from commonality_spark.engine import session
from commonality_spark.engine.files import LocalFiles
from commonality_spark.engine.inline import InlineEngine
from tests.corrections.conftest import ROWS
from tests.corrections.decoding import files_with
from tests.corrections.test_forget import ID, SECRET, TRACES
from tests.sample import clusters_of
from tests.store.faults import ObjectStore, at_every_step

pytestmark = pytest.mark.slow

FEW = [*ROWS[:30], SECRET]


class Killed(BaseException):
    pass


@pytest.fixture
def template(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "open_engine", lambda *_, **__: nullcontext(InlineEngine()))
    monkeypatch.setattr(retrying.random, "uniform", lambda *_: 0)
    cs.recluster(FEW[1:], tmp_path / "template")
    cs.edit(tmp_path / "template").rename(1, "First")
    return tmp_path / "template"


def interrupted(template, job, rival, every):
    """Stores in which `job` met `rival` at one step. With no rival, it was killed there."""
    for last in itertools.count(0, every):
        store = shutil.copytree(template, template.with_name(f"copy-{last}"))
        steps, state = itertools.count(), {}

        def hook(_, steps=steps, state=state, last=last, store=store):
            if not rival and state:  # a dead job cleans nothing up
                raise Killed
            if not state and next(steps) == last:
                state["met"] = True
                if not rival:
                    raise Killed
                rival(store)

        try:
            with at_every_step(hook):
                job(store)
        except Killed:
            pass
        if not state:
            assert last > 3 * every
            return
        yield store
        shutil.rmtree(store)


def latest(store):
    return store / "runs" / str(max(int(each.name) for each in (store / "runs").iterdir()))


def move(store):
    cs.edit(store).move("e1-0", out=True)


def recluster(store):
    cs.recluster(FEW, store)


def forget(store):
    cs.forget(store, ID)


def test_a_killed_edit_is_whole_or_absent(template):
    for store in interrupted(template, move, None, every=7):
        is_made = len(cs.edit(store).corrections()) == 2
        recluster(store)
        assert (clusters_of(latest(store))["e1-0"] is None) == is_made


@pytest.mark.parametrize("files", [LocalFiles, ObjectStore])
def test_a_killed_forget_leaves_every_run_readable_and_is_finished(template, monkeypatch, files):
    if files is ObjectStore:  # an object appears whole or not at all
        whole = LocalFiles.write_bytes
        monkeypatch.setattr(ObjectStore, "write_bytes", whole, raising=False)
    monkeypatch.setattr(api, "files_at", lambda _: files())
    finishers = itertools.cycle([forget, recluster])
    for store in interrupted(template, forget, None, every=5):
        for run in (store / "runs").iterdir():
            assert str(cs.Result.load(run).show()) and cs.Result.load(run).explain("e1-0")
        was_asked = (
            any((store / ".forgetting/requests").glob("*")) or (store / "forgotten").exists()
        )
        next(finishers)(store) if was_asked else forget(store)
        assert files_with(store, *TRACES) == []


@pytest.mark.parametrize(
    ("job", "rival"),
    [(move, recluster), (recluster, move), (recluster, forget), (forget, recluster)],
)
def test_both_of_two_jobs_take_effect(template, job, rival):
    for store in interrupted(template, job, rival, every=17):
        events = clusters_of(latest(store))
        assert FEW[0]["id"] in events
        assert (events["e1-0"] is None) == (move in (job, rival))
        assert (files_with(store, *TRACES) == []) == (forget in (job, rival))


def test_a_forget_that_is_overtaken_by_another(template):
    def other(store):
        cs.forget(store, "e1-0")

    for store in interrupted(template, forget, other, every=13):
        assert files_with(store, *TRACES, "e1-0") == []
        recluster(store)
        assert set(clusters_of(latest(store))) == {row["id"] for row in FEW} - {ID, "e1-0"}
