"""A run while its stretches are added. Each one's part is written out, and then let go."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from commonality_spark.core.spans import Span
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import LocalFiles, join
from commonality_spark.engine.frames import write_tables
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.records import Moves
from commonality_spark.model.part import Part
from commonality_spark.model.part_files import part_files
from commonality_spark.model.schemas import MODEL, part_folder
from commonality_spark.model.stored_sets import STORED_SETS, STORED_SETS_SCHEMA, stored_sets
from commonality_spark.pipeline.assignments import assignment_schema, placed_tables
from commonality_spark.pipeline.facts import COUNTED
from commonality_spark.pipeline.results import Described
from commonality_spark.pipeline.revisions import DEPARTURES, Revision
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import HASHES, part_prefix
from commonality_spark.store.levels import LEVELS, Level
from commonality_spark.store.reading import Run
from commonality_spark.store.schemas import MEMBERSHIPS
from commonality_spark.text.analyser import Analyser

# Is given the name, the blocks and the schema of each stretch's assignments and memberships.
Receiver = Callable[[str, Blocks[pa.Table], pa.Schema], None]
_READ_BACK = [*COUNTED, "date", "source"]  # of the assignments, to finish a run


class ScratchFolder(Folder):
    """For a run that is not kept. It is on the driver's disk, which executors may not reach."""


class Draft:
    def __init__(self, folder: Folder, settings: Settings, previous: Previous, spill: Path) -> None:
        self.folder = folder
        self.settings = settings
        self.previous = previous
        self.by_day = previous.by_day
        self.highest_id = previous.highest_id
        self.reworked: list[Span] = []
        self.analyser = Analyser()  # the latest stretch's
        self.labels: dict[int, str] = {}  # by cluster id, after `train`
        none = np.empty(0, np.int64)
        self.revised_ids = dict.fromkeys(LEVELS, none)
        self.partial_ids = dict.fromkeys(LEVELS, none)
        self.moves: dict[Level, list[Moves]] = {level: [] for level in LEVELS}
        self.renamed: dict[Level, dict[int, str]] = {level: {} for level in LEVELS}
        self.unseen_departures = dict.fromkeys(LEVELS, DEPARTURES.empty_table())
        self.amended: dict[str, dict] = {}  # by article id: new values for its assignment
        self.receiver: Receiver | None = None
        self._spill = spill
        self._first_part = max(previous.by_day.parts) + 1 if previous.run else 0

    @property
    def part(self) -> int:
        """The number of the one being added."""
        return self._first_part + len(self.reworked)

    @property
    def settled_parts(self) -> list[int]:
        """Those of the run before that still hold some days."""
        return sorted({part for part in self.by_day.parts if part < self._first_part})

    def add(
        self, engine: Engine, described: Described, own: Span, revisions: dict[Level, Revision]
    ) -> None:
        found, ids, kept = described.found, described.ids, self.settings.input.keep_columns
        placer = found.clustering.placer
        with engine.stage("write"):
            assignments, memberships = placed_tables(engine, described, own, kept)
            schema = assignment_schema(kept, described.labels is not None)
            self._write_placed(assignments, memberships, schema)
            if not isinstance(self.folder, ScratchFolder):
                own_ids = pc.if_else(own.holds(found.loaded.days), found.loaded.ids, None)
                sets = stored_sets(engine, found.index, placer, own_ids)
                self.write_blocks(STORED_SETS, sets, STORED_SETS_SCHEMA)
            part = Part.of(
                placer, found.index.vocabulary, found.analyser, ids.clusters, ids.stories
            )
            for name, data in part_files(part).items():
                self.folder.write_bytes(join(MODEL, part_folder(self.part), name), data)
        self.by_day = self.by_day.replaced(own, self.part)
        self.revise(own, revisions)
        self.highest_id = max(self.highest_id, ids.highest)
        self.analyser = found.analyser
        self.labels |= dict(zip(ids.clusters.tolist(), described.labels or (), strict=False))

    def revise(self, own: Span, revisions: dict[Level, Revision]) -> None:
        """End a stretch."""
        for level, revision in revisions.items():
            self._note(level, revision)
        self.reworked.append(own)

    def add_hashes(self, hashes: pa.Table) -> None:
        self.folder.write_table(self._file(HASHES, 0), hashes)

    def write_blocks(self, name: str, blocks: Blocks[pa.Table], schema: pa.Schema) -> None:
        """As the present part's files of a table."""
        folder = self.folder
        if isinstance(folder, ScratchFolder):
            folder.write_table(self._file(name, 0), pa.concat_tables(blocks.collect()))
            return
        written = join(folder.uri, f".{name}")
        write_tables(blocks, written, schema)
        names = sorted(each for each in folder.files.list(written) if each.endswith(".parquet"))
        for index, each in enumerate(names):
            folder.files.rename(join(written, each), folder.path(self._file(name, index)))
        folder.files.delete(written)

    def revised_rows(self, level: Level, columns: list[str]) -> Iterator[pa.Table]:
        """Each stretch's, in order."""
        for part in range(self._first_part, self.part):
            yield feather.read_table(self._spill / f"{level.table}-{part}", columns).select(columns)

    def staged(self) -> Run:
        """What has been written so far."""
        files = dict(sorted(self.folder.files.sizes(self.folder.uri).items()))
        return Run(self.folder.uri, self.folder.manifest | {"files": files}, self.folder.files)

    def _write_placed(
        self, assignments: Blocks[pa.Table], memberships: Blocks[pa.Table], schema: pa.Schema
    ) -> None:
        """With a receiver, a run that is not kept gets only what finishing it needs."""
        if self.receiver:
            self.receiver("assignments", assignments, schema)
            self.receiver("memberships", memberships, MEMBERSHIPS)
            if isinstance(self.folder, ScratchFolder):
                narrow = assignments.map(methodcaller("select", _READ_BACK))
                self.write_blocks("assignments", narrow, pa.schema(map(schema.field, _READ_BACK)))
                return
        self.write_blocks("assignments", assignments, schema)
        self.write_blocks("memberships", memberships, MEMBERSHIPS)

    def _file(self, table: str, index: int) -> str:
        return f"{table}/{part_prefix(self.part)}{index:05d}.parquet"

    def _note(self, level: Level, revision: Revision) -> None:
        feather.write_feather(revision.rows, self._spill / f"{level.table}-{self.part}")
        self.revised_ids[level] = np.append(self.revised_ids[level], revision.rows[level.key])
        self.partial_ids[level] = np.union1d(self.partial_ids[level], revision.partial)
        self.renamed[level] |= revision.renamed
        departures = self.unseen_departures[level], revision.unseen_departures
        self.unseen_departures[level] = pa.concat_tables(departures)
        if revision.moves:
            self.moves[level].append(revision.moves)


@contextmanager
def open_draft(
    folder: Folder, settings: Settings, previous: Previous | None = None
) -> Iterator[Draft]:
    with TemporaryDirectory(prefix="commonality-") as spill:
        yield Draft(folder, settings, previous or Previous(None), Path(spill))


@contextmanager
def scratch_folder() -> Iterator[ScratchFolder]:
    with TemporaryDirectory(prefix="commonality-") as place:
        yield ScratchFolder(LocalFiles(), place, "run", place)
