"""An editor's verbs, as the command and the Python API give them."""

from collections.abc import Callable, Iterable
from operator import index
from typing import TYPE_CHECKING, SupportsIndex

from commonality_spark.corrections.log import Correction, Log
from commonality_spark.engine.files import Files, join
from commonality_spark.errors import InputError
from commonality_spark.store.layout import MANIFEST
from commonality_spark.store.levels import EVENTS, STORIES
from commonality_spark.store.reading import open_run
from commonality_spark.store.runs import Store

if TYPE_CHECKING:
    from commonality_spark.corrections.actions import Change, Editor
    from commonality_spark.corrections.editing import Edited

Id = str | SupportsIndex


class Edits:
    """Each edit adds a run to the store. With `story`, the ids are those of stories."""

    def __init__(self, files: Files, uri: str) -> None:
        run = open_run(uri, files)
        if files.exists(join(uri, MANIFEST)):
            cure = "Make one with: commonality recluster INPUT --store FOLDER"
            if "run" in run.manifest:
                cure = "Name the store itself, the folder above runs/."
            raise InputError(f"{uri} is a single run, and only a store keeps corrections. {cure}")
        self._store = Store(files, uri)

    def corrections(self) -> list[Correction]:
        """Oldest first, with the undone."""
        return Log.of(self._store.latest()).corrections

    def rename(self, id: Id, name: str, *, story: bool = False) -> "Edited":
        level, group = STORIES if story else EVENTS, _group(id)
        return self._correct(lambda editor: editor.rename(level, group, name))

    def merge(self, ids: Iterable[Id], *, story: bool = False, name: str | None = None) -> "Edited":
        """Into the first."""
        level, groups = STORIES if story else EVENTS, _groups(ids)
        return self._correct(lambda editor: editor.merge(level, groups, name))

    def split(
        self, id: Id, leaving: Iterable[Id], *, story: bool = False, name: str | None = None
    ) -> "Edited":
        """Some of an event's articles become a new event, or some of a story's events a story."""
        group = _group(id)
        if story:
            events = _groups(leaving)
            return self._correct(lambda editor: editor.split_story(group, events, name))
        articles = _some(article_ids(leaving))
        return self._correct(lambda editor: editor.split_event(group, articles, name))

    def move(
        self,
        ids: Iterable[Id],
        *,
        to: Id | None = None,
        to_story: Id | None = None,
        out: bool = False,
        events: bool = False,
    ) -> "Edited":
        """Articles to an event, to a story and no event, or out of all; or `events` to a story."""
        if (to is not None) + (to_story is not None) + out != 1:
            raise InputError("Give exactly one of to, to_story and out.")
        level, place = (EVENTS, to) if to_story is None else (STORIES, to_story)
        target = None if place is None else _group(place)
        if not events:
            articles = _some(article_ids(ids))
            return self._correct(lambda editor: editor.move_articles(articles, level, target))
        if to_story is None:
            raise InputError("An event can only move to a story. To join two events, use merge.")
        moving, story = _groups(ids), _group(to_story)
        return self._correct(lambda editor: editor.move_events(moving, story))

    def undo(self, number: int) -> "Edited":
        from commonality_spark.corrections.editing import undo

        return undo(self._store, number)

    def _correct(self, edit: Callable[["Editor"], "Change"]) -> "Edited":
        from commonality_spark.corrections.editing import correct

        return correct(self._store, edit)


def article_ids(ids: Id | Iterable[Id]) -> list[str]:
    """A run stores integer ids as text."""
    texts = (each if isinstance(each, str) else str(index(each)) for each in _listed(ids))
    return [text.encode(errors="replace").decode() for text in texts]


def _listed(ids: Id | Iterable[Id]) -> list[Id]:
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]


def _some(ids: list) -> list:
    if not ids:
        raise InputError("The list of ids is empty.")
    return ids


def _groups(ids: Iterable[Id]) -> list[int]:
    return _some([*map(_group, _listed(ids))])


def _group(id: Id) -> int:
    if isinstance(id, str) and not (id.isascii() and id.isdecimal()):
        raise InputError(f'"{id}" is not the id of an event or a story. Those are numbers.')
    return int(id) if isinstance(id, str) else index(id)
