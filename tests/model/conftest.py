"""Runs of the sample archive, made once."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.reading import read_archive
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.settings.load import load_settings

SAMPLE = Path(__file__).parents[2] / "examples" / "news.jsonl"
SETTINGS = {
    "auto": {},
    "paper": {"method": "paper", "min_df": 3, "min_importance": 2, "min_shrink": 1},
    "linear": {"method": "paper", "min_df": 3, "model": "linear", "cl_th": 0.2, "res_th": 0.1},
}


@pytest.fixture(scope="session")
def sample_rows():
    return [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    """The run folder for a name in SETTINGS."""
    root = tmp_path_factory.mktemp("runs")

    def folder(name="auto"):
        if not (root / name).exists():
            engine, settings = InlineEngine(2), load_settings(values=SETTINGS[name])
            archive = read_archive(engine, [str(SAMPLE)], settings.input)
            cluster_archive(engine, archive, settings, str(root / name))
        return root / name

    return folder


@pytest.fixture
def jsonl(tmp_path):
    def write(rows, name="input.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def by_id():
    return lambda out: {row["id"]: row for row in pq.read_table(out / "assignments").to_pylist()}
