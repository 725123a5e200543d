import json
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "examples" / "news.jsonl"
STORIES_AS_CLUSTERS = ("--granularity", -1)


@pytest.fixture
def run_of(commonality, tmp_path):
    """Clusters the sample, after `edit` has changed each row, or dropped it by giving None."""

    def run(edit=lambda row: row, command=("cluster", "--out"), options=()):
        rows = map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines())
        archive, out = tmp_path / "in.jsonl", tmp_path / "run"
        archive.write_text("\n".join(map(json.dumps, filter(None, map(edit, rows)))))
        result = commonality(command[0], archive, command[1], out, *options)
        assert result.code == 0, result.err
        return out

    return run
