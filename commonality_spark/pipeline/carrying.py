"""Giving a stretch's groups the members, ids and names that they had before."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.auto.regrouping import regroup
from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.spans import ALL_DAYS, Span
from commonality_spark.corrections.holding import Held, steered
from commonality_spark.engine.engine import Engine
from commonality_spark.lineage import continuity
from commonality_spark.lineage.continuity import Fresh, Prior
from commonality_spark.lineage.matching import EVENT_PAUSE_DAYS, STORY_PAUSE_DAYS, Lapsed
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.prior import Stored, lapsed_groups
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.lineage.traits import Traits
from commonality_spark.pipeline.numbering import Ids
from commonality_spark.pipeline.results import Found
from commonality_spark.settings.load import Settings
from commonality_spark.store.levels import EVENTS, STORIES, Level


@dataclass(frozen=True)
class Past:
    """What a stretch builds on."""

    prior: Prior
    previous: Previous
    stored: Stored | None  # outside a store
    in_use: dict[Level, np.ndarray]  # the ids that this run's earlier stretches have given
    held: Held


def carry_over(
    engine: Engine, found: Found, past: Past, own: Span, settings: Settings
) -> tuple[Found, Ids]:
    """The groups as they are to be stored, and their earlier ids or NO_GROUP."""
    clustering, prior, held = found.clustering, past.prior, past.held
    one_level = clustering.placer.stories is None or settings.auto.granularity == -1
    with engine.stage("match"):
        events = _fresh(found, past, EVENTS, like_stories=one_level)
        stories = _fresh(found, past, STORIES, like_stories=True)
        events = replace(events, brief=settings.auto.granularity >= 0)
        if past.previous.has_one_level and not one_level:  # its clusters were mostly stories
            events = replace(events, lapsed=None, least_kept=0.5)
        if own == ALL_DAYS and (prior.rebuild or past.previous.run is None) and not held.articles:
            return found, Ids(*continuity.matched_ids(prior, events, stories))
        copied = clustering.duplicate_of
        original = np.where(copied == NO_ARTICLE, np.arange(len(copied)), copied)
        keys = continuity.reconcile(
            prior,
            steered(engine, found.index, events, prior, held, EVENTS),
            steered(engine, found.index, stories, prior, held, STORIES),
            original,
            own.holds(prior.days),
        )
        (event, event_ids), (story, story_ids) = map(_numbered, keys)
    as_found = _by_found(event, event_ids, events), _by_found(story, story_ids, stories)
    if as_found[0] is not None and as_found[1] is not None:
        return found, Ids(as_found[0], as_found[1])
    regrouped = regroup(engine, found.index, clustering, (event, story), settings.auto.granularity)
    return replace(found, clustering=regrouped), Ids(event_ids, story_ids)


def traits_of(found: Found, level: Level) -> Traits:
    placer = found.clustering.placer
    profiles = placer.profiles if level == EVENTS else (placer.stories or placer).profiles
    return Traits.of(profiles, found.index.vocabulary)


def group_of(found: Found, level: Level) -> np.ndarray:
    placement = found.clustering.placement
    return placement.cluster if level == EVENTS else placement.story


def _fresh(found: Found, past: Past, level: Level, like_stories: bool) -> Fresh:
    placer, lapsed = found.clustering.placer, None
    if past.stored and past.previous.run:
        tables: list[pa.Table] = list(
            lapsed_groups(past.previous, level, past.stored, past.in_use[level])
        )
        pause = STORY_PAUSE_DAYS if like_stories else EVENT_PAUSE_DAYS
        lapsed = Lapsed(tables, traits_of(found, level), pause)
    return Fresh(
        group=group_of(found, level),
        count=len(placer.parent) if level == EVENTS else placer.story_count,
        lapsed=lapsed,
    )


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each article's group, counted from 0, and each group's earlier id or NO_GROUP."""
    kept = np.setdiff1d(keys, NO_GROUP)
    group = np.where(keys != NO_GROUP, kept.searchsorted(keys), NO_CLUSTER)
    return group.astype(np.int32), np.maximum(kept, NO_GROUP)


def _by_found(group: np.ndarray, ids: np.ndarray, found: Fresh) -> np.ndarray | None:
    """The ids by the found groups' numbers, if those are the same groups."""
    same = np.full(found.count + 1, NO_CLUSTER)
    same[found.group] = group
    same[NO_CLUSTER] = NO_CLUSTER
    is_same = (same[found.group] == group).all() and len(ids) == found.count
    return ids[same[:-1]] if is_same else None
