"""The default method's steps, in order."""

import numpy as np

from commonality_spark.clustering.auto.boilerplate import find_boilerplate
from commonality_spark.clustering.auto.copies import find_copies
from commonality_spark.clustering.auto.cut import cut, parents
from commonality_spark.clustering.auto.evidence import gather_evidence
from commonality_spark.clustering.auto.growth import build_profiles
from commonality_spark.clustering.auto.membership import score_all, settle
from commonality_spark.clustering.auto.neighbours import find_neighbours
from commonality_spark.clustering.auto.originals import prepare_originals
from commonality_spark.clustering.auto.series import split_series
from commonality_spark.clustering.auto.term_partitions import by_term
from commonality_spark.clustering.auto.tree import build_tree
from commonality_spark.clustering.auto.worth import event_worth
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.preparation import Preparation
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.settings.auto import AutoSettings

LONGEST_SENTENCE = 32  # distinct terms; it bounds the pairs a word, with or without punctuation
PARENT_STEP = 0.5  # parents are cut this much coarser in granularity


def cluster_auto(engine: Engine, index: Index, settings: AutoSettings) -> Clustering:
    with engine.stage("boilerplate"):
        first_shared = int(np.searchsorted(index.vocabulary.articles, 2))
        preparation = Preparation(first_shared, LONGEST_SENTENCE, find_boilerplate(engine, index))
    with engine.stage("copies"):
        duplicate_of = find_copies(engine, index, preparation)
        originals = prepare_originals(engine, index, preparation, duplicate_of)
    with engine.stage("neighbours"):
        edges = find_neighbours(engine, originals, index.days)
    with engine.stage("seeds"):
        tree = build_tree(edges, len(index))
        partitions = by_term(engine, originals, tree)
        evidence = gather_evidence(engine, originals, partitions, tree, edges, index.days)
        groups = cut(tree, event_worth(evidence, settings.granularity))
        broader = parents(tree, groups, event_worth(evidence, settings.granularity - PARENT_STEP))
        seeds = split_series(tree, evidence, groups, index.days)
        groups = seeds.groups
    with engine.stage("profiles"):
        profiles = build_profiles(engine, partitions, groups[tree.order], originals.term_count)
        partitions.release()
    with engine.stage("grow"):
        is_original = duplicate_of == NO_ARTICLE
        calendar = Calendar.of(groups, np.where(is_original, index.days, NO_DAY), seeds.only_day)
        ranked = score_all(engine, originals.sets, profiles, calendar, index.days)
        settled = settle(ranked, groups, profiles, calendar, preparation, originals.reasons)
    original = np.where(is_original, np.arange(len(index)), duplicate_of)
    _, parent = np.unique(broader[seeds.source[settled.groups]], return_inverse=True)
    placement = settled.placement.take(original)
    return Clustering(settled.placer, placement, duplicate_of, parent.astype(np.int32))
