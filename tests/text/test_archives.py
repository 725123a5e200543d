"""Clustering real archives that are not, or not only, in English."""

from collections import Counter
from random import Random

import pytest

from benchmarks.corpora import read_rows
from benchmarks.rules import archive_of
from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.ingest.numbering import numbered
from commonality_spark.pipeline.steps import find_clusters
from commonality_spark.settings.load import Settings

pytestmark = pytest.mark.slow


def clustered(engine, rows):
    """Each row's story, or a negative number."""
    archive = numbered(engine, archive_of(engine, rows).articles)
    clusters = find_clusters(engine, archive, Settings()).clustering.placement.story
    by_id = dict(zip(archive.ids.to_pylist(), clusters.tolist(), strict=True))
    return [by_id[row["id"]] for row in rows]


def test_chinese_stories_are_found_with_default_settings(corpus, inline_engine):
    corpus("zh_eventmonitor")
    rows = read_rows("zh_eventmonitor")
    scores = score_clusters([row["label"] for row in rows], clustered(inline_engine, rows))
    assert scores.bcubed_f1 >= 0.9


@pytest.mark.parametrize("minority", ["jawikinews", "zh_eventmonitor"])
def test_a_mixed_archive_does_not_form_one_cluster_a_language(corpus, inline_engine, minority):
    corpus("fnc1_stories")
    corpus(minority)
    rows = Random(0).sample(read_rows(minority), 100) + read_rows("fnc1_stories")
    sizes = Counter(cluster for cluster in clustered(inline_engine, rows)[:100] if cluster >= 0)
    assert max(sizes.values(), default=0) <= 35
