"""What changed since the latest run, in figures and a few examples."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.lineage.records import ARRIVED, Moves, relation_counts
from commonality_spark.lineage.schemas import CONTINUED, MERGED, NEW, NO_GROUP

EXAMPLES = 5


def changes_of(events: pa.Table, stories: pa.Table, moves: Moves, growth: int) -> dict[str, Any]:
    """Of both levels' lineage, the events' moves, and the rise in the number of articles."""

    def most(relation: str, measure: str, *keys: str) -> list[dict[str, Any]]:
        chosen = events.filter((pc.field("relation") == relation) & (pc.field(measure) > 0))
        top = chosen.sort_by([(measure, "descending")]).slice(0, EXAMPLES)
        return top.select(["cluster", "name", "size", *keys]).to_pylist()

    added = int(moves.articles[moves.previous == ARRIVED].sum())
    left = int(moves.articles[(moves.previous > NO_GROUP) & (moves.previous != moves.now)].sum())
    kept = int(events.filter(pc.field("relation") == CONTINUED)["shared"].to_numpy().sum())
    return {
        "events": relation_counts(events),
        "articles": {
            "added": added,
            "removed": added - growth,
            "clustered_before": kept + left,
            "kept_their_id": kept,
        },
        "largest_new": most(NEW, "size"),
        "fastest_growing": most(CONTINUED, "added", "added"),
        "largest_merges": most(MERGED, "shared", "previous", "previous_name"),
        "stories": relation_counts(stories),
    }
