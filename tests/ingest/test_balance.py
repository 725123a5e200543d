"""Blocks are even whatever the files look like, and no row is lost where a file is cut."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.formats import WRITERS
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest import balance, parsing


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(balance, "BLOCK_BYTES", 150_000)
    monkeypatch.setattr(balance, "_SMALLEST_BLOCK", 1000)
    monkeypatch.setattr(parsing, "CHUNK_BYTES", 200_000)


def one_file(name):
    return lambda rows, folder: WRITERS[name](rows, folder / f"a.{name}")


def small_files(rows, folder):
    for start in range(0, len(rows), 2):
        WRITERS["jsonl"](rows[start : start + 2], folder / f"{start}.jsonl")


def row_groups(rows, folder):
    pq.write_table(pa.Table.from_pylist(rows), folder / "a.parquet", row_group_size=37)


def redelivered(rows, folder):
    WRITERS["jsonl"](rows[:300] * 3 + rows, folder / "a.jsonl")


@pytest.mark.parametrize("cores", [1, 2, 5])
@pytest.mark.parametrize(
    "layout", [*map(one_file, ["jsonl", "jsonl.gz", "csv"]), small_files, row_groups, redelivered]
)
def test_blocks_are_even(layout, cores, read, articles, tmp_path):
    rows = articles(600, words=150)
    layout(rows, tmp_path)
    result = read(tmp_path, engine=InlineEngine(cores))
    sizes = [block["text"].nbytes for block in result.archive.articles.collect()]
    assert result["text"] == [row["text"] for row in rows]
    assert len(sizes) % cores == 0
    assert max(sizes) <= min(1.3 * np.mean(sizes), 1.3 * balance.BLOCK_BYTES)


def test_a_cut_at_any_byte_loses_and_repeats_nothing(read, write, monkeypatch):
    monkeypatch.setattr(balance, "_SMALLEST_BLOCK", 1)
    path = write("a.jsonl", [{"id": number, "text": "t" * number} for number in range(1, 6)])
    for cores in (2, 3, 7, 400):
        result = read(path, engine=InlineEngine(cores))
        assert (result["id"], result.rejects) == (list("12345"), [])


def test_no_block_is_empty_beside_a_giant():
    generator = np.random.default_rng(0)
    for _ in range(200):
        sizes = (generator.pareto(0.4, generator.integers(1, 30)) * 500).astype(np.int64) + 1
        total, cut = int(sizes.sum()), generator.integers(len(sizes))
        count = balance.even_count(total, sizes.max(), 4)
        halves = (sizes[:cut], 0), (sizes[cut:], sizes[:cut].sum())
        targets = np.concatenate([balance.even_targets(*half, total, count) for half in halves])
        assert targets[0] == 0 and set(np.diff(targets)) <= {0, 1}
        assert targets[-1] + 1 == count
