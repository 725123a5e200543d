"""`recluster`, `edit` and `forget` in Python."""

import pandas as pd
import pytest

import commonality_spark as cs
from tests.sample import SAMPLE, clusters_of, sample_rows


def test_a_store_from_a_dataframe_is_that_from_its_file(no_spark, commonality, tmp_path):
    frame = pd.DataFrame(sample_rows())
    for day in ("2024-03-25", "2024-04-26"):
        options = "--window", "60d", "--as-of", day, "--keep", 1
        assert commonality("recluster", SAMPLE, "--store", tmp_path / "cli", *options).code == 0
        added = cs.recluster(frame, tmp_path / "api", window="60d", as_of=day, keep=1)
    assert added.run == 2 and added.changes["events"]["new"] > 0
    assert isinstance(added.result.clusters, pd.DataFrame)
    assert clusters_of(tmp_path / "api/runs/2") == clusters_of(tmp_path / "cli/runs/2")
    assert not (tmp_path / "api/runs/1").exists()

    again = cs.recluster(frame[::-1], tmp_path / "api", window="60d", as_of=day)
    assert (again.run, again.changes) == (2, None)
    assert cs.recluster(frame, tmp_path / "api", dry_run=True, rebuild=True).run is None
    with pytest.raises(cs.InputError, match="shrunk"):
        cs.recluster(frame[:9], tmp_path / "api")


def test_integer_ids_are_edited_and_forgotten_as_they_were_given(no_spark, tmp_path):
    frame = pd.DataFrame(sample_rows()).assign(id=lambda rows: rows.index + 100)
    result = cs.recluster(frame, tmp_path).result
    edits, (first, second) = cs.edit(tmp_path), result.clusters["cluster"][:2]
    assert edits.merge([first, second], name="Both").correction.sources == [second]
    edits.move(frame["id"][:2], to=first)
    assert [each.action for each in edits.corrections()] == ["merge", "move"]
    with pytest.raises(cs.InputError, match="exactly one"):
        edits.move([100])

    assert cs.forget(tmp_path, frame["id"][0]).articles == {"100": frame["title"][0]}
    assert "100" not in set(cs.recluster(frame, tmp_path).result.assignments["id"])
