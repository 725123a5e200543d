"""The default method's steps, in order."""

import numpy as np

from commonality_spark.clustering.auto import cohesion, definition
from commonality_spark.clustering.auto.boilerplate import find_boilerplate
from commonality_spark.clustering.auto.copies import find_copies
from commonality_spark.clustering.auto.cut import Evidence, cut, worth
from commonality_spark.clustering.auto.growth import build_profiles
from commonality_spark.clustering.auto.membership import score_all, settle
from commonality_spark.clustering.auto.neighbours import find_neighbours
from commonality_spark.clustering.auto.originals import prepare_originals
from commonality_spark.clustering.auto.term_partitions import split_sentences
from commonality_spark.clustering.auto.tree import build_tree
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import ONE_OFF
from commonality_spark.core.preparation import Preparation
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.settings.auto import AutoSettings

LONGEST_SENTENCE = 32
TRACE = {}


def cluster_auto(engine: Engine, index: Index, settings: AutoSettings) -> Clustering:
    with engine.stage("boilerplate"):
        first_term = int(np.searchsorted(index.vocabulary.articles, 2))
        preparation = Preparation(first_term, LONGEST_SENTENCE, find_boilerplate(engine, index))
    with engine.stage("copies"):
        duplicate_of = find_copies(engine, index, preparation)
    with engine.stage("neighbours"):
        originals = prepare_originals(engine, index, preparation, duplicate_of)
        edges = find_neighbours(engine, originals.vectors, len(index), originals.term_count)
    with engine.stage("tree"):
        tree = build_tree(edges, index.days)
    with engine.stage("cut"):
        shared = engine.share(tree)
        count = engine.cores
        is_name = engine.share(index.vocabulary.name_share > 0.5)
        cross = (
            originals.vectors.exchange(cohesion.split_weights, count, shared)
            .map(cohesion.cross_sums, shared, is_name)
            .reduce(np.add)
        )
        partitions = originals.sets.exchange(
            split_sentences, count, engine.share(tree.start[: tree.leaves]), originals.term_count
        )
        fits = partitions.map(definition.best_fits, shared).reduce(definition.merge_fits)
        evidence = Evidence(fits / definition.UNIT, cohesion.as_cosines(cross))
        groups = cut(tree, worth(tree, evidence, settings.granularity))
    with engine.stage("grow"):
        profiles = build_profiles(engine, partitions, groups[tree.order])
        calendar = Calendar.of(
            groups,
            np.where(duplicate_of == NO_ARTICLE, index.days, np.iinfo(np.int32).min),
            profiles.count,
        )
        ranked = score_all(engine, originals.sets, profiles, calendar, index.days)
        placer, placement, _ = settle(
            ranked, groups, profiles, calendar, preparation, np.full(len(index), ONE_OFF)
        )
    original = np.where(duplicate_of == NO_ARTICLE, np.arange(len(index)), duplicate_of)
    TRACE.update(locals())
    return Clustering(
        placer,
        placement.take(original),
        duplicate_of,
        np.arange(placer.profiles.count, dtype=np.int32),
    )
