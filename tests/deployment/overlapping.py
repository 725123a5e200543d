"""Jobs that overlap on one store: python -m tests.deployment.overlapping STORE"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from commonality_spark.engine.files import files_at
from commonality_spark.store.commit import LostRace
from commonality_spark.store.runs import Store

PARTS = ("first/part", "second/part", "report.html")


def attempt(store, number, name, meanwhile=lambda: None):
    try:
        with store.new_run(number) as folder:
            folder.write_bytes(PARTS[0], name)
            meanwhile()
            for part in PARTS[1:]:
                folder.write_bytes(part, name)
            if latest := store.latest():
                folder.carry(latest, "first", to="carried")
    except LostRace:
        return None
    store.tidy(keep=2)
    return name


def check(store, number, winner):
    run = store.latest()
    assert run.manifest["run"] == number
    assert [run.read_bytes(part) for part in PARTS] == [winner] * len(PARTS)
    assert number == 1 or run.read_bytes("carried/part")


def main(uri):
    store = Store(files_at(uri), uri)
    assert attempt(store, 1, b"slow", lambda: attempt(store, 1, b"quick")) is None
    check(store, 1, b"quick")

    together = threading.Barrier(3, timeout=120)
    with ThreadPoolExecutor(3) as pool:
        for number in (2, 3, 4):
            jobs = [pool.submit(attempt, store, number, b"%d" % n, together.wait) for n in range(3)]
            (winner,) = filter(None, (job.result() for job in jobs))
            check(store, number, winner)

    def rename_until_killed(source, target, rename=store.files.rename):
        if target.endswith("second"):
            raise SystemExit
        rename(source, target)

    with pytest.raises(SystemExit), patch.object(store.files, "rename", rename_until_killed):
        attempt(store, 5, b"killed")
    check(store, 4, winner)
    check(store, 5, attempt(store, 5, b"again"))
    assert store.files.sizes(f"{uri}/.staging") == {}
    print(store.latest().manifest["run"], "runs")


if __name__ == "__main__":
    main(sys.argv[1])
