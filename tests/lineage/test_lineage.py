"""Lineage on clusterings written by hand. A run is {words of a cluster: its articles' letters}."""

import random
import string
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from commonality_spark.core.placement import NO_DAY
from commonality_spark.lineage.continuity import Fresh, Prior, matched_ids
from commonality_spark.lineage.matching import EVENT_PAUSE_DAYS, Lapsed
from commonality_spark.lineage.previous import Register
from commonality_spark.lineage.records import ARRIVED, Moves, lineage_table, next_register
from commonality_spark.lineage.traits import TERMS, Traits, resemblances


@dataclass(frozen=True)
class Past:
    level: Register
    placed: dict[str, int]
    traits: dict[int, list]
    least_kept: float = 0.0


NOTHING = Past(Register.empty(), {}, {})


def advance(past, clusters, unassigned="", day=None):
    names, earlier = list(clusters), past.level
    terms = sorted({word for name in names for word in name.split()})
    weights = np.array([[term in name.split() for term in terms] for name in names], np.float32)
    weights = sparse.csr_array(weights.reshape(len(names), len(terms)))
    traits = Traits.heaviest(pa.array(terms, pa.string()), weights)
    placed = {article: names.index(name) for name in names for article in clusters[name]}
    placed |= dict.fromkeys(unassigned, -1)
    group = np.array(list(placed.values()), np.int32)
    sizes = np.array([len(clusters[name]) for name in names], np.int64)
    previous = np.array([past.placed.get(each, ARRIVED) for each in placed], np.int64)
    was_in, days = np.maximum(previous, 0), np.full(len(placed), day or NO_DAY, np.int32)
    prior = Prior(was_in, was_in, days, previous == ARRIVED, was_in < 0, was_in[:0])
    column = pa.array([past.traits[id] for id in earlier.ids], traits.to_column().type)
    lapsed = Lapsed([earlier.groups.append_column("traits", column)], traits, EVENT_PAUSE_DAYS)
    fresh = Fresh(group, len(names), None if past.least_kept else lapsed)

    ids, _ = matched_ids(prior, replace(fresh, least_kept=past.least_kept), fresh)
    new = [each for each in np.argsort(-sizes, kind="stable") if ids[each] == 0]
    ids[new] = len(earlier.groups) + 1 + np.arange(len(new))
    dates = dict.fromkeys(["first_date", "last_date"], pa.array([day] * len(ids), pa.date32()))
    groups = {"cluster": ids, "name": pa.array(names, pa.string()), "size": sizes} | dates
    groups, now = pa.table(groups).sort_by("cluster"), np.append(ids, 0)[group]
    lineage = lineage_table(earlier, groups, Moves.of(previous, now), date(2024, 1, 1))
    rows = lineage.select(["previous", "cluster", "relation", "shared"]).to_pylist()
    after = Past(
        next_register(earlier, groups, lineage),
        dict(zip(placed, now.tolist(), strict=True)),
        past.traits | dict(zip(ids.tolist(), traits.to_column().to_pylist(), strict=True)),
    )
    return after, [tuple(row.values()) for row in rows]


def last_lineage(*runs):
    history = NOTHING
    for run in runs:
        history, rows = advance(history, run)
    return set(rows)


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (
            [{"fire": "ab", "flood": "cde"}],
            {(None, 1, "new", 0), (None, 2, "new", 0)},
        ),
        (  # shared articles outweigh words
            [{"flood": "abc", "fire": "de"}, {"fire": "abc", "flood": "de"}],
            {(1, 1, "continued", 3), (2, 2, "continued", 2)},
        ),
        (
            [{"flood": "abc", "fire": "de"}, {"flood": "abc", "vote": "xy"}],
            {(1, 1, "continued", 3), (None, 3, "new", 0), (2, None, "ended", 0)},
        ),
        (
            [{"flood": "abc", "fire": "de"}, {"flood fire": "abcde"}],
            {(1, 1, "continued", 3), (2, 1, "merged", 2)},
        ),
        (
            [{"flood": "abcde"}, {"flood dam": "de", "flood town": "abc"}],
            {(1, 1, "continued", 3), (1, 2, "split", 2)},
        ),
        (  # a merge that is undone
            [{"flood": "abc", "fire": "de"}, {"flood": "abcde"}, {"flood": "abc", "fire": "de"}],
            {(1, 1, "continued", 3), (2, 2, "continued", 0)},
        ),
        (  # the closer of two takes a paused id
            [{"dam flood town": "ab"}, {}, {"dam flood rain": "uvw", "dam flood town": "xy"}],
            {(1, 1, "continued", 0), (None, 2, "new", 0)},
        ),
        (  # one word in three is another event
            [{"quake Java Bantul": "ab"}, {"quake Chile Maule": "xy"}],
            {(None, 2, "new", 0), (1, None, "ended", 0)},
        ),
        (  # a merged event's id does not go to a newcomer in the same run
            [{"flood": "abc", "fire": "de"}, {"flood": "abcde", "fire": "xy"}],
            {(1, 1, "continued", 3), (2, 1, "merged", 2), (None, 3, "new", 0)},
        ),
    ],
)
def test_relations(runs, expected):
    assert last_lineage(*runs) == expected


