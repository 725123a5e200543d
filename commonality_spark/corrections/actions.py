"""What each kind of edit does to the articles and the names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import pyarrow.compute as pc

from commonality_spark.corrections import lookup
from commonality_spark.corrections.log import MERGE, MOVE, NOUNS, RENAME, SPLIT, Log
from commonality_spark.corrections.lookup import Article, members, require_live
from commonality_spark.errors import InputError
from commonality_spark.lineage.previous import Previous
from commonality_spark.lineage.schemas import NO_GROUP
from commonality_spark.store.levels import EVENTS, STORIES, Level
from commonality_spark.store.reading import Run

LONGEST_NAME = 200


@dataclass(frozen=True)
class Pin:
    """Where an article is to be, and the level at which later runs hold it there."""

    article: Article
    cluster: int
    story: int
    holds: Level | None

    @property
    def moves(self) -> bool:
        return (self.cluster, self.story) != (self.article.cluster, self.article.story)

    @property
    def placed(self) -> Article:
        return replace(self.article, cluster=self.cluster, story=self.story)


@dataclass(frozen=True)
class Change:
    action: str
    level: Level
    target: int | None
    name: str | None = None
    pins: dict[str, Pin] = field(default_factory=dict)  # by article id

    @property
    def moved(self) -> list[Pin]:
        return [pin for pin in self.pins.values() if pin.moves]


@dataclass(frozen=True)
class Editor:
    """Works out an edit of one run. It writes nothing."""

    run: Run
    previous: Previous
    log: Log

    def rename(self, level: Level, id: int, name: str) -> Change:
        require_live(self.previous, level, [id])
        return Change(RENAME, level, id, _checked(name))

    def merge(self, level: Level, ids: Sequence[int], name: str | None) -> Change:
        """Into the first."""
        if len(set(ids)) < 2:
            raise InputError(f"Name two different ids or more: the first {NOUNS[level]} stays.")
        require_live(self.previous, level, ids)
        articles, target = members(self.run, level, ids), ids[0]
        if level == EVENTS:
            story = next(each.story for each in articles if each.cluster == target)
            pins = [Pin(each, target, story, EVENTS) for each in articles]
        else:
            pins = [Pin(each, each.cluster, target, STORIES) for each in articles]
        return self._change(Change(MERGE, level, target, _checked(name)), pins)

    def split_event(self, id: int, articles: Sequence[str], name: str | None) -> Change:
        """The articles become a new event in the same story."""
        require_live(self.previous, EVENTS, [id])
        leaving, new = lookup.with_copies(self.run, articles), self.previous.highest_id + 1
        for each in leaving:
            if each.cluster != id:
                place = f"event {each.cluster}" if each.cluster else "no event"
                raise InputError(
                    f'Article "{each.id}" is in {place}, not in event {id}. '
                    f"`commonality show STORE {id} --articles` lists those that are."
                )
        whole = members(self.run, EVENTS, [id])
        _require_remainder(EVENTS, id, len(whole) - len(leaving))
        pins = [*_held(whole, EVENTS), *(Pin(each, new, each.story, EVENTS) for each in leaving)]
        return self._change(Change(SPLIT, EVENTS, new, _checked(name)), pins)

    def split_story(self, id: int, events: Sequence[int], name: str | None) -> Change:
        """The events become a new story, with the articles in no event that are nearest to them."""
        require_live(self.previous, STORIES, [id])
        require_live(self.previous, EVENTS, events)
        whole, new = members(self.run, STORIES, [id]), self.previous.highest_id + 1
        if outside := sorted(set(events) - {each.cluster for each in whole}):
            raise InputError(
                f"Event {outside[0]} is not in story {id}. "
                f"`commonality show STORE --story {id}` lists those that are."
            )
        leaving = [
            Pin(each, each.cluster, new, EVENTS if each.cluster else STORIES)
            for each in whole
            if (each.cluster or each.nearest) in events
        ]
        _require_remainder(STORIES, id, len(whole) - len(leaving))
        change = Change(SPLIT, STORIES, new, _checked(name))
        return self._change(change, [*_held(whole, STORIES), *leaving])

    def move_articles(self, ids: Sequence[str], level: Level, target: int | None) -> Change:
        """Into an event, into a story and no event, or with no `target` out of all."""
        articles, event, story = lookup.with_copies(self.run, ids), NO_GROUP, NO_GROUP
        there = []
        if target is not None:
            require_live(self.previous, level, [target])
            there = members(self.run, level, [target])
            event, story = target if level == EVENTS else NO_GROUP, there[0].story
        pins = [*_held(there, level), *(Pin(each, event, story, EVENTS) for each in articles)]
        return self._change(Change(MOVE, level, target), pins)

    def move_events(self, ids: Sequence[int], story: int) -> Change:
        require_live(self.previous, EVENTS, ids)
        require_live(self.previous, STORIES, [story])
        pins = _held(members(self.run, STORIES, [story]), STORIES)
        pins += [Pin(each, each.cluster, story, EVENTS) for each in members(self.run, EVENTS, ids)]
        return self._change(Change(MOVE, STORIES, story), pins)

    def _change(self, change: Change, pins: Iterable[Pin]) -> Change:
        """Of two pins for an article, the later counts."""
        change = replace(change, pins={pin.article.id: pin for pin in pins})
        if not change.moved:
            raise InputError("That is where they are already, so nothing was changed.")
        return replace(change, pins=change.pins | self._left_alone(change))

    def _left_alone(self, change: Change) -> dict[str, Pin]:
        """An event that is left with one article ends, unless an editor put that one there."""
        losers = {pin.article.cluster for pin in change.moved} - {NO_GROUP}
        articles = [
            change.pins[each.id].placed if each.id in change.pins else each
            for each in members(self.run, EVENTS, losers)
        ]
        sizes = Counter(each.cluster for each in articles)
        held = self.log.pins.filter(pc.field("holds") == NOUNS[EVENTS])["id"].to_pylist()
        kept = {*held, *(id for id, pin in change.pins.items() if pin.holds == EVENTS)}
        return {
            each.id: Pin(each, NO_GROUP, each.story, None)
            for each in articles
            if sizes[each.cluster] == 1 and each.id not in kept
        }


def _held(articles: Iterable[Article], level: Level) -> list[Pin]:
    return [Pin(each, each.cluster, each.story, level) for each in articles]


def _require_remainder(level: Level, id: int, remaining: int) -> None:
    if not remaining:
        raise InputError(
            f"That is all of {NOUNS[level]} {id}, copies included. Name only what is to leave it."
        )


def _checked(name: str | None) -> str | None:
    if name is None:
        return None
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A name must have 1 to {LONGEST_NAME} characters; got {len(name)}.")
    return name
