"""Reconciling a fresh clustering with where its articles were before.

An article stays where it was unless there is news about it: it has just arrived, it is only days
old, or the group that it is now found in is mostly arrivals. A group's key is its earlier id, or
negative if it is new, and NO_GROUP stands for none.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.ingest.stretches import REACH_DAYS
from commonality_spark.lineage.developments import keep_apart, set_apart
from commonality_spark.lineage.matching import Lapsed, Overlaps, match_by_traits, match_in_order
from commonality_spark.lineage.schemas import NO_GROUP

SETTLING_DAYS = 3  # an article may move while the days this near to its own are coming in


@dataclass(frozen=True)
class Prior:
    """What is known of a stretch's articles before it is clustered, by article number."""

    event: np.ndarray  # int64 ids, or NO_GROUP
    story: np.ndarray
    days: np.ndarray
    arrived: np.ndarray  # new, or edited
    fixed: np.ndarray  # another stretch decides it
    anchored: np.ndarray  # the ids of events that have articles there, and so keep their story
    rebuild: bool = False  # only what is fixed stays put
    story_fixed: np.ndarray | bool = False  # an editor decided its story, and not its event
    anchored_stories: ArrayLike = ()  # the ids of those with articles there


@dataclass(frozen=True)
class Fresh:
    """One level of the fresh clustering."""

    group: np.ndarray  # by article, or NO_CLUSTER
    count: int
    lapsed: Lapsed | None = None
    least_kept: float = 0.0  # the share of an earlier group's articles that must go with its id
    brief: bool = False  # its groups are happenings, which do not go on for long


def matched_ids(prior: Prior, events: Fresh, stories: Fresh) -> tuple[np.ndarray, np.ndarray]:
    """The earlier id of each fresh event and story, or NO_GROUP, when no article is held back."""
    movable = np.ones(len(prior.days), bool)
    return _ids(prior, prior.event, events, movable), _ids(prior, prior.story, stories, movable)


