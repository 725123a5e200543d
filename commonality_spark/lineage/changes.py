"""What changed since the latest run, in figures and a few examples."""

from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.lineage.articles import Succession
from commonality_spark.lineage.history import LevelHistory
from commonality_spark.lineage.records import relation_counts
from commonality_spark.lineage.schemas import CONTINUED, MERGED, NEW, NO_GROUP

EXAMPLES = 5


def changes_of(
    history: LevelHistory, articles: Succession, lineage: pa.Table, clusters: pa.Table
) -> dict[str, Any]:
    now = {row["cluster"]: row for row in clusters.select(["cluster", "name", "size"]).to_pylist()}
    rows = [row | now.get(row["cluster"], {}) for row in lineage.to_pylist()]
    was_in = history.group[articles.earlier[articles.was_here]]
    continued = [row for row in rows if row["relation"] == CONTINUED]

    def most(relation: str, measure: str, *keys: str) -> list[dict[str, Any]]:
        chosen = (row for row in rows if row["relation"] == relation and row[measure])
        top = sorted(chosen, key=lambda row: -row[measure])[:EXAMPLES]
        return [{key: row[key] for key in ("cluster", "name", "size", *keys)} for row in top]

    return {
        "events": relation_counts(lineage),
        "articles": {
            "added": int(np.count_nonzero(~articles.was_here)),
            "removed": articles.removed,
            "clustered_before": int(np.count_nonzero(was_in != NO_GROUP)),
            "kept_their_id": sum(row["shared"] for row in continued),
        },
        "largest_new": most(NEW, "size"),
        "fastest_growing": most(CONTINUED, "added", "added"),
        "largest_merges": most(MERGED, "shared", "previous", "previous_name"),
    }
