"""The ids and names of a model's clusters, or of its stories."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.model.part_files import array_of, table_of


@dataclass(frozen=True)
class Clusters:
    id: np.ndarray  # int64, rising
    name: pa.Array
    story: np.ndarray  # the id of each one's story, or its own if it is one
    label: pa.Array | None = None

    @staticmethod
    def of(table: pa.Table) -> "Clusters":
        """From the stored CLUSTERS or STORIES."""
        table = table.sort_by("id")
        is_stories = "story" not in table.column_names
        labelled = not is_stories and table["label"].null_count < len(table)
        return Clusters(
            id=array_of(table["id"]),
            name=table["name"].combine_chunks(),
            story=array_of(table["id" if is_stories else "story"]),
            label=table["label"].combine_chunks() if labelled else None,
        )

    def table(self, schema: pa.Schema) -> pa.Table:
        label = pa.nulls(len(self.id)) if self.label is None else self.label
        columns = {"id": self.id, "name": self.name, "story": self.story, "label": label}
        return table_of([columns[name] for name in schema.names], schema)

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """NO_CLUSTER for an id that is not here."""
        rows = self.id.searchsorted(ids)
        return np.where(np.append(self.id, 0)[rows] == ids, rows, NO_CLUSTER).astype(np.int32)
