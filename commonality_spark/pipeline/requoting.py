"""Groups that lost an article when all of their others lay beyond the stretch and its context.

No stretch describes them, so their rows would go on quoting that article.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.corrections.descriptions import fresh_name
from commonality_spark.corrections.log import Log
from commonality_spark.describe.quoting import LONGEST_HEADLINE
from commonality_spark.describe.schema import CLUSTER_SCHEMA
from commonality_spark.describe.wording import tidy
from commonality_spark.lineage.names import withdrawn_names
from commonality_spark.pipeline.draft import Draft
from commonality_spark.pipeline.group_rows import Choice
from commonality_spark.pipeline.settled import all_assignments
from commonality_spark.store.levels import Level

_QUOTING = ("name", "key_sentences", "representative_ids", "representatives")


def requoted(draft: Draft, level: Level, choice: Choice, live: np.ndarray) -> pa.Table:
    """Their ids, rising, and the columns that quote articles."""
    key = level.key
    schema = pa.schema([(key, pa.int64()), *map(CLUSTER_SCHEMA.field, _QUOTING)])
    departures = draft.unseen_departures[level]
    ids = np.intersect1d(departures["group"].to_numpy(), live)
    if len(ids) == 0:
        return schema.empty_table()
    groups = _of(choice.tables([*schema.names, "terms"]), key, ids).sort_by(key)
    members = _of(all_assignments(draft, [key, "id", "title", "url", "source", "score"]), key, ids)
    members = members.sort_by([("score", "descending"), ("id", "ascending")])
    withdrawals = departures.filter(pc.field("withdrawn")).select(["group", "headline"])
    misnamed = withdrawn_names(ids, groups["name"], withdrawals)
    misnamed &= ~np.isin(ids, list(Log.of(draft.previous.run).names(level)))
    had_withdrawal = set(withdrawals["group"].to_pylist())

    rows = groups.to_pylist()
    for row, is_misnamed in zip(rows, misnamed, strict=True):
        own = members.filter(pc.field(key) == row[key])
        row["representatives"] = _remaining(row["representatives"], own)
        row["representative_ids"] = [each["id"] for each in row["representatives"]]
        if row[key] in had_withdrawal:  # nothing says whose they were
            row["key_sentences"] = []
        if is_misnamed:
            row["name"] = fresh_name(row)
    return pa.Table.from_pylist(rows, schema)


def _of(tables: Iterable[pa.Table], key: str, ids: np.ndarray) -> pa.Table:
    return pa.concat_tables(table.filter(pc.field(key).isin(ids)) for table in tables)


def _remaining(representatives: list[dict], members: pa.Table) -> list[dict]:
    """Or else the first of the members."""
    ids = set(members["id"].to_pylist())
    (best,) = members.slice(0, 1).to_pylist()
    best["headline"] = tidy(best["title"] or "", LONGEST_HEADLINE)
    return [each for each in representatives if each["id"] in ids] or [best]
