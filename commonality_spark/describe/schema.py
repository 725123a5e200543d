"""The clusters and stories tables."""

import pyarrow as pa

REPRESENTATIVE = pa.struct(
    [
        ("id", pa.string()),
        ("headline", pa.string()),  # the title, or else an opening sentence
        ("url", pa.string()),
        ("source", pa.string()),
        ("date", pa.date32()),
    ]
)
# Articles in the `timeline_days` days from `date`. Periods without any are left out.
PERIOD = pa.struct([("date", pa.date32()), ("articles", pa.int32())])

CLUSTER_SCHEMA = pa.schema(
    [
        ("cluster", pa.int64()),
        ("parent", pa.int64()),
        ("name", pa.string()),
        ("parent_name", pa.string()),
        ("size", pa.int64()),
        ("distinct_articles", pa.int64()),
        ("sources", pa.int64()),
        ("commonality", pa.float64()),
        ("first_date", pa.date32()),
        ("last_date", pa.date32()),
        ("terms", pa.list_(pa.string())),
        ("pairs", pa.list_(pa.list_(pa.string()))),
        ("key_sentences", pa.list_(pa.string())),
        ("representative_ids", pa.list_(pa.string())),
        ("representatives", pa.list_(REPRESENTATIVE)),
        ("timeline", pa.list_(PERIOD)),
        ("timeline_days", pa.int32()),
        ("related", pa.list_(pa.int64())),
    ]
)

STORY_SCHEMA = pa.schema(
    [
        ("story", pa.int64()),
        *(each for each in CLUSTER_SCHEMA if each.name not in ("cluster", "parent", "parent_name")),
        ("events", pa.list_(pa.int64())),  # in date order
    ]
)
