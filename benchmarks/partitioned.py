"""The command with its input in a given number of partitions, and what Spark's event log counts.

python -m benchmarks.partitioned cluster INPUT --out RUN    one partition for each of Spark's cores
"""

import json
import os
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import measure
from commonality_spark.cli import main
from commonality_spark.ingest import balance


def shuffled(source, run, partitions):
    """The most partitions of any stage, and the bytes that each shuffle wrote."""
    with tempfile.TemporaryDirectory() as logs:
        settings = {
            "spark.default.parallelism": partitions,
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": Path(logs).as_uri(),
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
        }
        options = [f"--conf {name}={shlex.quote(str(value))}" for name, value in settings.items()]
        variables = os.environ | {"PYSPARK_SUBMIT_ARGS": " ".join([*options, "pyspark-shell"])}
        measure(sys.executable, "-m", __name__, "cluster", source, "--out", run, env=variables)
        (log,) = Path(logs).glob("local-*")
        written, tasks = Counter(), Counter()
        with log.open() as lines:
            for event in map(json.loads, lines):
                if event["Event"] == "SparkListenerTaskEnd":
                    metrics = event["Task Metrics"]["Shuffle Write Metrics"]
                    written[event["Stage ID"]] += metrics["Shuffle Bytes Written"]
                    tasks[event["Stage ID"]] += 1
    return max(tasks.values()), [size for _, size in sorted(written.items()) if size]


if __name__ == "__main__":
    with patch.object(balance, "BLOCK_BYTES", 1 << 50):
        sys.exit(main(sys.argv[1:]))
