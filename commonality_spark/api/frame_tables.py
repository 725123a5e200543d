"""The tables of a Spark DataFrame's result that have a row an article. They stay distributed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.frames import union
from commonality_spark.report.tables import TablesInMemory, chosen
from commonality_spark.store.reading import Where


@dataclass
class Checkpoints:
    """Each stretch's blocks, by table. Spark frees them once nothing refers to them."""

    parts: dict[str, list[Blocks[pa.Table]]] = field(default_factory=lambda: defaultdict(list))
    schemas: dict[str, pa.Schema] = field(default_factory=dict)

    def add(self, name: str, blocks: Blocks[pa.Table], schema: pa.Schema) -> None:
        self.parts[name].append(blocks.checkpoint())
        self.schemas[name] = schema

    def blocks(self, name: str) -> Blocks[pa.Table]:
        return union(self.parts[name])


@dataclass(frozen=True)
class TablesOnExecutors(TablesInMemory):
    """`tables` has those of the groups. Only the rows that a view asks for reach the driver."""

    checkpoints: Checkpoints

    def has(self, table: str) -> bool:
        return table in self.checkpoints.schemas or super().has(table)

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pa.Table:
        if table in self.tables:
            return super().read(table, columns, where)
        blocks = self.checkpoints.blocks(table).map(chosen, columns, where)
        return pa.concat_tables(blocks.collect())
