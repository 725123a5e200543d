"""The third job: the openings of each long story meet on one executor, which finds its phrases."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.alignment import align
from commonality_spark.describe.groups import Groups
from commonality_spark.describe.members import Members, rows_of
from commonality_spark.describe.phrases import phrase_name
from commonality_spark.describe.traits import LEAST_NAME_SHARE
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.text.analyser import Analyser

# With fewer events and fewer days of reports, one headline speaks for a group.
FEWEST_EVENTS, FEWEST_DAYS = 4, 14
OPENINGS = 300  # articles a group
OPENING = 200  # characters of a title, or else of the text


@dataclass(frozen=True)
class _Plan:
    sample: Members
    salient: np.ndarray


def phrase_names(
    engine: Engine,
    articles: Blocks[pa.Table],
    index: Index,
    groups: Groups,
    distinct: Members,
    salient: np.ndarray,
    analyser: Analyser,
) -> dict[int, str]:
    """By group, for those that are long and have a good phrase."""
    days = distinct.distinct_values(index.days, len(groups))
    is_long = (groups.events >= FEWEST_EVENTS) | (days >= FEWEST_DAYS)
    if not is_long.any():
        return {}
    sample = distinct.take(is_long[distinct.group]).spread(OPENINGS)
    with (
        engine.share(_Plan(sample, salient)) as plan,
        engine.share(index.vocabulary) as vocabulary,
    ):
        count = articles.targets_for(OPENING * len(sample.article) / 2)
        openings = articles.exchange(_split_openings, count, plan, analyser)
        parts = openings.map(_names, plan, analyser, vocabulary).collect()
    return {group: name for part in parts for group, name in part.items() if name}


def _split_openings(
    articles: pa.Table, count: int, plan: _Plan, analyser: Analyser
) -> list[pa.Table]:
    member, rows = rows_of(articles, plan.sample.article)
    rows, row = np.unique(rows, return_inverse=True)  # a story and its event share articles
    titles, texts = articles["title"].take(rows).to_pylist(), articles["text"]
    openings = [
        analyser.cleaned(title, None)[0][:OPENING]
        or analyser.cleaned(None, (texts[row].as_py() or "")[:OPENING])[1]
        for title, row in zip(titles, rows.tolist(), strict=True)
    ]
    table = pa.table({"member": member, "opening": pa.array(openings, pa.string()).take(row)})
    shard = plan.sample.group[member] % count
    return [table.filter(shard == each) for each in range(count)]


def _names(
    pieces: list[pa.Table], plan: _Plan, analyser: Analyser, vocabulary: Vocabulary
) -> dict[int, str]:
    table = pa.concat_tables(pieces).sort_by("member")
    openings = align(table["opening"].to_pylist(), analyser, vocabulary)
    owners = plan.sample.group[table["member"].to_numpy()].tolist()
    is_name = vocabulary.name_share >= LEAST_NAME_SHARE
    names = {}
    for group, rows in groupby(range(len(owners)), owners.__getitem__):
        salient = set(plan.salient[group].tolist()) - {-1}
        names[group] = phrase_name([openings[row] for row in rows], salient, is_name)
    return names