def test_one_stray_article_does_not_carry_an_id():
    history, _ = advance(NOTHING, {"flood": "abcd"}, unassigned="xyz")
    _, rows = advance(history, {"vote": "axyz"}, unassigned="bcd")
    assert set(rows) == {(None, 2, "new", 0), (1, None, "ended", 0)}


@pytest.mark.parametrize(
    ("day", "relation"),
    [(93, "new"), (99, "new"), (100, "continued"), (101, "new"), (None, "continued")],
)
def test_terms_alone_do_not_join_another_days_report(day, relation):
    history, _ = advance(NOTHING, {"jobless claims": "ab"}, day=100)
    _, rows = advance(history, {"jobless claims": "xy"}, day=day)
    assert rows[0][2] == relation


def test_a_broader_groups_id_goes_only_with_half_of_its_articles():
    history, _ = advance(NOTHING, {"flood": "abcdefg", "fire": "xyz"})
    history = replace(history, least_kept=0.5)
    history, _ = advance(history, {"flood": "abc", "flood dam": "de", "fire": "xy"}, "fgz")
    assert [history.placed[article] for article in "adx"] == [3, 4, 2]


def test_the_events_table_remembers_a_merge_until_it_is_undone():
    history, seen = NOTHING, []
    apart, merged = {"flood": "abc", "fire": "de"}, {"flood": "abcde"}
    for run in (apart, merged, merged, apart):
        history, _ = advance(history, run)
        fire = history.level.groups.to_pylist()[1]
        seen.append((fire["first_run"], fire["last_run"], fire["merged_into"]))
    assert seen == [(1, 1, None), (1, 1, 1), (1, 1, 1), (1, 4, None)]


@pytest.mark.parametrize("seed", range(10))
def test_every_cluster_and_every_live_event_is_accounted_for_once(seed):
    rng, history, live = random.Random(seed), NOTHING, set()
    for _ in range(8):
        names = sorted({" ".join(rng.sample("pqrstuvwxyz", 2)) for _ in range(rng.randint(1, 6))})
        run = {}
        for article in rng.sample(string.ascii_letters[:30], rng.randint(0, 25)):
            name = rng.choice(names)
            run[name] = run.get(name, "") + article
        before = history.placed
        known = len(history.level.groups)
        history, rows = advance(history, run)
        after = history.placed
        now = sorted(set(after.values()))
        assert len(now) == len(run)
        assert sorted(row[1] for row in rows if row[2] in ("continued", "new", "split")) == now
        fates = [row[0] for row in rows if row[2] in ("continued", "merged", "ended")]
        assert sorted(event for event in fates if event in live) == sorted(live)
        for previous, cluster, relation, shared in rows:
            both = [id for id in after if (before.get(id), after[id]) == (previous, cluster)]
            assert relation == "new" or shared == len(both)
            assert (relation in ("new", "split")) == (cluster is not None and cluster > known) or (
                relation == "merged"
            )
        assert history.level.groups["cluster"].to_pylist() == list(
            range(1, len(history.level.groups) + 1)
        )
        live = set(now)


def test_traits_match_a_dense_cosine_after_storage():
    rng = np.random.default_rng(0)
    dense = (rng.random((300, 90)) * (rng.random((300, 90)) < 0.7)).astype(np.float32)
    terms = pa.array([f"t{number}" for number in range(90)])
    traits = Traits.heaviest(terms, sparse.csr_array(dense))
    dense[dense < np.sort(dense)[:, [-TERMS]]] = 0
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    stored = Traits.from_column(pa.chunked_array([traits.to_column()]).slice(100))
    rows, columns, cosines = resemblances(traits.weights, stored.over(terms), 1e-6)
    found = sparse.coo_array((cosines, (rows, columns))).toarray()
    assert np.allclose(found, dense @ dense[100:].T, atol=1e-5)
