"""What changed since the run before, as the report lists it."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MOST_ROWS = 50


def changes_of(lineage: pa.Table, clusters: pa.Table) -> dict[str, dict[str, Any]]:
    """For each kind of change, its `count` and its largest `rows`."""
    place = pc.index_in(lineage["cluster"], clusters["cluster"].combine_chunks())
    place, shared = (
        place.fill_null(len(clusters)).to_numpy(),
        lineage["shared"].fill_null(0).to_numpy(),
    )
    size = np.append(clusters["size"].to_numpy(), 0)
    added = lineage["added"].fill_null(0).to_numpy()
    relation = lineage["relation"].to_numpy()
    kinds = {
        "new": (relation == "new", size[place]),
        "growing": ((relation == "continued") & (added > 0), added),
        "merged": (relation == "merged", shared),
        "split": (relation == "split", size[place]),
        "ended": (relation == "ended", lineage["previous_size"].fill_null(0).to_numpy()),
    }
    changes = {}
    for kind, (chosen, articles) in kinds.items():
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-articles[rows], kind="stable")[:MOST_ROWS]]
        table = lineage.take(rows).append_column("articles", pa.array(articles[rows]))
        changes[kind] = {"count": int(chosen.sum()), "rows": table.to_pylist()}
    return changes
