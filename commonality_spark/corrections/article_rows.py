"""Bringing an edit into the tables that have a row an article, or a row a day."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.placement import ONE_OFF, REASONS
from commonality_spark.core.spans import days_of
from commonality_spark.corrections.actions import Pin
from commonality_spark.corrections.lookup import among
from commonality_spark.pipeline.group_rows import with_columns, with_rows
from commonality_spark.store.folder import Folder
from commonality_spark.store.reading import Run


@dataclass(frozen=True)
class Placements:
    moved: dict[str, Pin]  # by article id
    scores: dict[str, float]  # of the members of the events that have a new profile
    ended: set[int]  # events

    def write_assignments(self, run: Run, folder: Folder, path: str) -> None:
        where = among(id=self.moved.keys() | self.scores.keys(), nearest=self.ended)
        if not pc.any(where.test(run.table(path, where.columns))).as_py():
            folder.carry(run, path)
            return
        table = run.table(path)
        folder.write_table(path, with_rows(table, where.test(table).to_numpy(), self._assignment))

    def write_memberships(self, run: Run, folder: Folder, path: str, arriving: list[Pin]) -> None:
        """An article whose event has changed is listed under the new one alone."""
        where = among(id=self.moved.keys() | self.scores.keys(), cluster=self.ended)
        if not arriving and not pc.any(where.test(run.table(path, where.columns))).as_py():
            folder.carry(run, path)
            return
        left = [id for id, pin in self.moved.items() if pin.cluster != pin.article.cluster]
        table = run.table(path)
        table = table.filter(pc.invert(among(id=left, cluster=self.ended).test(table)))
        first = [{"id": pin.article.id, "cluster": pin.cluster, "rank": 1} for pin in arriving]
        table = pa.concat_tables([table, pa.Table.from_pylist(first, table.schema)])
        scored = pc.index_in(table["id"], pa.array(list(self.scores), pa.string()))
        own = pa.array(list(self.scores.values()), pa.float64()).take(scored)
        score = pc.coalesce(pc.if_else(pc.equal(table["rank"], 1), own, None), table["score"], 0.0)
        article = table["id"].combine_chunks().dictionary_encode().indices.to_numpy()
        rank = pa.array(ragged.ranks(article) + 1, pa.int32())
        folder.write_table(path, with_columns(table, {"score": score, "rank": rank}))

    def _assignment(self, row: dict) -> dict:
        row["score"] = self.scores.get(row["id"], row["score"])
        if row["nearest"] in self.ended:
            row["nearest"] = None
        if pin := self.moved.get(row["id"]):
            row |= {"cluster": pin.cluster or None, "story": pin.story or None}
            if pin.cluster:
                row |= {"reason": None, "nearest": None}
            elif pin.article.cluster:
                row |= {"reason": REASONS[ONE_OFF], "nearest": None, "score": 0.0}
        return row


def with_days_due(days: pa.Table, due: np.ndarray) -> pa.Table:
    """No input has a digest of 0, so the next run reworks those days."""
    is_due = np.isin(days_of(days["date"]), due)
    return with_columns(
        days, {"digest": pc.if_else(is_due, pa.scalar(0, "uint64"), days["digest"])}
    )