def reconcile(
    prior: Prior, events: Fresh, stories: Fresh, original: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each article's event key and story key. `original` is the article it copies, or itself.

    What a later stretch owns is left to it, but for the rest of an event that has begun.
    """
    leader = _leaders(prior, original)
    if events.brief and not prior.rebuild:
        group = keep_apart(events.group, prior.event, prior.days)
        group = set_apart(group, prior.event, prior.days, _of_new_days(prior))
        events = replace(events, group=group, count=int(group.max(initial=NO_CLUSTER)) + 1)
    event = _keys(prior, prior.event, events)[leader]
    event = _without_singles(event, prior.fixed, prior.anchored)
    upper = replace(prior, fixed=prior.fixed | prior.story_fixed)
    story = _keys(upper, prior.story, stories, moving=event != prior.event)[leader]
    story = _nested(prior, event, story)
    decided = own | prior.fixed | ((event != NO_GROUP) & np.isin(event, event[own]))
    return event * decided, _without_singles(story * decided, upper.fixed, prior.anchored_stories)


def _keys(
    prior: Prior, was_in: np.ndarray, fresh: Fresh, moving: np.ndarray | bool = False
) -> np.ndarray:
    movable = ~prior.fixed & (prior.rebuild | moving | _has_news(prior, was_in, fresh))
    ids = _ids(prior, was_in, fresh, movable)
    keys = np.where(ids == NO_GROUP, -1 - np.arange(fresh.count), ids)
    return np.where(movable, np.append(keys, NO_GROUP)[fresh.group], was_in)


def _ids(prior: Prior, was_in: np.ndarray, fresh: Fresh, movable: np.ndarray) -> np.ndarray:
    overlaps = Overlaps.between(was_in, fresh.group, ~prior.arrived)
    firm = np.maximum(overlaps.of_previous, overlaps.of_group) >= 0.5
    firm &= overlaps.of_previous >= fresh.least_kept
    # One stray article does not carry an id into a group of others.
    firm &= (overlaps.shared > 1) | (np.bincount(fresh.group + 1)[overlaps.group + 1] <= 2)
    ids = np.full(fresh.count, NO_GROUP, np.int64)
    match_in_order(ids, overlaps.previous[firm], overlaps.group[firm])

    # A group that is mostly articles which stay in another is a part of that one.
    staying = Overlaps.between(
        np.where(movable, NO_GROUP, was_in), fresh.group, np.ones_like(movable)
    )
    joins = np.flatnonzero((staying.of_group >= 0.5) & (ids[staying.group] == NO_GROUP))[::-1]
    ids[staying.group[joins]] = staying.previous[joins]
    if fresh.lapsed:
        merged = (overlaps.of_previous > 0.5) & (ids[overlaps.group] != NO_GROUP)
        taken = np.append(was_in[~movable], overlaps.previous[merged])
        match_by_traits(ids, fresh.group, prior.days, fresh.lapsed, taken)
    return ids


def _has_news(prior: Prior, was_in: np.ndarray, fresh: Fresh) -> np.ndarray:
    group = fresh.group + 1
    outnumbered = (2 * np.bincount(group, prior.arrived) >= np.bincount(group))[group] & (group > 0)
    young = _near(prior.days, _of_new_days(prior), SETTLING_DAYS)
    may_join = (was_in == NO_GROUP) & _near(prior.days, prior.arrived, REACH_DAYS)
    return prior.arrived | outnumbered | young | may_join


def _of_new_days(prior: Prior) -> np.ndarray:
    """The arrivals that are most of their day's articles, as against late ones."""
    day = np.unique(prior.days, return_inverse=True)[1]
    return prior.arrived & (2 * np.bincount(day, prior.arrived) > np.bincount(day))[day]


def _near(days: np.ndarray, chosen: np.ndarray, reach: int) -> np.ndarray:
    """Which articles are within so many days of a chosen one. The undated are near each other."""
    steps = np.arange(-reach, reach + 1)
    return np.isin(days, np.unique(days[chosen]).astype(np.int64)[:, None] + steps)


def _leaders(prior: Prior, original: np.ndarray) -> np.ndarray:
    """Copies go together, where the most settled of them goes."""
    order = np.lexsort((prior.story == NO_GROUP, prior.event == NO_GROUP, ~prior.fixed, original))
    leader = order[original[order].searchsorted(original)]
    return np.where(prior.fixed, np.arange(len(original)), leader)


def _without_singles(keys: np.ndarray, fixed: np.ndarray, anchored: ArrayLike) -> np.ndarray:
    """An `anchored` group's other articles may lie beyond the context, as an undated one's do."""
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.where((sizes[group] > 1) | fixed | np.isin(keys, anchored), keys, NO_GROUP)


def _nested(prior: Prior, event: np.ndarray, story: np.ndarray) -> np.ndarray:
    """Each event's articles vote for its story, and its earlier ones outweigh the rest."""
    stayed = (event == prior.event) & (event != NO_GROUP)
    anchored = stayed & (prior.fixed | np.isin(event, prior.anchored))
    story = np.where(anchored, prior.story, story)
    voters = np.flatnonzero((event != NO_GROUP) & (story != NO_GROUP))
    pairs, pair = np.unique(np.stack([event, story])[:, voters], axis=1, return_inverse=True)
    tiers = (np.ones(len(event)), stayed, anchored, prior.fixed | prior.story_fixed, prior.fixed)
    votes = [-np.bincount(pair.ravel(), tier[voters]) for tier in tiers]
    ranked = pairs[:, np.lexsort((*votes, pairs[0]))]
    row = ranked[0].searchsorted(event)
    elected = np.append(ranked[0], NO_GROUP)[row] == event
    # An event that no story will have is a story of its own.
    alone = story.min(initial=0) - 1 - np.unique(event, return_inverse=True)[1]
    parent = np.where(elected, np.append(ranked[1], NO_GROUP)[row], alone)
    return np.where(event == NO_GROUP, story, parent)
