"""An output option replaces nothing but its own earlier output."""

import json
import shutil

import pytest

import commonality_spark as cs
from tests.sample import SAMPLE, digest, sample_rows, write_rows


@pytest.mark.parametrize("rest", [[SAMPLE], [], ["missing.jsonl"], [SAMPLE, "--no-such-option"]])
def test_a_summary_never_replaces_an_archive(rest, commonality, tmp_path):
    archive = shutil.copy(SAMPLE, tmp_path / "jan.jsonl")
    before = digest(tmp_path)
    result = commonality("cluster", "--out", tmp_path / "o", "--summary-json", archive, *rest)
    assert (result.code, result.err.count("is not an earlier summary")) == (2, 1)
    assert digest(tmp_path) == before


def test_a_summary_replaces_an_empty_file_and_a_summary(commonality, tmp_path):
    summary = write_rows(tmp_path / "s.json", [])
    for name in ("first", "second"):
        commonality("cluster", name, "--out", tmp_path / "o", "--summary-json", summary)
        assert name in json.loads(summary.read_text())["error"]


def test_a_csv_export_replaces_only_an_export(commonality, tmp_path):
    run, export, mine = tmp_path / "run", tmp_path / "export.csv", tmp_path / "mine.csv"
    commonality("cluster", write_rows(tmp_path / "a.jsonl", sample_rows()[:40]), "--out", run)
    for choice in ([], [1, "--articles"], []):
        assert commonality("show", run, *choice, "--csv", export).code == 0
    mine.write_text("id,text\n1,Mine\n")
    result = commonality("show", run, "--csv", mine)
    assert (result.code, mine.read_text()) == (2, "id,text\n1,Mine\n")
    assert "not an earlier CSV export" in result.err


def test_rules_replace_only_rules(tmp_path):
    path = tmp_path / "rules.json"
    path.write_text(json.dumps({"format_version": 1, "classes": ["a"], "rules": []}))
    rules = cs.Rules.load(path)
    rules.save(path)
    rules.save(path)
    archive = shutil.copy(SAMPLE, tmp_path / "news.json")
    with pytest.raises(cs.InputError, match="not an earlier rule file"):
        rules.save(archive)
    assert archive.read_bytes() == SAMPLE.read_bytes()
