"""The kept store of format version 1 must always open; newer or damaged ones must not."""

import json
import shutil

import pytest

from tests.sample import SAMPLE, clusters_of, digest, manifest_of, rows_of
from tests.store.make_format_1 import FORMAT_1


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "store")


def test_every_command_reads_it(commonality, store, tmp_path):
    run = store / "runs" / "2"
    clustered = {id: cluster for id, cluster in clusters_of(run).items() if cluster}
    largest = rows_of(run, "clusters")[0]["name"]
    assert manifest_of(run)["format_version"] == 1
    assert largest in commonality("show", store).out
    assert largest in commonality("show", f"file://{store}/").out
    assert commonality("explain", store, min(clustered)).code == 0
    assert commonality("evaluate", store, SAMPLE).code == 0
    assert commonality("assign", store, SAMPLE, "--out", tmp_path / "assigned").code == 0
    assert commonality("recluster", SAMPLE, "--store", store, "--force").code == 0
    for folder in (tmp_path / "assigned", store / "runs" / "3"):
        assert len(clustered.items() & clusters_of(folder).items()) >= 0.9 * len(clustered)


def newer(run):
    (run / "manifest.json").write_text(json.dumps({"format_version": 2}))


def part(run):
    return next((run / "assignments").iterdir())


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (newer, "format version 2, and this program reads version 1. Upgrade"),
        (lambda run: (run / "manifest.json").unlink(), "damaged: it has no manifest.json"),
        (lambda run: (run / "manifest.json").write_text("{"), "manifest.json cannot be read"),
        (lambda run: shutil.rmtree(run / "events"), "is missing"),
        (lambda run: part(run).write_bytes(part(run).read_bytes()[:-1]), "has changed"),
    ],
)
def test_a_newer_or_damaged_run_is_refused(commonality, store, harm, message):
    harm(store / "runs" / "2")
    before = digest(store)
    for arguments in (["show", store], ["recluster", SAMPLE, "--store", store, "--force"]):
        result = commonality(*arguments)
        assert (result.code, message in result.err) == (2, True)
    assert digest(store) == before


def test_a_flipped_bit_is_not_built_upon(commonality, store):
    path = part(store / "runs" / "2")
    data = bytearray(path.read_bytes())
    data[60] ^= 1  # within the page of ids
    path.write_bytes(data)
    result = commonality("recluster", SAMPLE, "--store", store, "--force")
    assert (result.code, "cannot be read" in result.err) == (2, True)


def test_a_store_without_its_runs_does_not_start_again_at_id_1(commonality, store):
    shutil.rmtree(store / "runs")
    result = commonality("recluster", SAMPLE, "--store", store)
    assert (result.code, "damaged" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("LATEST", "is a file"), ("runs", "neither a finished run")],
)
def test_other_places_are_named_for_what_they_are(commonality, store, name, message):
    result = commonality("show", store / name)
    assert (result.code, message in result.err) == (2, True)
