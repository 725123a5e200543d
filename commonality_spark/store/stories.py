"""Reading a result's stories. Format 1 has none, so there each cluster is a story of its own."""

from collections.abc import Sequence

import pyarrow as pa

from commonality_spark.store.reading import Run


def has_stories(run: Run) -> bool:
    return run.manifest["format_version"] > 1


def story_column(run: Run, table: str = "assignments") -> str:
    """The column of `assignments` or `clusters` that holds the story's id."""
    if not has_stories(run):  # a column named story is then one kept from the input
        return "cluster"
    return "parent" if table == "clusters" else "story"


def read_stories(run: Run, columns: Sequence[str]) -> pa.Table:
    """Largest first. `columns` are `story`, and any that `clusters` has too."""
    if has_stories(run):
        return run.table("stories", columns)
    stored = ["cluster" if name == "story" else name for name in columns]
    return run.table("clusters", stored).rename_columns(columns)
