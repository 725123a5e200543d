"""What users can rely on from the default method."""

import random
from collections import Counter, defaultdict
from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks import robustness
from benchmarks.corpora import article_table, index_table, read_rows
from benchmarks.inline import InlineEngine
from benchmarks.robustness import clustered
from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.core.placement import REASONS
from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.settings.auto import AutoSettings
from tests.sample import sample_rows


@pytest.fixture(scope="module")
def sample():
    return sample_rows()


def largest_storys(rows):
    events = defaultdict(list)
    for row in rows:
        events[row["label"]].append(row)
    return sorted(events.values(), key=len, reverse=True)


def results(rows):
    """For each id: its cluster, the id it copies, its reason and all its memberships."""
    clustering, rows = clustered(rows)
    placement = clustering.placement
    return {
        row["id"]: (
            int(placement.cluster[number]),
            rows[original]["id"] if original >= 0 else None,
            REASONS[placement.reason[number]],
            placement.take(np.array([number])).member_cluster.tolist(),
        )
        for number, (row, original) in enumerate(zip(rows, clustering.duplicate_of, strict=True))
    }


def test_it_finds_the_samples_events(sample):
    assert robustness.f1_of(sample) > 0.95


def test_spark_and_any_partitioning_give_identical_results(sample, engine):
    table = article_table(robustness.with_footers(sample))
    shuffled = table.take(np.random.default_rng(0).permutation(len(table)))
    runs = []
    for where, rows, blocks in (
        (InlineEngine(), table, 1),
        (InlineEngine(5), shuffled, 17),
        (engine, shuffled, 3),
    ):
        runs.append(cluster_auto(where, index_table(where, rows, blocks), AutoSettings()))
    for run in runs[1:]:
        np.testing.assert_equal(vars(run.placement), vars(runs[0].placement))
        np.testing.assert_equal(vars(run.placer.profiles), vars(runs[0].placer.profiles))
        np.testing.assert_equal(
            (run.parent, run.duplicate_of), (runs[0].parent, runs[0].duplicate_of)
        )


@pytest.mark.parametrize("change", [robustness.with_footers, robustness.with_reprints])
def test_footers_and_reprints_change_nothing(sample, change):
    assert robustness.agreement(sample, change(sample)) > 0.98


def test_a_footer_is_boilerplate_and_a_widely_quoted_sentence_is_not(sample):
    quoted = {row["id"] for row in largest_storys(sample)[0]}
    quote = '"Nobody warned us, and nobody has apologised," a neighbour complained.'
    rows = [
        row | {"text": f"{row['text']}\n\n{quote}"} if row["id"] in quoted else row
        for row in sample
    ]
    assert len(clustered(rows)[0].placer.preparation.boilerplate) == len(
        usual := clustered(sample)[0].placer.preparation.boilerplate
    )
    assert (
        len(clustered(robustness.with_footers(rows))[0].placer.preparation.boilerplate)
        == len(usual) + 3
    )


def test_copies_follow_the_fullest_version_and_make_no_event(sample):
    alone = next(id for id, (cluster, *_) in results(sample).items() if cluster < 0)
    row = next(row for row in sample if row["id"] == alone)
    update = row | {"id": "update", "text": row["text"] + " A further statement is expected."}
    copies = [row | {"id": f"copy{number}"} for number in range(30)]
    found = results([*sample, update, *copies])
    assert {found[copy["id"]][:3] for copy in [row, *copies]} == {(-1, "update", "one_off")}


def test_an_article_on_two_events_is_a_member_of_both(sample):
    one, other = (event[:2] for event in largest_storys(sample)[:2])
    text = " ".join(" ".join(row["text"].split()[:40]) + "." for row in one + other)
    found = results([*sample, {"id": "roundup", "text": text}])
    assert set(found["roundup"][3]) == {found[one[0]["id"]][0], found[other[0]["id"]][0]}
    assert all(
        members[:1] == [cluster] for cluster, _, _, members in found.values() if cluster >= 0
    )


def test_a_daily_report_is_an_event_a_day_under_one_parent(sample):
    generator, reports = random.Random(0), []
    for day in range(20):
        price, volume = generator.sample(range(1000, 9999), 2)
        for number, text in enumerate(
            (
                f"Wool auction prices opened at {price} cents, with {volume} bales offered.",
                f"The wool auction closed with {volume} bales sold, prices holding {price} cents.",
            )
        ):
            when = str(date(2024, 1, 1) + timedelta(3 * day))
            reports.append({"id": f"~{day:02}-{number}", "text": text, "date": when})
    clustering, _ = clustered(sample + reports)
    opened, closed = clustering.placement.cluster[-40:].reshape(20, 2).T
    assert opened.tolist() == closed.tolist()
    assert len(set(opened) - {-1}) == 20
    assert len(set(clustering.parent[opened])) == 1


def test_an_archive_of_one_event_is_one_cluster(sample):
    clusters = Counter(cluster for cluster, *_ in results(largest_storys(sample)[3]).values())
    assert list(clusters) == [0]


def test_a_few_unrelated_articles_are_no_event(sample):
    rows = [event[0] for event in largest_storys(sample)[:6]]
    assert {reason for _, _, reason, _ in results(rows).values()} == {"one_off"}


def test_empty_articles_have_their_reasons():
    found = results(
        [{"id": "a", "text": ""}, {"id": "b", "text": "It is."}, {"id": "c", "text": "Floods"}]
    )
    assert [reason for _, _, reason, _ in found.values()] == ["no_text", "no_terms", "one_off"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "floor"),
    {
        "ecbplus": 0.876,
        "fnc1_stories": 0.958,
        "longtail": 0.899,
        "timeline17": 0.9,
        "googlenews_ts": 0.888,
        "tdt2_bow": 0.9,
    }.items(),
)
def test_accuracy_on_real_corpora(corpus, name, floor):
    corpus(name)
    assert robustness.f1_of(read_rows(name)) >= floor


@pytest.mark.slow
def test_granularity_and_parents_move_between_events_and_topics(corpus):
    corpus("ecbplus")
    runs = [clustered(read_rows("ecbplus"), value) for value in (-1.0, 0.0, 1.0)]
    broad, usual, narrow = (len(clustering.parent) for clustering, _ in runs)
    assert broad < usual < narrow
    clustering, rows = runs[1]
    cluster, topics = clustering.placement.cluster, [row["parent"] for row in rows]
    parents = np.where(cluster < 0, -1, clustering.parent[cluster])
    assert (
        score_clusters(topics, parents).bcubed_f1 > score_clusters(topics, cluster).bcubed_f1 + 0.05
    )


@pytest.mark.slow
def test_newswire_templates_make_no_catch_all(corpus):
    corpus("reuters21578")
    clustering, rows = clustered(read_rows("reuters21578"))
    cluster = clustering.placement.cluster
    assert np.bincount(cluster[cluster >= 0]).max() < 0.03 * len(rows)
    days = defaultdict(set)
    for row, found in zip(rows, cluster, strict=True):
        if row["title"].startswith("U.K. MONEY MARKET") and found >= 0:
            days[found].add(row["date"])
    assert sum(len(dates) == 1 for dates in days.values()) >= max(20, 0.8 * len(days))
