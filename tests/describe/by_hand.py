"""Describing clusterings that are the rows' own labels, so that no method's tuning matters."""

from collections import Counter
from itertools import combinations

import numpy as np

from benchmarks.corpora import article_table, index_table
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.placement import Placement
from commonality_spark.core.placer import Placer, Stories
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.describe.table import describe_levels
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.text.analyser import Analyser
from tests.sample import sample_rows

NEWS = sample_rows()
EVENTS = sorted({row["label"] for row in NEWS if not row["label"].startswith("one-off")})


def described(rows, events=EVENTS, **options):
    """The clusters' rows by label."""
    return dict(zip(events, levels(rows, events, **options).clusters.to_pylist(), strict=True))


def levels(
    rows,
    events,
    stories=None,
    engine=None,
    blocks=1,
    language="en",
    footer=False,
    names=None,
    copies=None,
):
    """`events` lists values of `label`, and `stories` of `story`. Ids start at 100 and at 200.

    `copies` maps a row's id to its original's.
    """
    engine, analyser, table = engine or InlineEngine(), Analyser(language), article_table(rows)
    rows = sorted(rows, key=lambda row: row["id"])
    whole = index_table(InlineEngine(), table, 1, analyser).blocks.collect()[0]
    cluster = story = numbered(rows, "label", events)
    upper = None
    if stories is not None:
        story = numbered(rows, "story", stories)
        parent = np.array([story[cluster == each][0] for each in range(len(events))], np.int32)
        profiles = shared_pairs(whole.sentences, story, len(stories))
        upper = Stories(parent, profiles, np.zeros(len(stories)))
    hashes, uses = np.unique(whole.hashes, return_counts=True)
    placer = Placer(
        Preparation(boilerplate=hashes[(uses > 10) & footer]),
        shared_pairs(whole.sentences, cluster, len(events)),
        floor=np.zeros(len(events)),
        member_floor=np.zeros(len(events)),
        stories=upper,
    )
    none, score = np.empty(0, np.int32), np.ones(len(rows))
    placement = Placement(cluster, score, none, none, none, none, story, score, none)
    ids, duplicate_of = [row["id"] for row in rows], np.full(len(rows), NO_ARTICLE)
    for copy, original in (copies or {}).items():
        duplicate_of[ids.index(copy)] = ids.index(original)
    parts = [table.take(np.arange(first, len(table), blocks)) for first in range(blocks)]
    return describe_levels(
        engine,
        engine.distribute(parts),
        index_table(engine, table, blocks, analyser),
        Clustering(placer, placement, duplicate_of),
        analyser,
        cluster_ids=100 + np.arange(len(events)),
        story_ids=200 + np.arange(placer.story_count),
        names=names,
    )


def numbered(rows, key, values):
    return np.array([values.index(r[key]) if r.get(key) in values else -1 for r in rows], np.int32)


def shared_pairs(sentences, cluster, count):
    held = Counter()
    for article, owner in enumerate(cluster):
        sets = sentences.take(np.array([article])).as_sets()
        terms = np.split(sets.terms, sets.sentence_starts[1:-1])
        held.update({(*pair, owner) for each in terms for pair in combinations(each, 2)})
    entries = [(*key, n) for key, n in sorted(held.items()) if n > 1 and key[2] >= 0]
    first, second, owner, members = np.array(entries, np.int32).reshape(-1, 4).T.copy()
    return Profiles(count, first, second, owner, members.astype(np.float32), members, members)
