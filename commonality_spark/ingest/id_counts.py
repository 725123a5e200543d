"""What the driver learns of each range of ids, and what it concludes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commonality_spark.core.placement import NO_DAY
from commonality_spark.errors import InputError
from commonality_spark.ingest.id_deduplication import RowKeys
from commonality_spark.ingest.versions import doubtful_rows
from commonality_spark.settings.input import AUTO, InputSettings
from commonality_spark.text.display import counted

_FEW_UNRELATED = 10


@dataclass(frozen=True)
class RangeCounts:
    rows: int
    accepted: int
    dropped: int
    renamed: int
    articles_by_day: Counter[int]
    bytes_by_day: Counter[int]
    bytes_by_block: Counter[int]
    doubtful_bytes: int  # of the rows whose text must be compared
    unrelated: int  # dropped articles that look nothing like the one kept
    unrelated_example: list[str]  # the first id, if any
    separated: int
    separated_example: list[str]


def count_range(keys: RowKeys) -> RangeCounts:
    kept, sizes = keys.kept, keys.column("size")
    days = keys.rows["date"].fill_null(NO_DAY).to_numpy()[kept]
    same_title = (keys.column("title_hash") != 0) & keys.same_as_newest("title_hash")
    related = same_title | keys.same_as_newest("opening_hash")
    related |= keys.column("outside")[keys.newest]  # the window's own rows must show it
    unrelated = keys.dropped[~related[keys.dropped]]
    separated = kept[keys.column("separated")[kept]]
    return RangeCounts(
        rows=len(keys.rows),
        accepted=len(kept),
        dropped=len(keys.dropped),
        renamed=int(keys.column("renamed").sum()),
        articles_by_day=_sums(days, np.ones(len(kept))),
        bytes_by_day=_sums(days, sizes[kept]),
        bytes_by_block=_sums(keys.column("block")[kept], sizes[kept]),
        doubtful_bytes=int(sizes[doubtful_rows(keys)].sum()),
        unrelated=len(np.unique(keys.column("content_hash")[unrelated])),
        unrelated_example=keys.rows["id"].take(unrelated[:1]).to_pylist(),
        separated=len(separated),
        separated_example=keys.rows["id"].take(separated[:1]).to_pylist(),
    )


def _sums(groups: np.ndarray, values: np.ndarray) -> Counter[int]:
    distinct, group = np.unique(groups, return_inverse=True)
    return Counter(dict(zip(distinct.tolist(), map(int, np.bincount(group, values)), strict=True)))


def total_of(ranges: Sequence[RangeCounts]) -> RangeCounts:
    totals = {name: type(value)() for name, value in vars(ranges[0]).items()}
    for counts in ranges:
        for name, value in vars(counts).items():
            totals[name] += value
    return RangeCounts(**totals)


def check_ids(counts: RangeCounts, column: str, settings: InputSettings) -> None:
    """A feed may deliver every article many times, edited; but not as another article."""
    unrelated = counts.unrelated
    share = unrelated / max(1, unrelated + counts.accepted)
    named = settings.id_column != AUTO
    one_value = counts.accepted == 1 and unrelated >= 4
    if not one_value and (unrelated < _FEW_UNRELATED or share <= (0.75 if named else 0.25)):
        return
    insist = f" If they are rewrites, pass --id-column {column}." if share <= 0.75 else ""
    raise InputError(
        f'The column "{column}" is not an id: {unrelated:,} of {counts.rows:,} rows share a'
        f' value, such as "{counts.unrelated_example[0][:60]}", with an unrelated article. Pass'
        f" --id-column with another column, or --id-column none to have ids made.{insist}"
    )


def id_notes(counts: RangeCounts) -> list[str]:
    return [
        f"Kept {counted(counts.separated, 'article')} with the id of an unrelated one, under a"
        f' longer id such as "{example[:80]}". If another column holds the ids, pass --id-column.'
        for example in counts.separated_example[:1]
    ]
