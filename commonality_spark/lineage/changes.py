"""What changed since the latest run, in figures and a few examples."""

from collections import Counter
from typing import Any

import pyarrow as pa

from commonality_spark.lineage.history import History
from commonality_spark.lineage.schemas import CONTINUED, ENDED, MERGED, NEW, NO_EVENT, SPLIT

EXAMPLES = 5


def changes_of(
    history: History, lineage: pa.Table, clusters: pa.Table, ids: pa.Array
) -> dict[str, Any]:
    """`ids` are those of the new run's articles."""
    now = {row["cluster"]: row for row in clusters.select(["cluster", "name", "size"]).to_pylist()}
    rows = [row | now.get(row["cluster"], {}) for row in lineage.to_pylist()]
    counts = Counter(row["relation"] for row in rows)
    was_here, event = history.events_of(ids)
    continued = [row for row in rows if row["relation"] == CONTINUED]

    def most(relation: str, measure: str, *keys: str) -> list[dict[str, Any]]:
        chosen = (row for row in rows if row["relation"] == relation and row[measure])
        top = sorted(chosen, key=lambda row: -row[measure])[:EXAMPLES]
        return [{key: row[key] for key in ("cluster", "name", "size", *keys)} for row in top]

    return {
        "events": {name: counts[name] for name in (CONTINUED, NEW, MERGED, SPLIT, ENDED)}
        | {"returned": sum(row["returned"] for row in continued)},
        "articles": {
            "added": len(ids) - int(was_here.sum()),
            "removed": len(history.ids) - int(was_here.sum()),
            "clustered_before": int((event != NO_EVENT).sum()),
            "kept_their_id": sum(row["shared"] for row in continued),
        },
        "largest_new": most(NEW, "size"),
        "fastest_growing": most(CONTINUED, "added", "added"),
        "largest_merges": most(MERGED, "shared", "previous", "previous_name"),
    }
