"""Adding runs to a store, each as its predecessor's number plus one, and pruning them."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from commonality_spark.engine.files import Files, join
from commonality_spark.errors import InputError
from commonality_spark.store.commit import Commit
from commonality_spark.store.folder import Folder, staged
from commonality_spark.store.layout import (
    HIGHEST_ID,
    LATEST,
    MANIFEST,
    STAGING,
    pointer_text,
    points_to,
    run_numbers,
    run_uri,
)
from commonality_spark.store.manifest import damaged, manifest_at
from commonality_spark.store.reading import Run, open_folder


class Store:
    def __init__(self, files: Files, uri: str) -> None:
        if files.exists(uri) and not files.is_dir(uri):
            raise InputError(f"{uri} is a file. Give --store a store, or a new folder.")
        if files.exists(join(uri, MANIFEST)):
            raise InputError(f"{uri} is a single run. Give --store a store, or a new folder.")
        self.files = files
        self.uri = uri

    def latest(self) -> Run | None:
        number = self._latest_number()
        if not number:
            if self.files.exists(join(self.uri, LATEST)):
                raise damaged(self.uri, f"it has a {LATEST} but no run")
            return None
        run = open_folder(run_uri(self.uri, number), self.files)
        if run.manifest.get("run") != number:
            raise damaged(run.uri, f"it is not run {number} of a store")
        return run

    @contextmanager
    def new_run(self, number: int) -> Iterator[Folder]:
        """A folder that becomes run `number` if the block succeeds and no rival has made it."""
        commit = Commit(
            self.files,
            area=join(self.uri, STAGING, str(number)),
            target=run_uri(self.uri, number),
            is_open=lambda: self._latest_number() < number,  # a rival's run may be pruned already
            if_lost=f"Another job added run {number} to {self.uri} first. Nothing was changed; "
            "run again to build on it.",
        )
        with staged(commit, "run", shown_as=self.uri) as folder:
            folder.manifest["run"] = number
            yield folder

    def highest_id(self) -> int:
        """Kept outside the runs, so that removing a bad run does not free its ids."""
        return max(self._noted_ids(), default=0)

    def note_id(self, highest: int) -> None:
        earlier = self._noted_ids()
        if highest > max(earlier, default=0):
            self.files.write_bytes(join(self.uri, HIGHEST_ID, str(highest)), b"")
        for lower in (noted for noted in earlier if noted < highest):
            self.files.delete(join(self.uri, HIGHEST_ID, str(lower)))

    def tidy(self, keep: int | None = None) -> None:
        """Repair `LATEST`, remove what can no longer commit, and prune to `keep` runs."""
        numbers = run_numbers(self.files, self.uri)
        if not numbers:
            return
        with suppress(FileNotFoundError):  # a rival is tidying too, and will finish the job
            self._point_to_latest()
            self._clear_scratch(numbers[-1])
            for number in self._beyond(numbers, keep) if keep else ():
                self._prune(number)

    def is_edit(self, number: int) -> bool:
        """Whether `edit` made the run."""
        return "correction" in (manifest_at(self.files, run_uri(self.uri, number)) or {})

    def _beyond(self, numbers: list[int], keep: int) -> list[int]:
        """Edits do not count, or a busy morning would prune yesterday's run."""
        counted = [number for number in numbers if not self.is_edit(number)]
        return numbers[: numbers.index(counted[-keep])] if len(counted) >= keep else []

    def _noted_ids(self) -> list[int]:
        names = self.files.list(join(self.uri, HIGHEST_ID))
        return [int(name) for name in names if name.isdecimal()]

    def _latest_number(self) -> int:
        return max(run_numbers(self.files, self.uri), default=0)

    def _scratch(self, number: int) -> str:
        """A new hidden path, which anyone may delete once run `number` exists."""
        return join(self.uri, STAGING, f"{number}-{uuid.uuid4().hex}")

    def _point_to_latest(self) -> None:
        while not points_to(self.files, self.uri, number := self._latest_number()):
            if self.files.atomic_rename:
                draft = self._scratch(number)
                self.files.write_bytes(draft, pointer_text(number))
                self.files.replace(draft, join(self.uri, LATEST))
            else:  # an object appears whole, and its rename would leave a gap
                self.files.write_bytes(join(self.uri, LATEST), pointer_text(number))

    def _clear_scratch(self, latest: int) -> None:
        for name in self.files.list(join(self.uri, STAGING)):
            number = name.partition("-")[0]
            if number.isdecimal() and int(number) <= latest:
                with suppress(OSError):  # a job that lost may still be writing there
                    self.files.delete(join(self.uri, STAGING, name))

    def _prune(self, number: int) -> None:
        """It stops being a run in one step, before its files go."""
        self.files.delete(join(run_uri(self.uri, number), MANIFEST))
        self.files.delete(run_uri(self.uri, number))
