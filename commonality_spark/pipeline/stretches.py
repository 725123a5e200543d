"""The loop of `cluster` and `recluster`: cluster a stretch, and splice it onto the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from commonality_spark.core.spans import ALL_DAYS, Span
from commonality_spark.corrections.holding import Held, with_corrections
from commonality_spark.corrections.log import Log
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.progress import logger
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.numbering import Numbered
from commonality_spark.ingest.stretches import Stretch, all_stretches, load_stretches
from commonality_spark.lineage.articles import article_hashes
from commonality_spark.lineage.prior import Decided, Stored, prior_of
from commonality_spark.pipeline.body_quotes import quotable_headlines
from commonality_spark.pipeline.carrying import Past, carry_over
from commonality_spark.pipeline.draft import Draft
from commonality_spark.pipeline.numbering import with_new_ids
from commonality_spark.pipeline.revisions import members_of, revision_of, stored_revision
from commonality_spark.pipeline.steps import describe, find_clusters
from commonality_spark.settings.load import Settings
from commonality_spark.store.levels import EVENTS, LEVELS


@dataclass(frozen=True)
class Work:
    """What a run is to cluster."""

    stretches: Sequence[Stretch]
    in_store: bool = False
    rebuild: bool = True  # the latest run's groups give their ids, and hold no article back
    window: Span = ALL_DAYS


def every_stretch(archive: Archive, settings: Settings) -> list[Stretch]:
    """The paper's method knows nothing of time."""
    return [Stretch()] if settings.method == "paper" else all_stretches(archive.articles_by_day)


def cluster_stretches(
    engine: Engine, archive: Archive, settings: Settings, work: Work, draft: Draft
) -> None:
    decided = Decided.nothing()
    for position, loaded in enumerate(load_stretches(engine, archive, work.stretches)):
        if (count := len(work.stretches)) > 1:
            logger.info("Stretch %d of %d: %d articles", position + 1, count, len(loaded.ids))
        decided = _splice(engine, loaded, settings, work, position, decided, draft)


def _splice(
    engine: Engine,
    loaded: Numbered,
    settings: Settings,
    work: Work,
    position: int,
    decided: Decided,
    draft: Draft,
) -> Decided:
    stretch, *later = remaining = work.stretches[position:]
    previous, stored = draft.previous, None
    if work.in_store:
        with engine.stage("compare"):
            hashes = pa.concat_tables(loaded.articles.map(article_hashes).collect()).sort_by("id")
            stored = Stored.of(previous, stretch, hashes)
        draft.add_hashes(hashes.filter(stretch.own.holds(loaded.days)))
    undecided = [each.own for each in remaining]
    prior = prior_of(
        loaded, undecided, decided, previous, stored, work.rebuild, draft.revised_ids[EVENTS]
    )
    held = Held()
    if stored:
        log, can_hold = Log.of(previous.run), settings.method != "paper"
        prior, held = with_corrections(prior, log, stored.now, can_hold)
    past = Past(prior, previous, stored, draft.revised_ids, held)

    found = find_clusters(engine, loaded, settings)
    found, carried = carry_over(engine, found, past, stretch.own, settings)
    described = describe(engine, found, with_new_ids(found.clustering, carried, draft.highest_id))
    revisions = {
        level: stored_revision(
            described, level, past, stored, work.window, quotable_headlines(previous, stored, level)
        )
        if stored
        else revision_of(described, level, stretch.own)
        for level in LEVELS
    }
    draft.add(engine, described, stretch.own, revisions)
    if not later:
        return decided
    event, story = (members_of(described, level) for level in LEVELS)
    return decided.after(loaded, stretch.own, event, story, later[0].loaded)
