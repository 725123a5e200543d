"""Two jobs on one folder, with the second running at every step of the first."""

import itertools
from contextlib import ExitStack

import pytest

from commonality_spark.engine.files import LocalFiles
from commonality_spark.store.folder import LostRace, whole_folder
from tests.sample import digest, manifest_of
from tests.store.faults import at_every_step

PARTS = ("one/part", "two")


class Job:
    def __init__(self, out, name):
        self.out, self.name, self.stack = out, name, ExitStack()
        self.started = self.won = False

    def start(self):
        self.started = True
        folder = self.stack.enter_context(whole_folder(LocalFiles(), str(self.out), "run", True))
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


@pytest.mark.parametrize("rival_starts", ["before", "meanwhile"])
def test_one_whole_result_is_left(rival_starts, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    for last in itertools.count():
        out = tmp_path / str(last)
        old, first, rival = (Job(out, name) for name in ("old", "first", "rival"))
        old.finish()
        if rival_starts == "before":
            rival.start()
        steps = itertools.count()

        def interrupt(_, steps=steps, last=last, rival=rival):
            if next(steps) == last:
                rival.finish()

        with at_every_step(interrupt):
            first.finish()
        if next(steps) <= last:
            rival.finish()
            break
        winner = manifest_of(out)["job"]
        assert winner in [job.name for job in (first, rival) if job.won]
        assert digest(out).keys() == {*PARTS, f"only-{winner}", "manifest.json"}
        assert {(out / part).read_text() for part in PARTS} == {winner}
        if rival_starts == "before":
            assert first.won != rival.won
    assert last > 20
