"""The one way a staged result reaches its place, on any file system and without a lock.

A lock would outlive a killed job, and object stores have no atomic rename. So this relies only on
a finished write or delete being seen by the next read or listing:

1. Jobs that finish together elect one of themselves.
2. It fences off every other job, dead or only slow, by deleting that job's staging folder. Each
   later step is a move into or out of a job's own staging folder, so those can change nothing more.
3. It moves the earlier result out, manifest first, and its own in.
4. It checks each file's size there, and only then moves the manifest, which is the commit.
"""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from commonality_spark.engine.files import Files, join
from commonality_spark.store.layout import MANIFEST
from commonality_spark.store.manifest import manifest_at, top_names

# Beside the jobs' staging folders:
_VOTES = ".votes"  # ELECTION/ROUND/JOB, empty files
_JOURNALS = ".journals"  # for each job that began to move, the names that are not the user's
# Inside one:
_REPLACED = ".replaced"
_INTACT = join(_REPLACED, ".intact")  # missing if the job is fenced, even if later writes go on


class LostRace(OSError):
    """Another job wrote the same result first."""


class Commit:
    """All jobs for `target` stage in `area`. `is_open` says that no rival has committed."""

    def __init__(
        self,
        files: Files,
        area: str,
        target: str,
        is_open: Callable[[], bool],
        if_lost: str,
    ) -> None:
        self.files = files
        self.target = target
        self._area = area
        self._is_open = is_open
        self._if_lost = if_lost
        self._job = uuid.uuid4().hex
        self.staging = join(area, self._job)
        self._election = 0
        self._moving = False

    def begin(self) -> None:
        """An election that is already under way was won by a job that is dead or nearly done."""
        if not self._is_open():
            raise LostRace(self._if_lost)
        self.files.write_bytes(join(self.staging, _INTACT), b"")
        held = self.files.list(join(self._area, _VOTES))
        self._election = 1 + max(map(int, held), default=0)

    def finish(self, manifest: dict[str, Any]) -> None:
        self._require_turn()
        if elect(self.files, join(self._area, _VOTES, str(self._election)), self._job) != self._job:
            raise LostRace(self._if_lost)
        self._require_turn()
        fence_jobs(self.files, self._area, spare=self._job)
        self._require_turn()
        journals = self._journal(manifest)
        self._moving = True
        self._move_out(journals)
        self._move_in(manifest)
        with suppress(OSError):  # it is committed, and the next job clears what is left
            for journal in journals:
                self.files.delete(journal)
        self.files.delete_if_empty(join(self._area, _JOURNALS))
        self._clear()

    @contextmanager
    def abandoned_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # A rival's fence may be what broke the work.
            lost = isinstance(error, Exception) and self._election and not self._has_turn()
            if lost or not self._moving:  # or else it holds part of the earlier result
                self._clear()
            if lost:
                raise LostRace(self._if_lost) from None
            raise

    def _journal(self, manifest: dict[str, Any]) -> list[str]:
        """So that, if this job is killed, the next can tell its leavings from the user's files."""
        names = top_names(manifest) | top_names(manifest_at(self.files, self.target) or {})
        draft, folder = join(self.staging, ".journal"), join(self._area, _JOURNALS)
        self.files.write_bytes(draft, json.dumps([*names]).encode())
        self._require_intact()
        self.files.rename(draft, join(folder, self._job))
        return [join(folder, job) for job in self.files.list(folder)]

    def _move_out(self, journals: list[str]) -> None:
        ours = set()
        for journal in journals:
            with suppress(FileNotFoundError):  # its job has just committed
                ours.update(json.loads(self.files.read_bytes(journal)))
        present = self.files.list(self.target)
        if not self._area.startswith(join(self.target, "")):  # a store's run has no user's files
            ours.update(present)
        for name in (MANIFEST, *sorted(ours - {MANIFEST})):
            if name in present:
                self._require_intact()
                self.files.replace(join(self.target, name), join(self.staging, _REPLACED, name))

    def _move_in(self, manifest: dict[str, Any]) -> None:
        arrived: dict[str, int] = {}
        for name in sorted(top_names(manifest)):
            self._require_intact()
            self.files.rename(join(self.staging, name), moved := join(self.target, name))
            if name not in manifest["files"]:
                arrived |= {join(name, path): n for path, n in self.files.sizes(moved).items()}
            elif entry := self.files.entry(moved):
                arrived[name] = entry.size
        for path, size in manifest["files"].items():
            if arrived.get(path) != size:
                raise OSError(f"{path} did not reach {self.target} whole. Run the job again.")
        self._require_intact()
        self.files.rename(join(self.staging, MANIFEST), join(self.target, MANIFEST))
        if not self.files.atomic_rename:  # a rival may have fenced it while the copy was under way
            self._require_intact()

    def _clear(self) -> None:
        with suppress(OSError):
            self.files.delete(self.staging)
            if not self._jobs():
                self.files.delete(join(self._area, _VOTES))
        self.files.delete_if_empty(self._area)

    def _jobs(self) -> list[str]:
        return [name for name in self.files.list(self._area) if not name.startswith(".")]

    def _has_turn(self) -> bool:
        return self._is_open() and self.files.exists(join(self.staging, _INTACT))

    def _require_turn(self) -> None:
        if not self._has_turn():
            raise LostRace(self._if_lost)

    def _require_intact(self) -> None:
        if not self.files.exists(join(self.staging, _INTACT)):
            raise LostRace(self._if_lost)


def fence_jobs(files: Files, area: str, spare: str | None = None) -> None:
    """Delete what they have staged, after which they cannot commit."""
    for job in files.list(area):
        if job != spare and not job.startswith("."):
            for name in (_INTACT, MANIFEST):
                files.delete(join(area, job, name))
            with suppress(OSError):  # its tasks may still be writing there
                files.delete(join(area, job))


def elect(files: Files, votes: str, candidate: str) -> str:
    """One of the callers' candidates, the same for all: Aspnes's lean consensus.

    Each caller backs a candidate who has reached its round. One who reaches a round while alone in
    the round before has won, as any later caller finds only that candidate there.
    """
    number = 0
    while True:
        number += 1
        candidate = min(files.list(join(votes, str(number))), default=candidate)
        files.write_bytes(join(votes, str(number), candidate), b"")
        if number > 1 and files.list(join(votes, str(number - 1))) == [candidate]:
            return candidate


def was_interrupted(files: Files, area: str) -> bool:
    """Whether a job was killed while moving its finished result into place."""
    return bool(files.list(join(area, _JOURNALS)))
