"""What `model/` and `sentences/` hold, and that they come back."""

import json
import logging
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pytest

from commonality_spark import InputError, Model
from commonality_spark.core.sentences import Sentences
from commonality_spark.model.encoding import decode, encode
from commonality_spark.model.stored_sets import pack, unpack
from tests.paper.generated import random_articles


@dataclass
class Inner:
    grid: np.ndarray
    words: pa.Array


@dataclass
class Outer:
    inner: Inner | None
    absent: Inner | None
    hashes: np.ndarray
    number: float
    names: tuple[str, ...]
    added_later: list[int] = field(default_factory=lambda: [7])


def test_dataclasses_come_back_by_their_fields():
    grid = np.arange(6, dtype=np.float32).reshape(2, 3)
    hashes = np.array([2**64 - 1], np.uint64)
    value = Outer(Inner(grid, pa.array(["é"])), None, hashes, np.float32(0.5), ("a",))
    document, files = encode(value, tables=())
    del document["added_later"]

    back = decode(Outer, json.loads(json.dumps(document)), files.__getitem__)

    assert (back.absent, back.number, back.names, back.added_later) == (None, 0.5, ("a",), [7])
    assert back.inner.words.to_pylist() == ["é"]
    np.testing.assert_array_equal(back.inner.grid, grid, strict=True)
    np.testing.assert_array_equal(back.hashes, hashes, strict=True)


@pytest.mark.parametrize("term_count", [3, 300, 40_000, 3_000_000])
def test_stored_sets_come_back(term_count):
    for seed in range(8):
        articles = random_articles(seed, term_count=term_count)
        packed = pack(Sentences.from_lists(articles).as_sets())
        for article, data in zip(articles, packed.to_pylist(), strict=True):
            sets = unpack(data)
            found = np.split(sets.terms, sets.sentence_starts[1:])[:-1]
            assert [each.tolist() for each in found] == [sorted(set(s)) for s in article if s]


def test_a_model_is_only_json_and_parquet(sample_run):
    for file in (sample_run() / "model").iterdir():
        assert file.read_bytes()[:4] == {".parquet": b"PAR1", ".json": b"{\n  "}[file.suffix]


@pytest.mark.slow
def test_a_model_assigns_without_pyspark(sample_run, sample_rows, by_id):
    row = next(row for row in sample_rows if by_id(sample_run())[row["id"]]["cluster"])
    script = (
        "import commonality_spark, json, sys\n"
        "print(commonality_spark.Model.load(sys.argv[1]).assign([json.loads(sys.argv[2])])[0].cluster)\n"
        "print([name for name in sys.modules if name.startswith(('pyspark', 'py4j'))])"
    )
    command = [sys.executable, "-c", script, sample_run(), json.dumps(row)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split() == [str(by_id(sample_run())[row["id"]]["cluster"]), "[]"]


@pytest.mark.parametrize("name", ["model.json", "profiles.parquet"])
def test_a_damaged_model_is_refused(sample_run, tmp_path, name):
    file = shutil.copytree(sample_run(), tmp_path / "run") / "model" / name
    data = bytearray(file.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 8] = b"\x00\xff" * 4
    file.write_bytes(data)
    with pytest.raises(InputError, match="is damaged: its model cannot be read"):
        Model.load(tmp_path / "run")


def test_another_analyser_version_is_pointed_out(sample_run, caplog):
    model = Model.load(sample_run())
    with caplog.at_level(logging.WARNING, "commonality_spark"):
        model.assign(["A text."])
        assert not caplog.text
        replace(model, versions=model.versions | {"sentencex": "0.1"}).assign(["A text."])
    assert "sentencex 0.1" in caplog.text
