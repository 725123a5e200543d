"""The tables that a run writes about articles."""

import pyarrow as pa

TIME = pa.timestamp("us", "UTC")

# Then `label` after `train` or `assign` with labels, and any kept columns.
ASSIGNMENTS = pa.schema(
    [
        ("id", pa.string()),
        ("cluster", pa.int64()),
        ("score", pa.float64()),
        ("reason", pa.string()),
        ("duplicate_of", pa.string()),
        ("title", pa.string()),
        ("date", pa.date32()),
        ("url", pa.string()),
        ("source", pa.string()),
        ("story", pa.int64()),
        ("nearest", pa.int64()),
        ("time", TIME),
    ]
)

MEMBERSHIPS = pa.schema(
    [("id", pa.string()), ("cluster", pa.int64()), ("score", pa.float64()), ("rank", pa.int32())]
)
