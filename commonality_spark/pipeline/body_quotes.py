"""Names that quote the body of an article, which its title does not show."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.corrections.stored_text import stored_texts, terms_of
from commonality_spark.lineage.names import letters
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.prior import Stored
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.store.levels import Level


def quotable_headlines(previous: Previous, stored: Stored, level: Level) -> pa.ChunkedArray:
    """By earlier article. Null, as if untitled, for a removed one whose body names its group."""
    before, group = stored.before, stored.before[level.key].to_numpy()
    removed = stored.was_own & (group != NO_GROUP)
    removed[stored.succession.earlier[stored.succession.was_here]] = False
    if previous.run is None or not removed.any():
        return before["headline"]
    titles = defaultdict(list)
    for row in before.filter(np.isin(group, group[removed])).to_pylist():
        titles[row[level.key]].append(letters(row["headline"] or ""))
    ids = np.unique(group[removed])
    names = zip(ids.tolist(), previous.registers[level].rows(ids)["name"].to_pylist(), strict=True)
    in_no_title = {
        id: name for id, name in names if name and letters(name) not in "\n".join(titles[id])
    }
    suspects = before.filter(removed & np.isin(group, list(in_no_title)))
    name_of = {row["id"]: in_no_title[row[level.key]] for row in suspects.to_pylist()}
    quoted = []
    for text in stored_texts(previous.run, suspects):
        named = zip(text.ids, terms_of([name_of[id] for id in text.ids], text.part), strict=True)
        quoted += [id for id, terms in named if terms and terms <= text.terms(id)]
    is_quoted = pc.is_in(before["id"], pa.array(quoted, pa.string()))
    return pc.if_else(is_quoted, None, before["headline"])
