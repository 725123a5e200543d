"""The stored model's tables. Changing a name or a meaning here changes the format."""

import pyarrow as pa

MODEL = "model"
DOCUMENT = "model.json"
CLUSTERS = pa.schema(
    [("id", pa.int64()), ("name", pa.string()), ("story", pa.int64()), ("label", pa.string())]
)
STORIES = pa.schema([("id", pa.int64()), ("name", pa.string())])

# The rest are in each part's folder, where a group's or a term's number is its row.
PART_DOCUMENT = "part.json"
VOCABULARY = pa.schema(
    [
        ("term", pa.string()),
        ("written", pa.string()),
        ("articles", pa.int32()),
        ("name_share", pa.float32()),
    ]
)
_DATES = [
    ("first_day", pa.date32()),
    ("last_day", pa.date32()),
    ("days", pa.list_(pa.date32())),
    ("shares", pa.list_(pa.float32())),
]
PART_CLUSTERS = pa.schema(
    [
        ("id", pa.int64()),
        ("floor", pa.float64()),
        *_DATES,
        ("member_floor", pa.float64()),
        ("story", pa.int32()),
    ]
)
PART_STORIES = pa.schema([("id", pa.int64()), ("floor", pa.float64()), *_DATES])
DAYS = pa.schema([("day", pa.date32()), ("share", pa.float32())])
KNOWN = pa.schema([("fingerprint", pa.uint64()), ("cluster", pa.int32()), ("story", pa.int32())])
BOILERPLATE = pa.schema([("hash", pa.uint64())])


def profile_schema(weight: pa.DataType) -> pa.Schema:
    """The weights are doubles for the paper's method, and else floats."""
    return pa.schema(
        [
            ("first", pa.int32()),
            ("second", pa.int32()),
            ("group", pa.int32()),
            ("weight", weight),
            ("members", pa.int32()),
            ("everywhere", pa.int32()),
        ]
    )


def part_folder(part: int) -> str:
    return f"part-{part:05d}"
