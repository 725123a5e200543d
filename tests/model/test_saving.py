"""What `model/` and `sentences/` hold, and that they come back."""

import json
import logging
import shutil
import subprocess
import sys

import numpy as np
import pytest

from commonality_spark import InputError, Model
from commonality_spark.core.sentences import Sentences
from commonality_spark.model.part_files import part_files
from commonality_spark.model.stored_sets import pack, unpack
from tests.paper.generated import random_articles


@pytest.mark.parametrize("method", ["auto", "paper", "linear"])
def test_a_model_comes_back_as_it_was_written(sample_run, method):
    folder = sample_run(method) / "model"
    written = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}
    model = Model.load(sample_run(method))
    assert dict(model.files()) == written
    assert part_files(model.newest_part) == model.part_files[0]


@pytest.mark.parametrize("term_count", [3, 300, 40_000, 3_000_000])
def test_stored_sets_come_back(term_count):
    for seed in range(8):
        articles = random_articles(seed, term_count=term_count)
        packed = pack(Sentences.from_lists(articles).as_sets())
        every = unpack(packed)
        assert len(every) == len(articles)
        for number, article in enumerate(articles):
            sets = every.take(np.array([number]))
            found = np.split(sets.terms, sets.sentence_starts[1:])[:-1]
            assert [each.tolist() for each in found] == [sorted(set(s)) for s in article if s]


def test_a_model_is_only_json_and_parquet(sample_run):
    for file in (sample_run() / "model").rglob("*.*"):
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


@pytest.mark.parametrize("name", ["model.json", "part-00000/cluster_profiles.parquet"])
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
        model.newest_part.versions["sentencex"] = "0.1"
        model.assign(["A text."])
    assert "sentencex 0.1" in caplog.text
