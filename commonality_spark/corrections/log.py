"""A store's corrections, which every run from the first of them holds."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.lineage.schemas import ARTICLE_HASHES
from commonality_spark.store.folder import Folder
from commonality_spark.store.layout import CORRECTED_ARTICLES, CORRECTIONS, ONLY_PART
from commonality_spark.store.levels import EVENTS, STORIES, Level
from commonality_spark.store.reading import Run
from commonality_spark.text.display import counted

RENAME, MERGE, SPLIT, MOVE, UNDO = "rename", "merge", "split", "move", "undo"
NO_NAME = "(forgotten)"  # in place of one that quoted a forgotten article
NOUNS = {EVENTS: "event", STORIES: "story"}
LEVEL_OF = {noun: level for level, noun in NOUNS.items()}

CORRECTION_SCHEMA = pa.schema(
    [
        ("number", pa.int64()),
        ("action", pa.string()),
        ("level", pa.string()),
        ("sources", pa.list_(pa.int64())),
        ("target", pa.int64()),
        ("name", pa.string()),
        ("previous_name", pa.string()),
        ("moved", pa.int64()),
        ("made", pa.timestamp("ms", "UTC")),
        ("run", pa.int64()),
        ("undone_in", pa.int64()),
    ]
)
# Where a correction found and left each article that it concerns, with 0 for no event or story.
# Later runs keep the article's "event" (and so its story), only its "story", or with null neither.
PIN_SCHEMA = pa.schema(
    [
        ("correction", pa.int64()),
        *ARTICLE_HASHES,
        ("from_cluster", pa.int64()),
        ("from_story", pa.int64()),
        ("cluster", pa.int64()),
        ("story", pa.int64()),
        ("holds", pa.string()),
    ]
)
WAS_MOVED = (pc.field("cluster") != pc.field("from_cluster")) | (
    pc.field("story") != pc.field("from_story")
)


@dataclass(frozen=True)
class Correction:
    """One edit. `sources` and `target` are ids of its `level`."""

    number: int
    action: str  # "rename", "merge", "split" or "move"
    level: str  # "event" or "story"
    sources: list[int]  # what lost articles
    target: int | None  # what was named or got them; None if they went out of all
    name: str | None  # if the editor gave the target one
    previous_name: str | None
    moved: int  # articles
    made: datetime
    run: int  # the first that shows it
    undone_in: int | None = None  # a run

    def __str__(self) -> str:
        target, articles = f"{self.level} {self.target}", counted(self.moved, "article")
        sources = f"{self.level} " + ", ".join(map(str, self.sources))
        origin = f" from {sources}" if self.sources else ""
        if self.action == RENAME:
            return f'renamed {target} from "{self.previous_name}" to "{self.name}"'
        what = {
            MERGE: f"merged {sources} ({articles}) into {target}",
            SPLIT: f"split {target} ({articles}) off {sources}",
            MOVE: f"moved {articles}{origin} " + (f"to {target}" if self.target else "out of all"),
        }[self.action]
        return f'{what}, as "{self.name}"' if self.name else what


@dataclass(frozen=True)
class Log:
    corrections: list[Correction]  # oldest first
    pins: pa.Table  # PIN_SCHEMA, of those in force

    @staticmethod
    def of(run: Run | None) -> "Log":
        if run is None or not run.has(CORRECTIONS):
            return Log([], PIN_SCHEMA.empty_table())
        rows = run.table(CORRECTIONS).to_pylist()
        return Log([Correction(**row) for row in rows], run.table(CORRECTED_ARTICLES))

    @property
    def in_force(self) -> list[Correction]:
        return [each for each in self.corrections if each.undone_in is None]

    def names(self, level: Level) -> dict[int, str]:
        """Those that editors gave, by id."""
        named = (each for each in self.in_force if each.level == NOUNS[level])
        names = {each.target: each.name for each in named if each.name and each.target}
        return {id: name for id, name in names.items() if name != NO_NAME}

    def added(self, correction: Correction, pins: pa.Table) -> "Log":
        return Log([*self.corrections, correction], pa.concat_tables([self.pins, pins]))

    def undone(self, number: int, run: int, returned: list[str]) -> "Log":
        """A later correction no longer holds the `returned` articles where it found them."""
        corrections = [
            replace(each, undone_in=run) if each.number == number else each
            for each in self.corrections
        ]
        own, later = pc.field("correction") == number, pc.field("correction") > number
        stale = later & pc.field("id").isin(pa.array(returned, pa.string()))
        return Log(corrections, self.pins.filter(~own & ~stale))

    def write(self, folder: Folder) -> None:
        if self.corrections:
            table = pa.Table.from_pylist([*map(asdict, self.corrections)], CORRECTION_SCHEMA)
            folder.write_table(f"{CORRECTIONS}/{ONLY_PART}", table)
            folder.write_table(f"{CORRECTED_ARTICLES}/{ONLY_PART}", self.pins)
