"""How a run respects the corrections: it holds their articles, and steers the rest around them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.sentences import Sentences
from commonality_spark.corrections.log import NOUNS, Log
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock
from commonality_spark.lineage.articles import Succession
from commonality_spark.lineage.continuity import Fresh, Prior
from commonality_spark.lineage.schemas import ARTICLE_HASHES, NO_GROUP
from commonality_spark.store.levels import EVENTS, LEVELS, STORIES, Level

NEAREST = 3
_OTHERS, _UNDECIDED = -1, -2  # in place of the id of a held group


@dataclass(frozen=True)
class Held:
    """What editors have decided about a stretch."""

    articles: dict[Level, np.ndarray] = field(default_factory=dict)  # masks; empty if none is held
    names: dict[Level, dict[int, str]] = field(default_factory=dict)

    def named(self, level: Level, ids: np.ndarray, names: list[str]) -> list[str]:
        given = self.names.get(level, {})
        return [given.get(id, name) for id, name in zip(ids.tolist(), names, strict=True)]


def with_corrections(
    prior: Prior, log: Log, hashes: pa.Table, can_hold: bool
) -> tuple[Prior, Held]:
    """`hashes` is ARTICLE_HASHES by article number. The paper's method can hold no article."""
    names = {level: log.names(level) for level in LEVELS}
    if not log.in_force or not can_hold:
        return prior, Held(names=names)
    pins = _latest(log.pins)
    row = Succession.between(pins, hashes).earlier
    pinned_event, pinned_story, holds = (
        np.append(pins[name].to_numpy(), 0)[row] for name in ("cluster", "story", "holds")
    )
    in_event = (holds == 2) & ~prior.fixed
    # An article that had only a story goes with any event that it has joined since.
    in_story = (holds == 1) & ~prior.fixed & (prior.event == NO_GROUP)
    event = np.where(in_event, pinned_event, prior.event)
    story = np.where(in_event | in_story, pinned_story, prior.story)
    held = {EVENTS: holds == 2, STORIES: (holds > 0) & (story == pinned_story)}
    if prior.rebuild:  # a name must not be lost with its id
        held[EVENTS] |= np.isin(event, list(names[EVENTS]))
        held[STORIES] |= held[EVENTS] | np.isin(story, list(names[STORIES]))
    if not held[STORIES].any():
        return prior, Held(names=names)
    fixed = prior.fixed | held[EVENTS]
    prior = replace(prior, event=event, story=story, fixed=fixed, story_fixed=held[STORIES])
    return replace(prior, arrived=prior.arrived & ~fixed), Held(held, names)


def steered(
    engine: Engine, index: Index, fresh: Fresh, prior: Prior, held: Held, level: Level
) -> Fresh:
    """A fresh group that spans what an editor has set apart is cut along that line.

    Its articles that were in no group go to the side whose articles they most resemble.
    """
    if not held.articles:
        return fresh
    group, is_held = fresh.group.astype(np.int64), held.articles[level]
    was_in = prior.event if level == EVENTS else prior.story
    inside = np.isin(group, group[is_held]) & (group != NO_CLUSTER)
    cell = (group + 1) << 32 | was_in
    anchored = is_held | ((was_in != NO_GROUP) & np.isin(cell, cell[is_held]))
    mostly = (2 * np.bincount(group + 1, anchored) > np.bincount(group + 1))[group + 1]
    free = (was_in == NO_GROUP) & (prior.arrived | mostly)
    side = np.select([anchored, free], [was_in, _UNDECIDED], _OTHERS)
    sides = np.unique(np.stack([group, side])[:, inside & (side != _UNDECIDED)], axis=1)
    contested = np.flatnonzero(np.bincount(sides[0]) > 1)
    if len(contested) == 0:
        return fresh
    undecided = np.intersect1d(contested, group[side == _UNDECIDED])
    vectors = _vectors(engine, index, np.isin(group, undecided)) if len(undecided) else None
    count, divided = fresh.count, fresh.group.copy()
    for number in contested.tolist():
        rows = np.flatnonzero(group == number)
        chosen = side[rows] if vectors is None else _nearest_sides(vectors[rows], side[rows])
        labels, sizes = np.unique(chosen, return_counts=True)
        for label in np.delete(labels, sizes.argmax()):
            divided[rows[chosen == label]] = count
            count += 1
    return replace(fresh, group=divided, count=count)


def _latest(pins: pa.Table) -> pa.Table:
    """Each article's, newest first. `holds` is 2 if any correction holds its event, and else 1."""
    pins = pins.filter(pc.field("holds").is_valid()).sort_by([("correction", "descending")])
    strength = pc.if_else(pc.equal(pins["holds"], NOUNS[EVENTS]), 2, 1)
    pins = pins.drop_columns("holds").append_column("holds", strength)
    wanted = [("cluster", "first"), ("story", "first"), ("holds", "max")]
    latest = pins.group_by(ARTICLE_HASHES.names, use_threads=False).aggregate(wanted)
    return latest.rename_columns({f"{name}_{how}": name for name, how in wanted})


def _nearest_sides(vectors: sparse.csr_array, side: np.ndarray) -> np.ndarray:
    """By the mean cosine to a side's few nearest articles, so that a loose side has its chance."""
    labels, undecided = np.setdiff1d(side, _UNDECIDED), side == _UNDECIDED
    cosines = ((vectors[undecided] @ vectors[side == label].T).toarray() for label in labels)
    nearness = [np.sort(each, axis=1)[:, -NEAREST:].mean(axis=1) for each in cosines]
    chosen = side.copy()
    chosen[undecided] = labels[np.argmax(nearness, axis=0)]
    return chosen


def _vectors(engine: Engine, index: Index, wanted: np.ndarray) -> sparse.csr_array:
    """Unit TF-IDF vectors by article number; empty for those not wanted."""
    with engine.share(wanted) as shared:
        blocks = index.blocks.map(_wanted_sentences, shared).collect()
    numbers = np.concatenate([numbers for numbers, _ in blocks])
    text = Sentences.concatenate([sentences for _, sentences in blocks])
    cells = numbers[ragged.owners(text.article_term_starts)], text.terms
    shape = len(index), len(index.vocabulary)
    vectors = sparse.csr_array((np.ones(len(text.terms), np.float32), cells), shape=shape)
    rarity = np.log((len(index) + 1) / index.vocabulary.articles[vectors.indices])
    vectors.data = np.log1p(vectors.data) * rarity
    rows = ragged.owners(vectors.indptr)
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2))[rows]
    return vectors


def _wanted_sentences(block: IndexedBlock, wanted: np.ndarray) -> tuple[np.ndarray, Sentences]:
    rows = np.flatnonzero(wanted[block.numbers])
    return block.numbers[rows], block.sentences.take(rows)
