"""The page's tables of events and of stories. Both levels are read by the same code."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.report.budget import descending, first_within, text_bytes
from commonality_spark.store.levels import EVENTS, Level
from commonality_spark.store.reading import Run

# For each level. Names are cheap, so many more are listed than are described.
LISTING_BYTES, DESCRIPTION_BYTES = 5_000_000, 7_000_000
LONGEST_HEADLINE = 300  # characters
_DAY_BYTES = 4  # of a group's count for one day, once compressed
_QUOTED_IN_FULL = 5  # articles; a smaller group has only its first key sentence


def batches_of(run: Run, level: Level, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
    """With the level's key first, as `id`."""
    for batch in run.batches(table, [level.key, *columns]):
        yield batch.rename_columns(["id", *columns])


def listing(run: Run, level: Level, wanted: pa.ChunkedArray) -> pa.Table:
    """The groups that fit, largest first. The `wanted` ids are the last to be left out."""
    columns = ["name", "size", "distinct_articles", "sources", "first_date", "last_date"]
    columns.append("parent" if level is EVENTS else "events")
    batches = (_listed(batch, wanted) for batch in batches_of(run, level, level.table, columns))
    # Each listed event needs its story, which spans more days.
    budget = LISTING_BYTES if level is EVENTS else 3 * LISTING_BYTES // 2
    table = first_within(batches, budget, descending("wanted", "size"), _listing_bytes)
    return table.take(descending("size")(table))


def descriptions(run: Run, level: Level, listed: pa.Table) -> pa.Table:
    """Row for row with `listed`, and null where there is no room. A list's items are lines."""
    columns = ["size", "commonality", "terms", "key_sentences", "related"]
    ids = listed["id"].combine_chunks()
    batches = (_described(batch) for batch in batches_of(run, level, level.table, columns))
    batches = (batch.filter(pc.is_in(batch["id"], ids)) for batch in batches)
    table = first_within(batches, DESCRIPTION_BYTES, descending("size"))
    return table.drop_columns(["id", "size"]).take(pc.index_in(ids, table["id"].combine_chunks()))


def clipped(text: pa.ChunkedArray, most: int = LONGEST_HEADLINE) -> pa.ChunkedArray:
    if (pc.max(pc.binary_length(text)).as_py() or 0) <= most:  # far cheaper than slicing
        return text
    return pc.utf8_slice_codeunits(text, 0, most)


def _listed(groups: pa.Table, wanted: pa.ChunkedArray) -> pa.Table:
    columns = dict(zip(groups.column_names, groups.columns, strict=True))
    if "events" in columns:
        columns["events"] = pc.list_value_length(groups["events"])
    name, is_wanted = clipped(groups["name"]), pc.is_in(groups["id"], wanted)
    return pa.table(columns | {"name": name, "wanted": is_wanted})


def _listing_bytes(groups: pa.Table) -> np.ndarray:
    """With the counts a day, which the page has for every group that it lists."""
    days = pc.days_between(groups["first_date"], groups["last_date"]).fill_null(0).to_numpy() + 1
    return text_bytes(groups) + _DAY_BYTES * np.minimum(days, groups["size"].to_numpy())


def _described(groups: pa.Table) -> pa.Table:
    sentences = groups["key_sentences"].combine_chunks()
    first_only = pc.binary_join(pc.list_slice(sentences, 0, 1), "\n")
    is_large = pc.greater_equal(groups["size"], _QUOTED_IN_FULL)
    return pa.table(
        {
            "id": groups["id"],
            "size": groups["size"],
            "commonality": pc.round(groups["commonality"], 2).cast(pa.float32()).cast(pa.string()),
            "terms": pc.binary_join(groups["terms"], "\n"),
            "sentences": pc.if_else(is_large, pc.binary_join(sentences, "\n"), first_only),
            "related": pc.binary_join(groups["related"].cast(pa.list_(pa.string())), "\n"),
        }
    )
