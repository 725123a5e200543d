"""A scheduler's bare locale."""

import os
import subprocess
import sys

import pytest

from tests.sample import SAMPLE, manifest_of, sample_rows, write_rows

ROOT = SAMPLE.parents[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [[sys.executable, "-m", "commonality_spark"], [ROOT / "scripts" / "submit.sh"]]
)
def test_arguments_in_any_script(command, tmp_path):
    rows = [{"本文": row["text"]} for row in sample_rows()[:20]]
    source, run = write_rows(tmp_path / "новости.jsonl", rows), tmp_path / "résultat"
    bare = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "COMMONALITY_ENV": sys.prefix}
    arguments = ["cluster", source, "--out", run, "--text-column", "本文"]
    subprocess.run([*command, *arguments], env=bare, cwd=ROOT, check=True, capture_output=True)
    assert manifest_of(run)["columns"] == {"text": "本文"}
