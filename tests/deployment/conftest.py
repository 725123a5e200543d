import os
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
def assert_as_in_local_mode(spark_context, tmp_path_factory):
    """Checks a run of the sample against one on embedded Spark."""
    local = tmp_path_factory.mktemp("local") / "run"
    assert main(["cluster", str(ROOT / "examples" / "news.jsonl"), "--out", str(local)]) == 0

    def rows(run, table):
        return sorted(pq.read_table(run / table).to_pylist(), key=str)

    def check(run):
        for table in ("assignments", "memberships", "clusters"):
            assert rows(run, table) == rows(local, table) != []

    return check
