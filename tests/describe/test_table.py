from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest

from commonality_spark.describe.members import Members
from commonality_spark.describe.schema import STORY_SCHEMA
from tests.describe.by_hand import EVENTS, NEWS, described, levels

FOOTER = "Read more about Storm Odile, the River Tarn flood and Millbrook evacuated on our site."


@pytest.fixture(scope="module")
def sample():
    return described(NEWS)


@pytest.mark.parametrize("event", EVENTS)
def test_a_row_agrees_with_its_articles(sample, event):
    row, members = sample[event], {each["id"]: each for each in NEWS if each["label"] == event}
    dates = sorted(date.fromisoformat(each["date"]) for each in members.values())
    step = timedelta(row["timeline_days"])
    periods = Counter(dates[0] + (day - dates[0]) // step * step for day in dates)
    prose = " ".join(f"{each['title']} {each['text']}" for each in members.values())

    assert (row["size"], row["first_date"], row["last_date"]) == (len(dates), dates[0], dates[-1])
    assert row["sources"] == len({each["source"] for each in members.values()})
    assert {each["date"]: each["articles"] for each in row["timeline"]} == periods
    assert row["name"] in {each["title"] for each in members.values()}
    assert row["key_sentences"] and all(sentence in prose for sentence in row["key_sentences"])
    headlines = [members[each]["title"] for each in row["representative_ids"]]
    assert [each["headline"] for each in row["representatives"]] == headlines
    assert len(set(headlines)) == len(headlines) >= 3


def test_pairs_read_in_their_natural_order(sample):
    assert ["Halden", "Bank"] in sample["bank-breach"]["pairs"]
    assert "hackers" in sample["bank-breach"]["terms"]


@pytest.mark.parametrize("blocks", [3, 20])
def test_partitions_do_not_matter(sample, blocks):
    assert described(NEWS, blocks=blocks) == sample


def test_spark_gives_the_same_table(sample, engine):
    assert described(NEWS, engine=engine, blocks=2) == sample


def test_boilerplate_is_never_quoted():
    rows = [row | {"text": f"{row['text']} {FOOTER}"} for row in NEWS]
    assert FOOTER in " ".join(described(rows)["storm-odile"]["key_sentences"])
    assert FOOTER not in " ".join(described(rows, footer=True)["storm-odile"]["key_sentences"])


def two_levels(**options):
    """The flood as two events and a loose article, the cup as one, and the fire with no event."""
    flood = sorted((row for row in NEWS if row["label"] == "storm-odile"), key=lambda r: r["date"])
    events = ["early"] * 4 + ["late"] * (len(flood) - 5) + [None]
    rows = [row | {"label": e, "story": "flood"} for row, e in zip(flood, events, strict=True)]
    rows += [row | {"story": row["label"]} for row in NEWS if row not in flood]
    return levels(rows, ["late", "cup-run", "early"], ["ferry-fire", "flood", "cup-run"], **options)


def test_a_story_has_its_events_in_date_order_and_its_loose_articles():
    found = two_levels()
    (late, cup, early), stories = found.clusters.to_pylist(), found.stories.to_pylist()
    sizes = Counter(row["label"] for row in NEWS)

    assert [(row["story"], row["events"], row["size"]) for row in stories] == [
        (200, [], sizes["ferry-fire"]),
        (201, [102, 100], sizes["storm-odile"]),
        (202, [101], sizes["cup-run"]),
    ]
    assert late["size"] + early["size"] + 1 == stories[1]["size"]
    for event, story in (late, stories[1]), (cup, stories[2]), (early, stories[1]):
        assert (event["parent"], event["parent_name"]) == (story["story"], story["name"])
    assert [row["related"] for row in (late, cup, early)] == [[102], [], [100]]
    assert [row["related"] for row in stories] == [[], [], []]


def test_a_story_is_described_as_a_cluster_of_the_same_articles_would_be(sample):
    shared = set(STORY_SCHEMA.names) - {"story", "events", "related"}
    stories = two_levels().stories.to_pylist()
    for story, label in zip(stories, ["ferry-fire", "storm-odile", "cup-run"], strict=True):
        assert {key: story[key] for key in shared} == {key: sample[label][key] for key in shared}


def test_both_levels_are_the_same_on_spark_and_in_other_partitions(engine):
    assert two_levels(engine=engine, blocks=2) == two_levels(blocks=7) == two_levels()


def test_given_names_are_also_those_of_the_clusters_own_stories():
    found = levels(NEWS, EVENTS, names=EVENTS)
    assert found.clusters["name"].to_pylist() == found.stories["name"].to_pylist() == EVENTS
    assert found.clusters["parent_name"].to_pylist() == EVENTS


@pytest.mark.parametrize("stories", [[], ["cup-run"]])
def test_there_may_be_no_clusters(stories):
    found = levels([row | {"story": row["label"]} for row in NEWS], [], stories)
    assert (len(found.clusters), found.stories["events"].to_pylist()) == (0, [[]] * len(stories))


def test_given_terms_are_shown_as_given():
    rows = [
        {"id": str(n), "label": "it", "sentences": [["The", "running_dogs", f"w{n}"], [None, ""]]}
        for n in range(3)
    ]
    row = described(rows, ["it"])["it"]
    assert row["name"] == row["key_sentences"][0] == "The running_dogs w0"
    assert (row["first_date"], row["timeline"], row["sources"]) == (None, [], 0)
    assert row["commonality"] == pytest.approx(4 / 9)


def test_clusters_of_nothing_or_one_article_are_described():
    rows = [{"id": "a", "label": "empty", "text": ""}, NEWS[0] | {"label": "one"}]
    found = described(rows, ["empty", "none", "one"], blocks=2)

    assert [row["size"] for row in found.values()] == [1, 0, 1]
    assert [row["name"] for row in found.values()] == ["(no words)"] * 2 + [NEWS[0]["title"]]
    assert {row["commonality"] for row in found.values()} == {None}


@pytest.mark.parametrize("size", [1, 19, 20, 21, 39, 1000])
def test_the_sample_is_even_and_starts_with_the_best(size):
    members = Members(np.arange(size), np.zeros(size, np.int32), np.ones(size))
    chosen = members.spread(20).article
    assert (chosen[0], len(chosen)) == (0, min(size, 20))
    assert np.ptp(np.diff(chosen, append=size)) <= 1
