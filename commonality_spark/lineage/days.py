"""A digest of each day's articles, by which a run finds the days that have changed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import xxhash

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import days_of
from commonality_spark.engine.blocks import Blocks
from commonality_spark.lineage.articles import has_body, value_hashes
from commonality_spark.lineage.schemas import DAYS


@dataclass(frozen=True)
class DayDigests:
    table: pa.Table  # DAYS, by date

    @staticmethod
    def of(articles: Blocks[pa.Table]) -> "DayDigests":
        """The same for the same articles in any order and files."""
        return DayDigests(_by_day(pa.concat_tables(articles.map(_digests).collect())))

    @property
    def days(self) -> np.ndarray:
        return days_of(self.table["date"])

    @property
    def fingerprint(self) -> str:
        return xxhash.xxh3_128_hexdigest(repr(self._rows()).encode())

    def changed_since(self, earlier: "DayDigests") -> list[int]:
        return sorted({day for day, _ in set(self._rows()) ^ set(earlier._rows())})

    def _rows(self) -> list[tuple[int, int]]:
        return list(zip(self.days.tolist(), self.table["digest"].to_pylist(), strict=True))


def _digests(articles: pa.Table) -> pa.Table:
    names = [name for name in articles.column_names if name not in ("number", "date")]
    cells = np.stack([value_hashes(articles[name]) for name in names], axis=1)
    digest = np.fromiter(map(xxhash.xxh3_64_intdigest, cells), np.uint64, len(cells))
    columns = [articles["date"], np.ones(len(cells), np.int64), has_body(articles), digest]
    return _by_day(pa.table(columns, DAYS.names).cast(DAYS))


def _by_day(rows: pa.Table) -> pa.Table:
    """The digests wrap around."""
    days, row = np.unique(days_of(rows["date"]), return_inverse=True)
    columns = [pa.array(days, pa.date32(), mask=days == NO_DAY)]
    for name in DAYS.names[1:]:
        values = rows[name].to_numpy()
        sums = np.zeros(len(days), values.dtype)
        np.add.at(sums, row, values)
        columns.append(pa.array(sums))
    return pa.table(columns, schema=DAYS)
