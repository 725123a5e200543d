"""What a store's latest run knows: where its articles were, and every event ever seen."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY, NO_TERMS, NO_TEXT, REASONS
from commonality_spark.lineage.schemas import EVENTS, NO_EVENT
from commonality_spark.store.reading import Run


@dataclass(frozen=True)
class History:
    run: int  # 0 before the first
    events: pa.Table  # EVENTS; row i is event i + 1, as ids are handed out without gaps
    ids: pa.Array  # the articles of that run
    event: np.ndarray  # int64 an article, or NO_EVENT
    usable_days: np.ndarray  # int32: the day of each article that had words

    @staticmethod
    def of(run: Run | None) -> "History":
        if run is None:
            none = np.empty(0, np.int64)
            return History(0, EVENTS.empty_table(), pa.array([], pa.string()), none, none)
        articles = run.table("assignments", ["id", "cluster", "reason", "date"])
        wordless = pa.array([REASONS[NO_TEXT], REASONS[NO_TERMS]])
        usable = pc.invert(pc.is_in(articles["reason"], wordless))
        return History(
            run.manifest["run"],
            run.table("events").cast(EVENTS),
            articles["id"].combine_chunks(),
            articles["cluster"].fill_null(NO_EVENT).to_numpy(),
            articles["date"].filter(usable).cast(pa.int32()).fill_null(NO_DAY).to_numpy(),
        )

    def reserving(self, highest_id: int) -> "History":
        """With a blank event for each id that only a run since removed has used."""
        lost = range(len(self.events) + 1, highest_id + 1)
        blanks = pa.Table.from_pylist([{"cluster": id, "traits": []} for id in lost], EVENTS)
        return replace(self, events=pa.concat_tables([self.events, blanks]))

    @property
    def live(self) -> np.ndarray:
        """The ids of the latest run's events."""
        return np.flatnonzero(self.events["last_run"].to_numpy() == self.run) + 1

    def events_of(self, ids: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Whether the run had each of these articles, and the event it was in or NO_EVENT."""
        rows = pc.index_in(ids, value_set=self.ids.cast(ids.type)).fill_null(-1).to_numpy()
        return rows >= 0, np.append(self.event, NO_EVENT)[rows]
