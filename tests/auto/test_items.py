"""Item vectors, the candidate search and link overlaps, against dense twins."""

from dataclasses import replace

import numpy as np
import pytest

from commonality_spark.clustering.auto import item_vectors, key_index, links
from commonality_spark.clustering.auto.item_vectors import KEY, LEAD_SHARE, UNIT, ItemVectors
from commonality_spark.clustering.auto.items import days_apart
from commonality_spark.clustering.auto.levels import EVENTS, STORIES
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import LEAD_BONUS, LEAD_SENTENCES
from commonality_spark.engine.inline import InlineEngine
from tests.auto.generated import (
    COUNT,
    TERMS,
    dense_of,
    parts_of,
    random_articles,
    random_days,
    random_items,
)

pytestmark = pytest.mark.parametrize("seed", range(3))
BLEND = np.array([1 - LEAD_SHARE, LEAD_SHARE, 0])


def counts_of(article):
    """[term, vector]"""
    counts = np.zeros((TERMS, 3))
    for position, sentence in enumerate(article):
        np.add.at(counts[:, 0], sentence, 1 + LEAD_BONUS / (1 + position / LEAD_SENTENCES))
    if len(article) == 1 and len(article[0]) > item_vectors.BAG_TERMS:
        return counts[:, [0, 0, 0]]
    lead = [sentence for sentence in article if sentence][: item_vectors.LEAD_SENTENCES]
    words = [(term, 1 if position else 2) for position, each in enumerate(lead) for term in each]
    for term, count in words[: item_vectors.LEAD_TERMS]:
        counts[term, 1] += count
    for headline in lead[:1]:
        counts[headline[: item_vectors.HEADLINE_TERMS], 2] = 1
    return counts


def assert_truncated(found, weights):
    """Of one item: the most important terms are kept, at unit length, and the best are keys."""
    importance = weights / (np.linalg.norm(weights, axis=0) + 1e-12) @ BLEND
    kept = found.any(axis=1)
    for chosen, count in (
        (kept, item_vectors.KEPT_TERMS),
        (found[:, KEY] > 0, item_vectors.KEY_TERMS),
    ):
        assert chosen.sum() == min(count, np.count_nonzero(importance))
        assert importance[chosen].min(initial=1) >= importance[~chosen].max() - 1e-6
    expected = UNIT * weights[kept] / (np.linalg.norm(weights[kept], axis=0) + 1e-12)
    np.testing.assert_allclose(found[kept, :KEY], expected, atol=0.501)


def test_vectors_are_truncated_tf_idf(seed):
    generator = np.random.default_rng(seed)
    bag = generator.integers(0, TERMS, 200).tolist()
    articles = [*random_articles(generator, longest=40), [bag], [bag, [1]]]
    rarity = generator.uniform(1, 3, TERMS).astype(np.float32)
    numbers = np.arange(len(articles), dtype=np.int32)
    vectors = ItemVectors.of_articles(numbers, Sentences.from_lists(articles), rarity)
    for found, counts in zip(dense_of(vectors), map(counts_of, articles), strict=True):
        assert_truncated(found, (counts > 0) * (1 + np.log(counts + 1e-30)) * rarity[:, None])


