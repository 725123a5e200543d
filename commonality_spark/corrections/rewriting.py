"""Replacing files of committed runs: all of them or none, on any file system and without a lock.

1. A job stages the new files and a list of where they go.
2. It asks for them to be applied. Any later job first asks for them to be dropped instead, as the
   job may be dead. An election decides, the same for both.
3. Whoever learns that they are to be applied moves those that are left, in the list's order.
"""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from commonality_spark.corrections.requests import AREA
from commonality_spark.engine.files import Files, join
from commonality_spark.store.commit import LostRace, elect

_JOBS, _VOTES, _PLAN, _BEGUN = "jobs", "votes", "plan.json", "begun"
_APPLY, _DROP = "apply", "drop"
_LOST = "Another job took over the forgetting. Run the command again to see that it is done."


class Rewrite:
    """Paths are relative to `root`."""

    def __init__(self, files: Files, root: str) -> None:
        self.files, self.root = files, root
        self.job = uuid.uuid4().hex
        self._folder = join(root, AREA, _JOBS, self.job)
        self._steps: list[tuple[str, str, str]] = []
        self._by_digest: dict[bytes, str] = {}

    def stage(self, data: bytes) -> str:
        """Returns the staged file. Runs share files, and so do the files that replace them."""
        uri = join(self._folder, uuid.uuid4().hex)
        same = self._by_digest.setdefault(hashlib.sha256(data).digest(), uri)
        if same == uri:
            self.files.write_bytes(uri, data)
        else:
            self.files.copy(same, uri)
        return uri

    def then(self, action: str, path: str, staged: str | None = None) -> None:
        """Add a step: "add", "replace" or "delete"."""
        self._steps.append((action, (staged or self.stage(b"")).rpartition("/")[2], path))

    def discard(self, uri: str) -> None:
        """At once. It goes by way of the job's folder, so a job that was dropped cannot do it."""
        with suppress(FileNotFoundError):
            if not self.was_dropped:
                self.files.replace(uri, moved := join(self._folder, uuid.uuid4().hex))
                self.files.delete(moved)

    @property
    def was_dropped(self) -> bool:
        return not self.files.exists(join(self._folder, _BEGUN))

    def begin(self) -> None:
        self.files.write_bytes(join(self._folder, _BEGUN), b"")
        for job in self.files.list(join(self.root, AREA, _JOBS)):
            if job != self.job:
                _settle(self.files, self.root, job, _DROP)

    def commit(self) -> None:
        self.files.write_bytes(join(self._folder, _PLAN), json.dumps(self._steps).encode())
        self.finish(_APPLY)

    def finish(self, wish: str) -> None:
        verdict = _settle(self.files, self.root, self.job, wish)
        with suppress(OSError):  # only the job itself knows that it will not vote again
            self.files.delete(join(self.root, AREA, _VOTES, self.job))
        if verdict != wish:
            raise LostRace(_LOST)


@contextmanager
def rewrite(files: Files, root: str) -> Iterator[Rewrite]:
    """Once inside the block, no earlier job's files can change any more."""
    job = Rewrite(files, root)
    try:
        job.begin()
        yield job
    except Exception:
        was_dropped = job.was_dropped  # which may be what broke the work
        job.finish(_DROP)
        if was_dropped:
            raise LostRace(_LOST) from None
        raise
    job.commit()


def _settle(files: Files, root: str, job: str, wish: str) -> str:
    folder = join(root, AREA, _JOBS, job)
    verdict = elect(files, join(root, AREA, _VOTES, job), wish)
    steps = []
    if verdict == _APPLY:
        with suppress(FileNotFoundError):  # another job has just done them all
            steps = json.loads(files.read_bytes(join(folder, _PLAN)))
    for action, name, path in steps:
        with suppress(FileNotFoundError):  # done by another job, or the run has been pruned
            _apply(files, action, join(folder, name), join(root, path))
    with suppress(OSError):  # a dropped job may still be writing there
        files.delete(join(folder, _BEGUN))
        files.delete(folder)
    return verdict


def _apply(files: Files, action: str, staged: str, target: str) -> None:
    """A step is done once its staged file is gone."""
    if not files.exists(staged):
        return
    if action == "delete":
        files.delete(target)
    elif action == "replace" and not files.exists(target):
        pass
    elif not files.atomic_rename:  # an object appears whole, and its rename would leave a gap
        files.write_bytes(target, files.read_bytes(staged))
    elif action == "add":
        files.rename(staged, target)
    else:
        files.replace(staged, target)
    files.delete(staged)
