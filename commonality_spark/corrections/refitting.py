"""New profiles for the events and stories that an edit changes, from the stored sentences."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from commonality_spark.clustering.auto.method import EVENT_MARGIN_DAYS, STORY_MARGIN_DAYS
from commonality_spark.clustering.auto.regrouping import NEIGHBOURING_DAYS
from commonality_spark.clustering.auto.scoring import ScoredLevel, score_seeds
from commonality_spark.clustering.auto.seeds import Seeds
from commonality_spark.core.placement import NO_CLUSTER, NO_DAY
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.spans import days_of
from commonality_spark.corrections.lookup import Article
from commonality_spark.corrections.splicing import with_known, with_profiles
from commonality_spark.corrections.stored_text import StoredText
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.indexing.index import Index, IndexedBlock
from commonality_spark.model.model import Model
from commonality_spark.model.part import Part
from commonality_spark.model.part_files import read_part
from commonality_spark.pipeline.settled import part_paths
from commonality_spark.store.levels import LEVELS, Level
from commonality_spark.store.reading import Run

MOST_NEIGHBOURS = 50_000  # the other articles that the profiles are told apart from


@dataclass(frozen=True)
class Refitted:
    """One part of the model, and what went into its new profiles."""

    number: int
    part: Part
    articles: list[Article]  # of the changed groups; an only article stands twice
    sets: Sentences  # theirs, and then the neighbours'
    ids: dict[Level, np.ndarray]  # of the seeds
    scored: dict[Level, ScoredLevel]

    def scores(self, level: Level) -> dict[str, float]:
        """Each member's similarity to its group."""
        each = self.scored[level]
        rows = np.flatnonzero(each.seed != NO_CLUSTER)
        similarities = each.ranked.similarity[each.ranked.starts[rows]].tolist()
        return dict(zip((self.articles[row].id for row in rows), similarities, strict=True))


def refitted_parts(
    run: Run, articles: list[Article], changed: dict[Level, set[int]], moved: Collection[str]
) -> Iterator[Refitted]:
    """`articles` are where they now belong: the `moved`, and all of the `changed` groups."""
    days = _days(articles)
    model = Model.load(run)
    homes = model.by_day.of(days)
    parts = {
        number: read_part(files.__getitem__)
        for number, files in model.part_files.items()
        if number in homes or _covers(model.part(number), days[days != NO_DAY]).any()
    }
    texts = [
        StoredText.read(run, number, parts[number], [each.id for each in articles])
        for number in np.unique(homes).tolist()
    ]
    stored = [
        (id, key) for text in texts for id, key in zip(text.ids, text.fingerprints, strict=True)
    ]
    row_of, by_id = {id: row for row, (id, _) in enumerate(stored)}, {a.id: a for a in articles}
    known = {key: by_id[id] for id, key in stored if id in moved and key is not None}
    for number, part in parts.items():
        near = [articles[row] for row in np.flatnonzero((homes == number) | _covers(part, days))]
        counted = _counted(near, changed)
        own = Sentences.concatenate([text.numbered_by(part) for text in texts])
        own = own.take(np.array([row_of[each.id] for each in counted], np.int64))
        others, their_days = _neighbours(run, number, part, near)
        sets = Sentences.concatenate([own, others])
        ids, scored = _scored(part, counted, changed, sets, np.append(_days(counted), their_days))
        revised = with_known(with_profiles(part, ids, scored, near), known)
        yield Refitted(number, revised, counted, sets, ids, scored)


def _days(articles: list[Article]) -> np.ndarray:
    return days_of(pa.array([each.date for each in articles], pa.date32()))


def _covers(part: Part, days: np.ndarray) -> np.ndarray:
    """Which days it was made from, its context included."""
    calendar = part.placer.calendar
    return np.isin(days, calendar.days[calendar.starts[-2] :] if calendar else [])


def _counted(articles: list[Article], changed: dict[Level, set[int]]) -> list[Article]:
    """The originals. A profile needs two articles, so the only one of a group is repeated."""
    ids = {each.id for each in articles}
    counted = [each for each in articles if each.duplicate_of not in ids]
    for level in LEVELS:
        groups = np.array([each.group(level) for each in counted], np.int64)
        groups, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        counted += [
            counted[row] for row in first[(sizes == 1) & np.isin(groups, [*changed[level]])]
        ]
    return counted


def _neighbours(
    run: Run, number: int, part: Part, articles: list[Article]
) -> tuple[Sentences, np.ndarray]:
    paths, columns = part_paths(run, "assignments", number), ["id", "date", "duplicate_of"]
    table = pa.concat_tables(run.table(path, columns) for path in paths).sort_by("id")
    steps = np.arange(-NEIGHBOURING_DAYS, NEIGHBOURING_DAYS + 1)
    days = days_of(table["date"])
    near = np.isin(days, np.unique(_days(articles))[:, None] + steps)
    rows = np.flatnonzero(near & table["duplicate_of"].is_null().to_numpy())
    rows = rows[:: len(rows) // MOST_NEIGHBOURS + 1]
    day_of = dict(zip(table["id"].take(rows).to_pylist(), days[rows], strict=True))
    text = StoredText.read(run, number, part, day_of.keys() - {each.id for each in articles})
    return text.sets, np.array([day_of[id] for id in text.ids], np.int32)


def _scored(
    part: Part,
    counted: list[Article],
    changed: dict[Level, set[int]],
    sets: Sentences,
    days: np.ndarray,
) -> tuple[dict[Level, np.ndarray], dict[Level, ScoredLevel]]:
    ids, seeds = {}, []
    for level in LEVELS:
        group = np.zeros(len(sets), np.int64)
        group[: len(counted)] = [each.group(level) for each in counted]
        ids[level] = np.intersect1d(group, np.array([*changed[level]], np.int64))
        seed = np.where(np.isin(group, ids[level]), ids[level].searchsorted(group), NO_CLUSTER)
        seeds.append(seed.astype(np.int32))
    hashes = np.zeros(len(sets.sentence_starts) - 1, np.uint64)  # boilerplate is out already
    with InlineEngine() as engine:
        block = IndexedBlock(np.arange(len(sets), dtype=np.int32), sets, hashes)
        index = Index(engine.distribute([block]), part.vocabulary, days)
        every, margins = np.ones(len(sets), bool), (EVENT_MARGIN_DAYS, STORY_MARGIN_DAYS)
        scored = score_seeds(engine, index, Preparation(), Seeds(every, *seeds), margins)
    return ids, dict(zip(LEVELS, scored, strict=True))
