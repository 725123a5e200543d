"""By hand. An article is its earlier event, day and fresh event; * has just arrived."""

import numpy as np
import pytest

from commonality_spark.lineage.continuity import Fresh, Prior, reconcile


def events_after(articles, **options):
    """Earlier ids, 0 for none and N for a new event. All are one story."""
    was, days, fresh = zip(*(each.split("/") for each in articles.split()), strict=True)
    event = np.array([0 if each == "*" else int(each) for each in was])
    arrived, group = np.array(was) == "*", np.array(fresh, np.int32)
    prior = Prior(
        event, 9 * ~arrived, np.array(days, np.int32), arrived, event < 0, event[:0], **options
    )
    levels = Fresh(group, group.max() + 1, brief=True), Fresh(0 * group, 1)
    keys, stories = reconcile(prior, *levels, np.arange(len(event)), event >= 0)
    assert len(set(stories)) == 1
    return "".join("N" if key < 0 else str(key) for key in keys)


@pytest.mark.parametrize(
    ("articles", "expected"),
    [
        ("1/1/0 1/1/0 2/1/0 2/1/0 */9/-1", "11220"),  # settled events do not merge
        ("1/8/0 1/8/0 2/8/0 2/8/0 */9/-1", "11110"),  # young ones do
        ("1/1/0 1/1/0 1/1/0 1/1/1 1/1/1 */1/1", "111111"),  # a late article splits nothing
        ("1/1/0 1/1/0 0/1/0 */1/0", "1111"),  # and may bring a lone one in
        ("1/8/0 1/8/0" + " */9/0" * 4, "111111"),  # the morning after
        ("1/7/0 1/7/0" + " */9/0" * 4, "11NNNN"),  # a development
        ("1/1/0" + " */9/0" * 3, "NNNN"),  # the last article of an event gives no id
        ("1/7/0 1/7/0 */9/0", "111"),  # a follow-up
        ("1/7/0 " * 4 + "2/8/0 " * 4 + "*/9/0", "111122222"),  # a development stays apart
    ],
)
def test_what_moves(articles, expected):
    assert events_after(articles) == expected


def test_a_rebuild_holds_nothing_back():
    assert events_after("1/1/0 1/1/0 1/1/0 2/1/0 2/1/0", rebuild=True) == "11111"


@pytest.mark.parametrize("seed", range(30))
def test_events_stay_within_stories_and_fixed_articles_stay_put(seed):
    rng, count = np.random.default_rng(seed), 60
    days, event = rng.integers(0, 20, count, np.int32), rng.integers(0, 12, count)
    arrived, fixed = (rng.random(count) < 0.3) & (days > 5), days <= 5
    event[arrived] = 0
    story = np.where(event > 0, 20 + event // 3, rng.choice([0, 20, 30], count) * ~arrived)
    group = rng.integers(-1, 9, count, np.int32)
    upper = np.where(group >= 0, group // 2, rng.integers(-1, 5, count)).astype(np.int32)
    prior = Prior(event, story, days, arrived, fixed, np.array([1]), rebuild=seed % 3 == 0)
    original = np.arange(count)
    original[-1] = 0

    events, stories = reconcile(
        prior, Fresh(group, 9, brief=True), Fresh(upper, 5), original, ~fixed
    )

    assert (events[fixed] == event[fixed]).all() and (stories[fixed] == story[fixed]).all()
    for key in set(events) - {0}:
        assert len(set(stories[events == key]) - {0}) == len(set(stories[events == key])) == 1
        assert (events == key).sum() > 1 or fixed[events == key].all() or key in prior.anchored
