"""The tables that `recluster` adds to a run."""

import pyarrow as pa

NO_EVENT = 0  # ids start at 1
CONTINUED, NEW, MERGED, SPLIT, ENDED = "continued", "new", "merged", "split", "ended"

LINEAGE = pa.schema(
    [
        ("previous", pa.int64()),
        ("cluster", pa.int64()),
        ("relation", pa.string()),
        ("shared", pa.int64()),
        ("returned", pa.bool_()),  # continued, though the latest run did not have it
        ("previous_name", pa.string()),
        ("previous_size", pa.int64()),
        ("added", pa.int64()),  # the cluster's articles that the latest run did not have
    ]
)

EVENTS = pa.schema(
    [
        ("cluster", pa.int64()),
        ("name", pa.string()),
        ("size", pa.int64()),
        ("first_date", pa.date32()),
        ("last_date", pa.date32()),
        ("first_run", pa.int64()),
        ("last_run", pa.int64()),
        ("merged_into", pa.int64()),
        ("traits", pa.list_(pa.struct([("term", pa.string()), ("weight", pa.float32())]))),
    ]
)
