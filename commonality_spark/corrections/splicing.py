"""Putting an edit's new profiles into a part of the saved model."""

from dataclasses import dataclass, replace

import numpy as np

from commonality_spark.clustering.auto.membership import NEWCOMER, OVERLAP, RECRUIT
from commonality_spark.clustering.auto.scoring import ScoredLevel
from commonality_spark.core import ragged
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.placer import Placer, Stories
from commonality_spark.core.profiles import Profiles
from commonality_spark.corrections.lookup import Article
from commonality_spark.model.part import Part
from commonality_spark.store.levels import EVENTS, STORIES, Level


def with_profiles(
    part: Part, ids: dict[Level, np.ndarray], scored: dict[Level, ScoredLevel], near: list[Article]
) -> Part:
    """A group keeps its number, and a new one comes last."""
    placer, upper = part.placer, part.placer.stories
    assert upper is not None
    events = _Splice.of(part.cluster_ids, ids[EVENTS], scored[EVENTS])
    stories = _Splice.of(part.story_ids, ids[STORIES], scored[STORIES])
    parent = np.zeros(len(events.ids), np.int32)
    parent[: len(upper.parent)] = upper.parent
    for event, story in {(each.cluster, each.story) for each in near}:
        parent[events.ids == event] = np.argmax(stories.ids == story)
    placer = replace(
        placer,
        profiles=events.profiles(placer),
        floor=events.floors(placer.floor, NEWCOMER),
        member_floor=events.floors(placer.member_floor, OVERLAP),
        calendar=events.calendar(placer.calendar),
        stories=Stories(
            parent=parent,
            profiles=stories.profiles(upper),
            floor=stories.floors(upper.floor, RECRUIT),
            calendar=stories.calendar(upper.calendar),
        ),
    )
    return replace(part, placer=placer, cluster_ids=events.ids, story_ids=stories.ids)


def with_known(part: Part, moved: dict[int, Article]) -> Part:
    """So that `assign` puts the very same article where the editor did."""
    if (known := part.placer.known) is None:
        return part
    cluster, story = known.cluster.copy(), known.story.copy()
    events, stories = (
        {id: number for number, id in enumerate(ids.tolist())}
        for ids in (part.cluster_ids, part.story_ids)
    )
    for row in np.flatnonzero(np.isin(known.fingerprint, np.array([*moved], np.uint64))):
        article = moved[int(known.fingerprint[row])]
        cluster[row] = events.get(article.cluster, NO_CLUSTER)
        story[row] = stories.get(article.story, NO_CLUSTER)
    known = KnownArticles(known.fingerprint, cluster, story)
    return replace(part, placer=replace(part.placer, known=known))


@dataclass(frozen=True)
class _Splice:
    """One level's groups, some of which take what was just built."""

    ids: np.ndarray
    source: np.ndarray  # by group: its row among the earlier ones followed by the built
    earlier: int
    built: ScoredLevel

    @staticmethod
    def of(earlier: np.ndarray, rebuilt: np.ndarray, built: ScoredLevel) -> "_Splice":
        ids = np.append(earlier, np.setdiff1d(rebuilt, earlier))
        is_built = np.isin(ids, rebuilt)
        source = np.where(is_built, len(earlier) + rebuilt.searchsorted(ids), np.arange(len(ids)))
        return _Splice(ids, source, len(earlier), built)

    def profiles(self, level: Placer | Stories) -> Profiles:
        number = np.full(self.earlier + self.built.profiles.count, NO_CLUSTER, np.int32)
        number[self.source] = np.arange(len(self.ids))
        parts = [
            replace(each, count=len(self.ids), cluster=number[first + each.cluster])
            for each, first in ((level.profiles, 0), (self.built.profiles, self.earlier))
        ]
        both = Profiles.concatenate(parts)
        return both.take(both.cluster != NO_CLUSTER).sorted()

    def floors(self, earlier: np.ndarray, share: float) -> np.ndarray:
        return np.append(earlier, share * self.built.typical)[self.source]

    def calendar(self, earlier: Calendar | None) -> Calendar | None:
        """The days of the whole part stay as they were."""
        if earlier is None:
            return None
        built, whole = self.built.calendar, len(earlier.starts) - 2
        lengths = np.append(np.diff(earlier.starts), np.diff(built.starts))
        lists = np.append(self.source + (self.source >= whole), whole)
        starts, items = ragged.take(ragged.starts_of(lengths), lists)
        return Calendar(
            starts=starts,
            days=np.append(earlier.days, built.days)[items],
            shares=np.append(earlier.shares, built.shares)[items],
            first_day=np.append(earlier.first_day, built.first_day)[self.source],
            last_day=np.append(earlier.last_day, built.last_day)[self.source],
        )
