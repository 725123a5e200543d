"""From a labelled archive to a run with one cluster a label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.placing import flat_clustering
from commonality_spark.clustering.supervised import UNLABELLED, train_auto, train_paper
from commonality_spark.core.spans import ALL_DAYS
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.files import files_for
from commonality_spark.errors import InputError
from commonality_spark.indexing.index import build_index
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.ingest.archive import Archive
from commonality_spark.ingest.numbering import Numbered, numbered
from commonality_spark.pipeline.draft import open_draft
from commonality_spark.pipeline.finishing import finish_run
from commonality_spark.pipeline.results import Found
from commonality_spark.pipeline.revisions import revision_of
from commonality_spark.pipeline.steps import describe
from commonality_spark.settings.load import Settings
from commonality_spark.store.folder import whole_folder
from commonality_spark.store.levels import LEVELS

_NAMED = 10  # labels in a note


def train_archive(
    engine: Engine,
    archive: Archive,
    settings: Settings,
    out: str,
    overwrite: bool = False,
    inputs: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the run to `out`, and return its manifest, which records `inputs`."""
    with whole_folder(files_for(engine, out), out, "run", overwrite) as folder:
        folder.manifest["inputs"] = list(inputs)
        loaded = numbered(engine, archive.articles)
        names, labels = _labels_of(loaded)
        analyser = choose_analyser(engine, loaded.articles, settings.analysis)
        index = build_index(engine, loaded.articles, loaded.days, analyser)
        with engine.stage("train"):
            if settings.method == "paper":
                placer = train_paper(engine, index, labels, settings.paper, loaded.ids)
            else:
                placer = train_auto(engine, index, labels)
        entries = np.bincount(placer.profiles.cluster, minlength=len(names))
        notes = _notes(labels, [names[label] for label in np.flatnonzero(entries == 0)], settings)
        found = Found(loaded, analyser, index, flat_clustering(engine, index, placer))
        described = describe(engine, found, labels=names)
        revisions = {level: revision_of(described, level, ALL_DAYS) for level in LEVELS}
        with open_draft(folder, settings) as draft:
            draft.add(engine, described, ALL_DAYS, revisions)
            finish_run(engine, archive, draft)
        folder.manifest["notes"] += notes
    return folder.manifest


def _labels_of(loaded: Numbered) -> tuple[list[str], np.ndarray]:
    """The labels in order, and each article's place among them."""
    blocks = loaded.articles.map(_numbered_labels).collect()
    given = pa.concat_tables(blocks).sort_by("number")["label"]
    names = sorted(given.drop_null().unique().to_pylist())
    if not names:
        raise InputError(
            "The input has no labels to train on. Name their column with --label-column, or find "
            "its events with: commonality cluster"
        )
    if len(names) == 1:
        raise InputError(
            f"Every label is {names[0]!r}, which every new article would then get. Add articles "
            'with another label, such as "other".'
        )
    return names, pc.index_in(given, pa.array(names)).fill_null(UNLABELLED).to_numpy()


def _numbered_labels(articles: pa.Table) -> pa.Table:
    return articles.select(["number", "label"])


def _notes(labels: np.ndarray, without_profile: list[str], settings: Settings) -> list[str]:
    cure = "Give them articles with text."
    if settings.method == "paper":
        cure = (
            "The paper's method needs terms that repeat within an article and are in "
            f"{settings.paper.min_df} articles (paper.min_df); the default method needs neither."
        )
    if len(without_profile) > labels.max():
        raise InputError(f"No label has a profile. {cure}")
    notes = []
    if unlabelled := np.count_nonzero(labels == UNLABELLED):
        notes.append(f"Articles without a label, and so in no profile: {unlabelled:,}.")
    if without_profile:
        named = ", ".join(without_profile[:_NAMED]) + ", ..." * (len(without_profile) > _NAMED)
        notes.append(f"These labels have no profile, and will never be given: {named}. {cure}")
    return notes
