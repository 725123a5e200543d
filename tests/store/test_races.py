"""Two jobs on one folder or one run number, with the second running at every step of the first."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from commonality_spark.engine.files import LocalFiles
from commonality_spark.store.commit import LostRace, elect
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.runs import Store
from tests.sample import digest, manifest_of
from tests.store.faults import ObjectStore, at_every_step

PARTS = ("one/part", "two")


class Job:
    def __init__(self, opening, name):
        self.opening, self.name, self.stack = opening, name, ExitStack()
        self.started = self.won = False

    def start(self):
        self.started = True
        folder = self.stack.enter_context(self.opening)
        folder.manifest["job"] = self.name
        for part in (*PARTS, f"only-{self.name}"):
            folder.write_bytes(part, self.name.encode())

    def finish(self):
        try:
            with self.stack:
                if not self.started:
                    self.start()
        except LostRace:
            return
        self.won = True


def race(opening, rival_starts, last):
    """The names of the jobs that succeed; None once the first job has fewer steps than `last`."""
    first, rival = (Job(opening(), name) for name in ("first", "rival"))
    if rival_starts == "before":
        rival.start()
    steps = itertools.count()
    with at_every_step(lambda _: next(steps) == last and rival.finish()):
        first.finish()
    if next(steps) <= last:
        rival.finish()
        return None
    return [job.name for job in (first, rival) if job.won]


def whole_result(out):
    winner = manifest_of(out)["job"]
    assert digest(out).keys() == {*PARTS, f"only-{winner}", "manifest.json"}
    assert {(out / part).read_text() for part in PARTS} == {winner}
    return winner


@pytest.fixture(autouse=True)
def no_flushing(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)


@pytest.mark.parametrize("files", [LocalFiles(), ObjectStore()], ids=["disk", "objects"])
@pytest.mark.parametrize("rival_starts", ["before", "meanwhile"])
class TestOneWholeResultIsLeft:
    def test_in_a_folder(self, files, rival_starts, tmp_path):
        for last in itertools.count():
            opening = partial(whole_folder, files, str(tmp_path / str(last)), "run", True)
            Job(opening(), "old").finish()
            if (winners := race(opening, rival_starts, last)) is None:
                break
            assert whole_result(tmp_path / str(last)) in winners
            assert len(winners) == 1 or rival_starts == "meanwhile"  # then it overwrote the first
        assert last > 20

    def test_in_a_store(self, files, rival_starts, tmp_path):
        for last in itertools.count():
            store = Store(files, str(tmp_path / str(last)))
            if (winners := race(partial(store.new_run, 1), rival_starts, last)) is None:
                break
            assert winners == [whole_result(tmp_path / str(last) / "runs" / "1")]
        assert last > 20


@pytest.mark.parametrize("seed", range(30))
def test_all_who_take_part_elect_the_same_job(seed, tmp_path):
    generator = random.Random(seed)

    class Slow(LocalFiles):
        def list(self, uri):
            time.sleep(generator.choice([0, 0, 0.001]))
            names = super().list(uri)
            time.sleep(generator.choice([0, 0, 0.001]))
            return names

    with ThreadPoolExecutor(4) as pool:
        elected = set(pool.map(partial(elect, Slow(), str(tmp_path)), "dcba"))
    assert len(elected) == 1 and elected < set("abcd")
