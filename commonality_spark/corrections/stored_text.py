"""What a run keeps of its articles' text: each sentence's terms, numbered by the article's part."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.sentences import Sentences
from commonality_spark.core.spans import days_of, in_order
from commonality_spark.corrections.lookup import among
from commonality_spark.describe.alignment import align
from commonality_spark.lineage.previous import Previous
from commonality_spark.model.model import Model
from commonality_spark.model.part import Part
from commonality_spark.model.stored_sets import STORED_SETS, unpack
from commonality_spark.pipeline.settled import part_paths
from commonality_spark.store.reading import Run


@dataclass(frozen=True)
class StoredText:
    """Of some articles of one part."""

    part: Part
    ids: list[str]
    sets: Sentences  # of rows of the part's vocabulary
    fingerprints: list[int | None]  # their keys among a model's known articles

    @staticmethod
    def read(run: Run, number: int, part: Part, ids: Collection[str]) -> "StoredText":
        if run.manifest["format_version"] < 3:
            every = run.table("assignments", ["id"]).sort_by("id")["id"]
            ranks = pc.index_in(pa.array(list(ids), pa.string()), every.combine_chunks())
            columns = ["number", "sets"]
            rows = run.rows(STORED_SETS, columns, among(number=ranks.drop_null().to_pylist()))
            rows = rows.append_column("id", every.take(rows["number"]))
        else:
            paths = part_paths(run, STORED_SETS, number)
            rows = pa.concat_tables(run.rows(path, None, among(id=ids)) for path in paths)
        sets = unpack(rows["sets"])
        first = part.placer.preparation.first_term
        sets = Sentences(sets.article_starts, sets.sentence_starts, sets.terms - np.int32(first))
        keys = pa.nulls(len(rows))
        if "fingerprint" in rows.column_names:
            keys = rows["fingerprint"].cast(pa.uint64(), safe=False)
        return StoredText(part, rows["id"].to_pylist(), sets, keys.to_pylist())

    @cached_property
    def rows(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.ids)}

    def terms(self, id: str) -> set[int]:
        low, high = self._term_starts[self.rows[id] : self.rows[id] + 2]
        return set(self.sets.terms[low:high].tolist())

    def numbered_by(self, other: Part) -> Sentences:
        """Terms that the other part lacks drop out."""
        if other is self.part:
            return self.sets
        return self.sets.renumber(other.vocabulary.numbers(self.part.vocabulary.terms)).as_sets()

    @cached_property
    def _term_starts(self) -> np.ndarray:
        return self.sets.article_term_starts


def stored_texts(run: Run, rows: pa.Table) -> Iterator[StoredText]:
    """Of the articles with these `id` and `date`, a part at a time."""
    if len(rows) == 0:
        return
    days = days_of(rows["date"])
    homes = Previous(run).by_day.of(days)
    for number in np.unique(homes).tolist():
        day = int(in_order(days[homes == number])[0])
        part = Model.load(run, [day]).part(number)
        yield StoredText.read(run, number, part, rows["id"].filter(homes == number).to_pylist())


def terms_of(texts: list[str], part: Part) -> list[set[int]]:
    """An article that a text was quoted from has them all. A word that was cut is left out."""
    whole = [text.rpartition(" ")[0] or text[:-2] if text.endswith("…") else text for text in texts]
    return [set(each.terms) - {-1} for each in align(whole, part.analyser, part.vocabulary)]