def test_groups_become_centroids_in_the_order_of_their_median_days(seed):
    generator = np.random.default_rng(seed)
    items, dense = random_items(generator)
    groups = generator.integers(0, 5, COUNT)
    for block, vectors in enumerate(items.vectors.collect()):
        groups[vectors.numbers] += 10 * block
    groups[0] = 99
    events, event = items.grouped(InlineEngine(), groups)
    assert parts_of(event) == parts_of(groups)
    assert events.day.tolist() == sorted(events.day)
    centroids = ItemVectors.concatenate(events.vectors.collect())
    assert sorted(centroids.numbers) == list(range(len(events)))
    for number, found in zip(centroids.numbers, dense_of(centroids), strict=True):
        assert_truncated(found, dense[event == number, :, :KEY].sum(axis=0))
        days = sorted(day for day in items.day[event == number] if day != NO_DAY) or [NO_DAY]
        assert events.articles[number] == (event == number).sum()
        assert (events.first_day[number], events.last_day[number]) == (days[0], days[-1])
        assert events.day[number] == days[(len(days) - 1) // 2]


def test_undated_items_are_no_days_apart(seed):
    days = random_days(np.random.default_rng(seed))
    expected = [
        [0 if NO_DAY in (a, b) else abs(a - b) for b in days.tolist()] for a in days.tolist()
    ]
    assert days_apart(days[:, None], days).tolist() == expected


def searched(items, index, level):
    pairs = []
    for block in items.vectors.collect():
        rows, targets = key_index.candidates(block, index, level)
        pairs += zip(block.numbers[rows].tolist(), targets.tolist(), strict=True)
    return sorted(pairs)


@pytest.mark.parametrize("level", [EVENTS, replace(EVENTS, horizon=4), STORIES])
def test_candidates_are_those_of_an_exhaustive_search(seed, level):
    items, dense = random_items(np.random.default_rng(seed))
    index, is_key = key_index.build_key_index(items), dense[:, :, KEY]
    weights = np.ceil((dense[:, :, :KEY].astype("f4") * BLEND.astype("f4")).sum(2)) * is_key
    apart = days_apart(items.day[:, None], items.day).astype(float)
    totals = weights @ weights.T + key_index.MATCH_BONUS * is_key @ is_key.T
    totals *= (apart <= level.horizon) & ~np.eye(COUNT, dtype=bool)
    decay = key_index.LASTING + (1 - key_index.LASTING) * np.exp(-apart / level.fading)
    faded, expected = np.floor(totals * decay.astype(np.float32)), set()
    for scores, count in ((faded, key_index.TIMELY), (totals, key_index.TIMELESS)):
        for item, row in enumerate(scores):
            best = np.lexsort((-index.place, -row))[:count]
            expected |= {(item, other) for other in best.tolist() if row[other]}
    assert searched(items, index, level) == sorted(expected)


def overlaps_of(one, other, facts):
    """By name, for two [term, vector] of unit length."""
    names, (whole, lead, headline) = facts.name_share, (one * other).T
    matches = (whole + lead) / 2
    name_lengths = np.sqrt((one[:, 0] ** 2 @ names) * (other[:, 0] ** 2 @ names))
    overlaps = {
        "whole_cosine": whole.sum(),
        "lead_cosine": lead.sum(),
        "headline_cosine": headline.sum(),
        "name_cosine": whole @ names / (name_lengths + 0.02),
        "heaviest_match": matches.max(),
        "other_matches": matches.sum() - matches.max(),
        "lead_rarity": facts.rarity[lead > 0].sum() / links.RARITY_UNIT,
    }
    ends = [
        {
            "whole_found": own[:, 0] @ has,
            "lead_found": own[:, 1] @ has,
            "headline_in_lead": own[:, 2] @ in_lead,
            "lead_names": own[:, 1] @ names,
            "lead_names_missing": own[:, 1] @ (names * ~has),
            "names_missing": own[:, 0] @ (names * ~has),
        }
        for own, has, in_lead in (
            (a**2, b.any(axis=1), b[:, 1] > 0) for a, b in ((one, other), (other, one))
        )
    ]
    for name in ends[0]:
        overlaps[f"{name}_min"], overlaps[f"{name}_max"] = sorted(end[name] for end in ends)
    return overlaps


@pytest.mark.parametrize(("blocks", "items_a_partition"), [(1, COUNT), (7, 3)])
def test_links_are_the_candidates_with_their_overlaps(seed, blocks, items_a_partition, monkeypatch):
    monkeypatch.setattr(links, "ITEMS_A_PARTITION", items_a_partition)
    items, dense = random_items(np.random.default_rng(seed), blocks)
    index, unit = key_index.build_key_index(items), dense[:, :, :KEY] / UNIT
    found = links.find_links(items, InlineEngine().share(index), EVENTS)
    pairs = sorted({tuple(sorted(pair)) for pair in searched(items, index, EVENTS)})
    assert list(zip(found.source, found.target, strict=True)) == pairs
    expected = [overlaps_of(unit[a], unit[b], items.terms.value) for a, b in pairs]
    for name, column in zip(links.OVERLAPS, found.overlaps.T / links.OVERLAP_UNIT, strict=True):
        values = np.minimum([each[name] for each in expected], 1)
        np.testing.assert_allclose(column, values, atol=3e-3, err_msg=name)
