"""The tables that `recluster` adds to a run. Those of stories have `story` for `cluster`."""

import pyarrow as pa

NO_GROUP = 0  # ids start at 1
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
        ("moved", pa.int64()),  # and those that it had elsewhere, or in no cluster
        ("name", pa.string()),
        ("size", pa.int64()),
        ("run", pa.int64()),
        ("as_of", pa.date32()),
    ]
)  # that of events then has `story`

# Every event, or story, ever seen.
GROUPS = pa.schema(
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

# Of each article, hashes of what it had: null for an empty field.
ARTICLE_HASHES = pa.schema(
    [
        ("id", pa.string()),
        ("date", pa.date32()),
        ("text", pa.uint64()),
        ("title", pa.uint64()),
        ("url", pa.uint64()),
    ]
)

# Of each day, and of the undated. The digest is the sum of a hash of each article's every column.
DAYS = pa.schema(
    [
        ("date", pa.date32()),
        ("articles", pa.int64()),
        ("bodies", pa.int64()),  # the articles with more than a title
        ("digest", pa.uint64()),
    ]
)
