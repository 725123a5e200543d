"""What users can rely on from the default method."""

import random
from collections import Counter, defaultdict
from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks import robustness
from benchmarks.corpora import article_table, index_table, read_rows
from benchmarks.robustness import clustered
from commonality_spark.clustering.auto.method import cluster_auto
from commonality_spark.core.placement import REASONS
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.settings.auto import AutoSettings
from tests.sample import sample_rows


@pytest.fixture(scope="module")
def sample():
    return sample_rows()


def largest_stories(rows):
    events = defaultdict(list)
    for row in rows:
        events[row["label"]].append(row)
    return sorted(events.values(), key=len, reverse=True)


def results(rows, granularity=0.0):
    """For each id: its cluster, the id it copies, its reason and all its memberships."""
    clustering, rows = clustered(rows, granularity)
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


def test_it_finds_the_samples_stories(sample):
    assert robustness.f1_of(sample, "story") > 0.95


def test_events_last_days_and_lie_wholly_in_one_story(sample):
    clustering, rows = clustered(sample)
    cluster, story = clustering.placement.cluster, clustering.placement.story
    assert np.array_equal(clustering.parent[cluster[cluster >= 0]], story[cluster >= 0])
    assert ((cluster < 0) & (story >= 0)).any()
    days = np.array([row["date"] for row in rows], "datetime64[D]").astype(int)
    spans = [np.ptp(days[cluster == each]) for each in range(len(clustering.parent))]
    assert len(spans) >= 8
    assert np.median(spans) <= 3


def test_granularity_runs_from_the_stories_to_narrow_events_and_keeps_the_stories(sample):
    runs = [robustness.groups_of(sample, value) for value in (-1, -0.6, -0.3, 0, 1)]
    assert robustness.f1(runs[0]["cluster"], runs[3]["story"]) == 1
    assert [robustness.f1(run["story"], runs[3]["story"]) for run in runs] == [1] * 5
    counts = [len(set(run["cluster"].values())) for run in runs]
    assert counts[0] < counts[1] < counts[2] < counts[3] <= counts[4]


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
            vars(run.placer.stories.profiles), vars(runs[0].placer.stories.profiles)
        )
        np.testing.assert_equal(
            (run.parent, run.duplicate_of), (runs[0].parent, runs[0].duplicate_of)
        )


@pytest.mark.parametrize("change", [robustness.with_footers, robustness.with_reprints])
def test_footers_and_reprints_change_nothing(sample, change):
    assert robustness.agreement(sample, change(sample), "story") > 0.98


def test_a_footer_is_boilerplate_and_a_widely_quoted_sentence_is_not(sample):
    quoted = {row["id"] for row in largest_stories(sample)[0]}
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


def test_copies_follow_the_fullest_version_and_are_an_event(sample):
    row = next(row for row in sample if row["label"] == "one-off-02")
    update = row | {"id": "update", "text": row["text"] + " A further statement is expected."}
    copies = [row | {"id": f"copy{number}"} for number in range(30)]
    found = results([*sample, update, *copies])
    event = found["update"][0]
    assert {found[copy["id"]][:2] for copy in [row, *copies]} == {(event, "update")}
    assert [cluster for cluster, *_ in found.values()].count(event) == 32


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Halden shares were up 5 percent today.", "Halden shares were down 5 percent today."),
        ("The Senate has passed the budget bill.", "The Senate has not passed the budget bill."),
        ("Halden shares moved +5% in Marrow.", "Halden shares moved -5% in Marrow."),
    ],
)
def test_short_texts_that_say_opposite_things_are_no_copies(one, other):
    texts = [one, one, other, other, other.upper()]
    found = results([{"id": str(number), "text": text} for number, text in enumerate(texts)])
    assert [original for _, original, *_ in found.values()] == [None, "0", None, "2", "2"]


@pytest.mark.parametrize("among_news", [False, True])
def test_templated_earnings_are_neither_an_event_nor_copies(sample, among_news):
    generator, reports = random.Random(0), []
    for number in range(20):
        name = "".join(generator.sample(["al", "bex", "cro", "dun", "eko", "fy", "gri"], 4)).title()
        profit, share, sales = (generator.randrange(11, 990) for _ in range(3))
        text = (
            f"{name} Ltd on Tuesday announced a second-quarter profit of ${profit} million. "
            f"On a per-share basis, {name} said it earned {share} cents. "
            "The results beat the expectations of analysts surveyed before the announcement. "
            f"The company posted sales of ${sales} million in the period."
        )
        title = f"{name}: second-quarter earnings snapshot"
        reports.append({"id": f"~{number}", "title": title, "text": text, "date": "2024-04-02"})
    found = results(sample * among_news + reports)
    assert {found[report["id"]][:2] for report in reports} == {(-1, None)}


def test_an_article_on_two_events_is_a_member_of_both(sample):
    one, other = (event[:2] for event in largest_stories(sample)[:2])
    text = " ".join(" ".join(row["text"].split()[:40]) + "." for row in one + other)
    found = results([*sample, {"id": "roundup", "text": text}], granularity=-1)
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


def test_an_archive_of_one_story_is_one_story(sample):
    clusters = Counter(cluster for cluster, *_ in results(largest_stories(sample)[3], -1).values())
    assert list(clusters) == [0]


def test_a_few_unrelated_articles_are_no_event(sample):
    rows = [event[0] for event in largest_stories(sample)[:6]]
    assert {reason for _, _, reason, _ in results(rows).values()} == {"one_off"}


def test_empty_articles_have_their_reasons():
    found = results(
        [{"id": "a", "text": ""}, {"id": "b", "text": "It is."}, {"id": "c", "text": "Floods"}]
    )
    assert [reason for _, _, reason, _ in found.values()] == ["no_text", "no_terms", "one_off"]


def test_one_absurd_date_changes_nothing_else(sample):
    stray = {"id": "~", "text": "Comet returns.", "date": "9999-12-31"}
    assert robustness.agreement(sample, [*sample, stray]) > 0.98


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "level", "floor"),
    [
        ("ecbplus", "cluster", 0.876),
        ("fnc1_stories", "cluster", 0.958),
        ("longtail", "cluster", 0.899),
        ("googlenews_ts", "cluster", 0.888),
        ("allsides", "cluster", 0.902),
        ("timeline17", "story", 0.9),
        ("tdt2_bow", "story", 0.9),
    ],
)
def test_the_shipped_scores_fit_their_corpora(corpus, name, level, floor):
    corpus(name)
    assert robustness.f1_of(read_rows(name), level) >= floor


@pytest.mark.slow
def test_a_thin_archive_without_capitals_has_no_catch_all(corpus):
    corpus("jawikinews")
    placement = clustered(read_rows("jawikinews"))[0].placement
    assert np.bincount(placement.cluster[placement.cluster >= 0]).max() < 40
    assert np.bincount(placement.story[placement.story >= 0]).max() < 0.1 * len(placement.story)


@pytest.mark.slow
def test_newswire_templates_make_no_catch_all(corpus):
    corpus("reuters21578")
    clustering, rows = clustered(read_rows("reuters21578"))
    cluster = clustering.placement.cluster
    assert np.bincount(cluster[cluster >= 0]).max() < 250
    days = defaultdict(set)
    for row, found in zip(rows, cluster, strict=True):
        if row["title"].startswith("U.K. MONEY MARKET") and found >= 0:
            days[found].add(row["date"])
    assert sum(len(dates) == 1 for dates in days.values()) >= max(20, 0.8 * len(days))
