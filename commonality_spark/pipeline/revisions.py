"""What a stretch changes in the table of events, or of stories."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import ALL_DAYS, Span, days_of
from commonality_spark.lineage.names import steady_names, withdrawn_names
from commonality_spark.lineage.prior import Stored
from commonality_spark.lineage.records import ARRIVED, Moves
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.pipeline.carrying import Past, group_of, traits_of
from commonality_spark.pipeline.results import Described
from commonality_spark.store.levels import EVENTS, Level

ENOUGH_TO_DESCRIBE = 20  # articles of a group that is mostly outside the stretch
# Articles that left a group. One that only left the window was not `withdrawn`.
DEPARTURES = pa.schema({"group": pa.int64(), "headline": pa.string(), "withdrawn": pa.bool_()})


@dataclass(frozen=True)
class Revision:
    rows: pa.Table  # to replace the groups' earlier ones; in a store, with their `traits`
    partial: np.ndarray  # the ids of groups that it changes, and may not see all of
    moves: Moves | None = None  # in a store
    renamed: dict[int, str] = field(default_factory=dict)  # by id, where a name was withdrawn
    unseen_departures: pa.Table = field(
        default_factory=DEPARTURES.empty_table
    )  # from groups it lacks


def revision_of(described: Described, level: Level, own: Span) -> Revision:
    """Outside a store."""
    rows, ids, member = _rows_ids_members(described, level)
    is_own = own.holds(described.found.index.days)
    return Revision(
        rows.filter(np.isin(ids, member[is_own]) | (own == ALL_DAYS)), np.unique(member[~is_own])
    )


def stored_revision(
    described: Described,
    level: Level,
    past: Past,
    stored: Stored,
    kept_days: Span,
    headlines: pa.ChunkedArray,
) -> Revision:
    """`kept_days` is the window: an article that it leaves behind was not withdrawn."""
    found, register = described.found, past.previous.registers[level]
    rows, ids, member = _rows_ids_members(described, level)
    is_own = stored.stretch.own.holds(found.index.days)
    had = stored.before[level.key].to_numpy()
    left = stored.was_own & ~_stayed(stored, member == stored.was_in(level))
    sizes, old_sizes = rows["size"].to_numpy(), register.sizes(ids)
    enough = np.clip(old_sizes / 2, np.minimum(old_sizes, 2), ENOUGH_TO_DESCRIBE)
    seen_well = past.prior.rebuild | (sizes >= enough)

    days = days_of(stored.before["date"])
    in_window = kept_days.holds(days) | (days == NO_DAY)
    articles = pa.table([had, headlines, in_window], schema=DEPARTURES)
    departures = articles.select(["group", "headline"]).filter(left & in_window)
    old_names = register.rows(ids)["name"]
    withdrawn = withdrawn_names(ids, old_names, departures)
    earlier = [
        None if gone else name for gone, name in zip(withdrawn, old_names.to_pylist(), strict=True)
    ]
    traits = traits_of(found, level)
    judged = seen_well & np.isin(ids, member[member != stored.was_in(level)])
    events = (
        np.ones(len(ids)) if level == EVENTS else pc.list_value_length(rows["events"]).to_numpy()
    )
    names = steady_names(
        rows["name"].to_pylist(),
        earlier,
        judged,
        events,
        traits,
        found.analyser,
        found.index.vocabulary,
    )
    names = past.held.named(level, ids, names)
    rows = rows.set_column(rows.column_names.index("name"), "name", pa.array(names, pa.string()))

    rewritten = (np.isin(ids, member[is_own]) & seen_well) | np.isin(ids, had[left])
    rewritten |= np.isin(ids, member[is_own & stored.differs("id")])  # its row may list them
    rewritten |= stored.stretch.own == ALL_DAYS
    previous = np.where(stored.succession.was_here, stored.was_in(level), ARRIVED)
    whole = np.setdiff1d(ids[rewritten], member[~is_own])
    return Revision(
        rows.append_column("traits", traits.to_column()).filter(rewritten),
        np.setdiff1d(np.append(member[is_own], had[left]), whole),
        Moves.of(previous[is_own], member[is_own]),
        {int(ids[row]): names[row] for row in np.flatnonzero(withdrawn)},
        articles.filter(left & (had != NO_GROUP) & ~np.isin(had, ids)),
    )


def members_of(described: Described, level: Level) -> np.ndarray:
    """The id of each article's group, or NO_GROUP."""
    return _rows_ids_members(described, level)[2]


def _rows_ids_members(
    described: Described, level: Level
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    rows = described.clusters if level == EVENTS else described.stories
    ids = rows[level.key].to_numpy()
    return rows, ids, np.append(ids, NO_GROUP)[group_of(described.found, level)]


def _stayed(stored: Stored, in_same_group: np.ndarray) -> np.ndarray:
    """By earlier article: it is still in its group, under the headline that it had."""
    untitled = stored.now["title"].is_null().to_numpy()
    retitled = stored.differs("title") | (untitled & stored.differs("text"))
    stayed = np.zeros(len(stored.before) + 1, bool)
    stayed[stored.succession.earlier] = in_same_group & ~retitled
    return stayed[:-1]
