"""From an archive to a run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import files_for
from commonality_spark.ingest.archive import Archive
from commonality_spark.pipeline.draft import Receiver, open_draft, scratch_folder
from commonality_spark.pipeline.finishing import finish_run
from commonality_spark.pipeline.stretches import Work, cluster_stretches, every_stretch
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import Folder, whole_folder
from commonality_spark.store.reading import Run


def cluster_archive(
    engine: Engine,
    archive: Archive,
    settings: Settings,
    out: str,
    overwrite: bool = False,
    inputs: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the run to `out`, and return its manifest, which records `inputs`."""
    with whole_folder(files_for(engine, out), out, "run", overwrite) as folder:
        folder.manifest["inputs"] = list(inputs)
        write_run(engine, archive, settings, folder)
    return folder.manifest


@contextmanager
def temporary_run(
    engine: Engine, archive: Archive, settings: Settings, receiver: Receiver | None = None
) -> Iterator[Run]:
    """On the driver's disk, and without `rejects/`, `sentences/` or a report."""
    with scratch_folder() as folder:
        yield write_run(engine, archive, settings, folder, receiver)


def write_run(
    engine: Engine,
    archive: Archive,
    settings: Settings,
    folder: Folder,
    receiver: Receiver | None = None,
) -> Run:
    """The result can be read until the folder is committed."""
    with open_draft(folder, settings) as draft:
        draft.receiver = receiver
        cluster_stretches(engine, archive, settings, Work(every_stretch(archive, settings)), draft)
        finish_run(engine, archive, draft)
        return draft.staged()
