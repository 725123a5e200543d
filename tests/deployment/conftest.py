import json
import os
import re
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from commonality_spark.cli import main

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def user_environment():
    """For the scripts: this environment, and no Spark but its own."""
    inherited = {name: value for name, value in os.environ.items() if "SPARK" not in name}
    return inherited | {"COMMONALITY_ENV": sys.prefix, "SPARK_LOCAL_IP": "127.0.0.1"}


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """The sample in five spellings, which is enough text for more than one block."""
    path = tmp_path_factory.mktemp("input") / "news.jsonl"
    lines = (ROOT / "examples" / "news.jsonl").read_text().splitlines()
    with path.open("w") as file:
        for ending in "bdgkm":
            for row in map(json.loads, lines):
                for field in ("id", "title", "text"):
                    row[field] = re.sub(r"[a-z]{4,}", rf"\g<0>{ending}", row[field])
                print(json.dumps(row), file=file)
    return path


@pytest.fixture(scope="session")
def assert_as_in_local_mode(news, spark_context, tmp_path_factory):
    """Checks a run of `news` against one on embedded Spark."""
    local = tmp_path_factory.mktemp("local") / "run"
    assert main(["cluster", str(news), "--out", str(local)]) == 0

    def rows(run, table):
        return sorted(pq.read_table(run / table).to_pylist(), key=str)

    def check(run):
        for table in ("assignments", "memberships", "clusters"):
            assert rows(run, table) == rows(local, table) != []

    return check
