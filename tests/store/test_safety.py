"""Kills, full disks and rivals."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from commonality_spark.engine.files import LocalFiles
from commonality_spark.store.commit import LostRace
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.reading import open_run
from commonality_spark.store.runs import Store
from tests.sample import SAMPLE, digest, rows_of, sample_rows, write_rows
from tests.store.faults import ObjectStore, at_every_step

TABLES = ("assignments", "clusters", "lineage", "events")
ROOT = SAMPLE.parents[1]


@pytest.fixture
def template(commonality, tmp_path):
    """A store with one run, of part of the sample."""
    earlier = write_rows(tmp_path / "earlier.jsonl", sample_rows()[:60])
    assert commonality("recluster", earlier, "--store", tmp_path / "template").code == 0
    return tmp_path / "template"


def contents(run, tables=TABLES):
    return {name: sorted(rows_of(run, name), key=repr) for name in tables}


def kill_at_each_step(template, copies, *arguments):
    command = [sys.executable, "-m", "tests.store.faults", template, copies, *arguments]
    subprocess.run(command, check=True, cwd=ROOT, stdout=subprocess.DEVNULL)
    return sorted(copies.glob("killed-*"))


def check_recovery(commonality, store, template, expected):
    """The number of the latest run after the fault."""
    number = open_run(store).manifest["run"]
    if number == 1:
        assert digest(store / "runs" / "1") == digest(template / "runs" / "1")
    else:
        assert contents(store / "runs" / "2") == expected
    assert commonality("recluster", SAMPLE, "--store", store, "--keep", 1).code == 0
    assert contents(store / "runs" / "2") == expected
    assert (store / "LATEST").read_text() == "2\n"
    others = {path for path in digest(store) if not path.startswith("runs/2/")}
    stories = [row["story"] for row in rows_of(store / "runs" / "2", "stories")]
    assert others == {"LATEST", f".highest-id/{max(len(expected['events']), *stories)}"}
    return number


@pytest.mark.slow
def test_a_kill_at_any_step_of_recluster(commonality, template, tmp_path):
    arguments = ["recluster", SAMPLE, "--store", "{}", "--keep", "1"]
    killed = kill_at_each_step(template, tmp_path / "copies", *arguments)
    expected = contents(tmp_path / "copies" / "whole" / "runs" / "2")
    reached = [check_recovery(commonality, store, template, expected) for store in killed]
    assert reached.count(1) > 15
    assert reached.count(2) > 3


@pytest.mark.slow
def test_a_kill_at_any_step_of_an_overwrite(commonality, tmp_path):
    earlier = write_rows(tmp_path / "earlier.jsonl", sample_rows()[:60])
    commonality("cluster", earlier, "--out", tmp_path / "old")
    arguments = ["cluster", SAMPLE, "--out", "{}", "--overwrite"]
    killed = kill_at_each_step(tmp_path / "old", tmp_path / "copies", *arguments)
    old, new = (contents(tmp_path / name, TABLES[:2]) for name in ("old", "copies/whole"))
    assert len(killed) > 30
    for run in killed:
        if (run / "manifest.json").exists():
            assert contents(run, TABLES[:2]) in (old, new)
        assert commonality("cluster", SAMPLE, "--out", run, "--overwrite").code == 0
        assert digest(run).keys() == {*open_run(run).manifest["files"], "manifest.json"}
        assert contents(run, TABLES[:2]) == new


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_real_job_is_stopped_while_it_writes(commonality, template, tmp_path, stop):
    store, whole = (shutil.copytree(template, tmp_path / name) for name in ("store", "whole"))
    commonality("recluster", SAMPLE, "--store", whole)
    command = [sys.executable, "-m", "commonality_spark", "recluster", SAMPLE, "--store", store]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    options = {"stderr": subprocess.PIPE, "text": True, "cwd": ROOT, "env": environment}
    with subprocess.Popen(command, start_new_session=True, **options) as job:
        assert any("describe: done" in line for line in job.stderr)
        (os.killpg if stop == signal.SIGKILL else os.kill)(job.pid, stop)
        assert "Traceback" not in job.stderr.read()
    assert job.returncode == (-stop if stop == signal.SIGKILL else 1)
    assert check_recovery(commonality, store, template, contents(whole / "runs" / "2")) == 1


@pytest.mark.slow
def test_a_disk_that_fills_at_any_write(commonality, template, tmp_path):
    whole = shutil.copytree(template, tmp_path / "whole")
    commonality("recluster", SAMPLE, "--store", whole)
    for room in itertools.count():
        store, writes = shutil.copytree(template, tmp_path / str(room)), itertools.count()

        def fill(step, writes=writes, room=room):
            if step == "write_bytes" and next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        with at_every_step(fill):
            result = commonality("recluster", SAMPLE, "--store", store, "--keep", 1)
        if result.code == 0:
            break
        assert (result.code, "No space left" in result.err) == (1, True)
        assert "Traceback" not in result.err
        if open_run(store).manifest["run"] == 1:
            assert digest(store) == digest(template)  # the space is given back
        check_recovery(commonality, store, template, contents(whole / "runs" / "2"))
    assert room > 8


def commit(store, text, keep=None):
    latest = store.latest()
    with store.new_run(latest.manifest["run"] + 1 if latest else 1) as folder:
        folder.write_bytes("text", text)
    store.tidy(keep)


@pytest.mark.parametrize("rival_runs", [1, 3])
def test_a_slow_job_loses_even_if_its_number_was_pruned(tmp_path, rival_runs):
    store = Store(LocalFiles(), str(tmp_path))
    with pytest.raises(LostRace, match="run again"), store.new_run(1) as slow:
        slow.write_bytes("first half", b"slow")
        for _ in range(rival_runs):
            commit(store, b"rival", keep=1)
        slow.write_bytes("second half", b"slow")
    kept = {f"runs/{rival_runs}/{name}" for name in ("text", "manifest.json")}
    assert digest(tmp_path).keys() == {"LATEST", *kept}


@pytest.mark.parametrize("files", [LocalFiles(), ObjectStore()], ids=["disk", "objects"])
def test_of_jobs_that_commit_at_once_exactly_one_wins(files, tmp_path):
    store, jobs = Store(files, str(tmp_path)), 4
    together = threading.Barrier(jobs)

    def attempt(number, name):
        try:
            with store.new_run(number) as folder:
                folder.write_bytes("text", name)
                together.wait(timeout=60)
        except LostRace:
            return None
        store.tidy(keep=2)
        return name

    with ThreadPoolExecutor(jobs) as pool:
        for number in range(1, 20):
            names = pool.map(attempt, [number] * jobs, [b"%d" % job for job in range(jobs)])
            (winner,) = filter(None, names)
            assert open_run(tmp_path).read_bytes("text") == winner
            assert (tmp_path / "LATEST").read_text() == f"{number}\n"


def test_on_an_object_store_the_manifest_is_the_commit(tmp_path):
    store = Store(ObjectStore(), str(tmp_path))
    commit(store, b"first")
    write_rows(tmp_path / "runs" / "2" / "left by a kill", [])
    assert store.latest().read_bytes("text") == b"first"
    commit(store, b"second", keep=1)
    assert digest(tmp_path).keys() == {"LATEST", "runs/2/text", "runs/2/manifest.json"}
    assert store.latest().read_bytes("text") == b"second"


def test_a_run_that_lost_a_table_is_not_committed(tmp_path):
    store = Store(LocalFiles(), str(tmp_path))
    with pytest.raises(OSError, match="table/part vanished"), store.new_run(1) as folder:
        folder.write_bytes("table/part", b"rows")
        shutil.rmtree(Path(folder.uri, "table"))
    assert (store.latest(), digest(tmp_path)) == (None, {})


def test_a_run_that_a_move_cut_short_is_not_committed(tmp_path):
    class Lossy(ObjectStore):
        def rename(self, source, target):
            super().rename(source, target)
            if target.endswith("table"):
                self.delete(f"{target}/second")

    store = Store(Lossy(), str(tmp_path))
    with pytest.raises(OSError, match="table/second did not reach"), store.new_run(1) as folder:
        for name in ("first", "second"):
            folder.write_bytes(f"table/{name}", b"rows")
    assert store.latest() is None


def test_carried_parts_outlive_their_run_and_change_alone(tmp_path):
    store = Store(LocalFiles(), str(tmp_path))
    with store.new_run(1) as folder:
        for name in ("table/a", "table/b", "tables/c"):
            folder.write_bytes(name, name.encode())
    with store.new_run(2) as folder:
        folder.carry(store.latest(), "table")
        folder.carry(store.latest(), "tables/c", to="other")
        folder.write_bytes("table/b", b"new")
    assert (tmp_path / "runs/1/table/b").read_bytes() == b"table/b"
    store.tidy(keep=1)
    run = store.latest()
    carried = {name: run.read_bytes(name) for name in run.manifest["files"]}
    assert carried == {"table/a": b"table/a", "table/b": b"new", "other": b"tables/c"}


def test_the_slower_of_two_jobs_on_one_folder_leaves_the_first_result(tmp_path):
    files, out = LocalFiles(), str(tmp_path / "out")
    with pytest.raises(LostRace), whole_folder(files, out, "run", True) as slow:
        with whole_folder(files, out, "run", True) as quick:
            quick.write_bytes("text", b"quick")
        slow.write_bytes("text", b"slow")
    assert open_run(out).read_bytes("text") == b"quick"


def test_an_overwrite_keeps_a_link_and_drops_what_only_the_old_result_had(tmp_path):
    (tmp_path / "volume").mkdir()
    (tmp_path / "out").symlink_to(tmp_path / "volume")
    for name in ("old/part", "new/part"):
        with whole_folder(LocalFiles(), str(tmp_path / "out"), "run", True) as folder:
            folder.write_bytes(name, b"x")
    assert digest(tmp_path / "volume").keys() == {"new/part", "manifest.json"}


def test_a_manifest_names_its_inputs_without_their_passwords(tmp_path):
    plain = ["a:b@c.jsonl", "hdfs://host:8020/news", "abfss://box@account/news"]
    with whole_folder(LocalFiles(), str(tmp_path), "run") as folder:
        folder.manifest["inputs"] = [*plain, "s3a://key:se/cret@bucket/news"]
    assert open_run(tmp_path).manifest["inputs"] == [*plain, "s3a://bucket/news"]
