"""`cluster` in several stretches."""

import random
from itertools import pairwise

import numpy as np
import pytest

from commonality_spark import Model
from commonality_spark.cli import main
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import EARLIEST, UNDATED, PartsByDay, Span
from commonality_spark.ingest.stretches import STRETCH_ARTICLES, all_stretches, stretches_around
from commonality_spark.model.explanation import explain
from commonality_spark.store.reading import open_run
from tests.sample import clusters_of, rows_of, stories_of, write_rows
from tests.stretches.generated import agreement, check_tables, feed

ROWS = feed(160)


def test_stretches_leave_no_seam(commonality, short_stretches, tmp_path):
    source, whole, cut = (
        write_rows(tmp_path / "in.jsonl", ROWS),
        tmp_path / "whole",
        tmp_path / "cut",
    )
    commonality("cluster", source, "--out", whole)
    short_stretches()
    result = commonality("cluster", source, "--out", cut)

    assert result.code == 0, result.err
    model = Model.load(cut)
    assert len(model.part_files) == 4
    check_tables(cut)
    for level in ("cluster", "story"):
        assert agreement(whole, cut, level) >= 0.95
    for table in ("clusters", "stories"):  # and some do cross a cut
        days = [
            [(row[end] - row[end].min.replace(1970)).days for end in ("first_date", "last_date")]
            for row in rows_of(cut, table)
        ]
        assert any(len(set(model.by_day.of(np.array(ends)))) > 1 for ends in days)

    events, stories = clusters_of(cut), stories_of(cut)
    assigned = [(each.cluster, each.story) for each in model.assign(ROWS)]
    assert assigned == [(events[row["id"]], stories[row["id"]]) for row in ROWS]
    reports = [row for row in ROWS if events[row["id"]]][::20]
    undated = model.assign([row["text"] for row in reports])
    assert [each.story for each in undated] == [stories[row["id"]] for row in reports]
    for row in reports:
        found = explain(open_run(cut), row["id"])
        assert found.match.cluster == events[row["id"]]
        assert sum(each.share for each in found.match.shares) == pytest.approx(found.score)


@pytest.mark.slow
def test_ids_do_not_depend_on_row_order_or_the_engine(
    commonality, spark_context, short_stretches, tmp_path
):
    short_stretches()
    rows = feed(90)
    commonality("cluster", write_rows(tmp_path / "a.jsonl", rows), "--out", tmp_path / "a")
    shuffled = write_rows(tmp_path / "b.jsonl", random.Random(0).sample(rows, len(rows)))
    assert main(["cluster", str(shuffled), "--out", str(tmp_path / "b")]) == 0
    assert clusters_of(tmp_path / "a") == clusters_of(tmp_path / "b")
    assert rows_of(tmp_path / "a", "stories") == rows_of(tmp_path / "b", "stories")


@pytest.mark.parametrize("seed", range(5))
def test_every_day_is_in_one_stretch_of_bounded_size(seed):
    rng = random.Random(seed)
    by_day = {day: rng.randrange(1, 200) for day in rng.sample(range(20_000), 15_000)} | {NO_DAY: 9}
    stretches = all_stretches(by_day)
    assert (stretches[0].own.first, stretches[-1].own.last) == (EARLIEST, UNDATED)
    assert all(a.own.last + 1 == b.own.first for a, b in pairwise(stretches))
    days, counts = np.array(list(by_day.items())).T
    assert max(counts[each.loaded.holds(days)].sum() for each in stretches) < 1.1 * STRETCH_ARTICLES


@pytest.mark.parametrize(
    "by_day", [{NO_DAY: 10**6}, {1: 10**6, 2: 10**6}, {NO_DAY: 10**6, 1: 9, 900: 9}]
)
def test_undated_or_very_dense_input_is_one_stretch(by_day):
    assert len(all_stretches(by_day)) == 1


def test_years_of_daily_runs_leave_few_parts_and_each_reworks_little():
    by_day, parts = dict.fromkeys(range(400), 50), PartsByDay()
    for today in range(400, 400 + 3 * 365):
        by_day[today] = 50
        (stretch,) = stretches_around(by_day, [today], parts.starts)
        assert stretch.own.holds(np.array([today])) and today - stretch.loaded.first < 100
        parts = parts.replaced(stretch.own, today)
    assert len(parts.parts) <= 3 * 9


@pytest.mark.parametrize("seed", range(5))
def test_a_day_belongs_to_the_last_part_that_took_it(seed):
    rng, parts, expected = random.Random(seed), PartsByDay(), [0] * 50
    for part in range(1, 12):
        first, last = sorted(rng.choices(range(50), k=2))
        parts = parts.replaced(Span(first, last), part)
        expected[first : last + 1] = [part] * (last + 1 - first)
        assert parts.of(np.arange(50)).tolist() == expected
