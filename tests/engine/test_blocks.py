"""Blocks on real Spark, and the inline engine that must behave like it."""

import os
from operator import add
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from commonality_spark.engine.records import RECORD_BYTES, from_records, to_records
from commonality_spark.engine.session import open_engine
from commonality_spark.errors import InputError

LARGE = 100_000  # numbers, which fill several records


@pytest.fixture(params=[pytest.param("engine", marks=pytest.mark.spark), "inline_engine"])
def any_engine(request):
    return request.getfixturevalue(request.param)


def numbers(seed):
    return np.random.default_rng(seed).integers(0, 1000, LARGE * (seed % 3))


def by_remainder(values, count):
    return [values[values % count == remainder] for remainder in range(count)]


def several(seed):
    yield from (numbers(seed + step) for step in range(seed % 3))


def counted(seed, folder):
    with Path(folder, str(seed)).open("a") as calls:
        calls.write("x")
    return numbers(seed)


def raises(_, error):
    raise error


def files_under(folder):
    return {file for file in Path(folder).rglob("*") if file.is_file()}


def test_exchange_delivers_every_piece_in_the_order_of_its_source(any_engine):
    blocks = any_engine.distribute(range(5)).flat_map(several).exchange(by_remainder, 3).collect()
    sources = [values for seed in range(5) for values in several(seed)]
    assert [[piece.tolist() for piece in pieces] for pieces in blocks] == [
        [[value for value in values if value % 3 == target] for values in sources]
        for target in range(3)
    ]


def only_to_the_second(value, count):
    return [value if target == 1 else None for target in range(count)]


def test_a_partition_that_is_sent_nothing_has_no_block(any_engine):
    assert any_engine.distribute([4, 0]).exchange(only_to_the_second, 3).collect() == [[4, 0]]


@pytest.mark.parametrize(("size", "targets"), [(0, 1), (1e7, 3), (1e10, 400), (1e11, 2000)])
def test_a_shuffles_partitions_go_by_its_bytes(engine, size, targets):
    assert engine.distribute(range(400)).targets_for(size) == targets


def test_a_scope_frees_only_what_was_made_inside(engine, tmp_path):
    (tmp_path / "inner").mkdir()
    outer = engine.distribute([1]).map(counted, engine.share(tmp_path)).keep()
    with engine.scope():
        inner = engine.distribute([1]).map(counted, tmp_path / "inner").keep()
        outer.collect(), inner.collect()
    outer.collect(), inner.collect()
    assert [(tmp_path / name).read_text() for name in ("1", "inner/1")] == ["x", "xx"]


@pytest.mark.parametrize("count", [1, 11])
def test_reduce_merges_each_block_once(any_engine, count):
    blocks = any_engine.distribute([2**block for block in range(count)])
    total = blocks.map(add, any_engine.share(np.zeros(LARGE, np.int64))).reduce(add)
    assert total.tolist() == [2**count - 1] * LARGE


def test_kept_blocks_are_computed_once_until_released(any_engine, tmp_path):
    kept = any_engine.distribute([1, 2]).map(counted, tmp_path).keep()
    for _ in range(2):
        assert kept.map(np.sum).collect() == [numbers(1).sum(), numbers(2).sum()]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["x", "x"]
    kept.release()
    assert np.array_equal(kept.collect()[1], numbers(2))


def test_an_executors_input_error_keeps_its_message(any_engine):
    message = 'né.csv has no column "text" <本文>.\nPass --text-column.'
    with pytest.raises(InputError) as raised:
        any_engine.distribute([0]).map(raises, InputError(message)).exchange(add, 2).collect()
    assert str(raised.value) == message


def test_a_full_disk_is_an_os_error_and_a_bug_is_neither(engine):
    with pytest.raises(OSError, match="SPARK_LOCAL_DIRS"):
        engine.distribute([0]).map(raises, OSError(28, os.strerror(28))).collect()
    with pytest.raises(Exception, match="KeyError") as raised:
        engine.distribute([0]).map(raises, KeyError("bug")).collect()
    assert not isinstance(raised.value, InputError | OSError)


@pytest.mark.parametrize("fails", [False, True])
def test_nothing_outlives_the_engine(spark_context, fails):
    before = files_under(spark_context._temp_dir)
    cached_before = set(spark_context._jsc.getPersistentRDDs())
    with open_engine(progress=False) as engine:
        blocks = engine.distribute([1, 2]).map(numbers).map(add, engine.share(1)).keep()
        blocks.exchange(by_remainder, 2).collect()
        assert files_under(spark_context._temp_dir) > before
        if fails:
            with pytest.raises(InputError):
                blocks.map(raises, InputError("no")).collect()
    assert files_under(spark_context._temp_dir) <= before
    assert set(spark_context._jsc.getPersistentRDDs()) <= cached_before


def test_usage_counts_this_engines_jobs_and_shuffled_bytes(engine):
    blocks = engine.distribute([1, 2]).map(numbers)
    blocks.collect()
    blocks.exchange(by_remainder, 2).map(len).collect()
    usage = engine.usage()
    assert usage.jobs == 2
    assert usage.shuffled_bytes == pytest.approx(3 * LARGE * 8, rel=0.05)


def test_records_keep_values_and_their_writability():
    frozen = np.arange(LARGE + 1, dtype=np.int8)
    frozen.flags.writeable = False
    table = pa.table({"text": ["naïve", None] * LARGE})
    values = [None, {"a": np.arange(LARGE), "b": frozen, "c": np.empty(0), "d": table}, table]
    records = [record for value in values for record in to_records(value)]
    assert max(map(len, records)) == RECORD_BYTES
    nothing, mixed, last = from_records(records)
    assert nothing is None and last == table and mixed["d"] == table
    for name in "abc":
        assert np.array_equal(mixed[name], values[1][name])
        assert mixed[name].flags.aligned
    assert mixed["a"].flags.writeable and not mixed["b"].flags.writeable


def test_a_slice_travels_without_the_rest_of_its_table():
    table = pa.table({"text": [f"article {number}" for number in range(LARGE)]})
    (record,) = to_records(table.slice(500, 10))
    assert list(from_records([record])) == [table.slice(500, 10)]
    assert len(record) < 2000
