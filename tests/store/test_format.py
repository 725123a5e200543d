"""The kept store of each format version must always open; newer or damaged ones must not."""

import json
import shutil
from collections import Counter

import pytest

from commonality_spark.store.reading import open_run
from tests.sample import FORMAT_1, SAMPLE, clusters_of, digest, manifest_of, rows_of, stories_of
from tests.store.make_format_3 import FORMAT_3

KEPT = [FORMAT_1, FORMAT_1.with_name("format_2"), FORMAT_3]


@pytest.fixture(params=KEPT, ids=lambda path: path.name)
def store(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "store")


def stored_stories(run):
    """Format 1 had only clusters, which were mostly what are now stories."""
    return clusters_of(run) if manifest_of(run)["format_version"] == 1 else stories_of(run)


def test_the_kept_stores_have_their_versions():
    versions = [manifest_of(kept / "runs" / "2")["format_version"] for kept in KEPT]
    assert versions == [1, 2, 3]


def test_every_command_reads_it(commonality, store, tmp_path):
    run = store / "runs" / "2"
    largest = rows_of(run, "clusters")[0]
    article = largest["representative_ids"][0]
    story = stored_stories(run)[article]
    assert largest["name"] in commonality("show", store).out
    assert largest["name"] in commonality("show", f"file://{store}/").out
    assert largest["name"] in commonality("show", store, largest["cluster"]).out
    assert largest["name"] in commonality("show", store, "--story", story).out
    assert article in commonality("show", store, "--story", story, "--articles").out
    assert f"\n{story:>5} " in commonality("show", store, "--stories", "--from", "2024-03-01").out
    explained = json.loads(commonality("explain", store, article, "--json").out)
    assert (explained["match"]["cluster"], explained["story"]) == (largest["cluster"], story)
    assert commonality("evaluate", store, SAMPLE).code == 0
    scores = json.loads(commonality("evaluate", store, SAMPLE, "--level", "story", "--json").out)
    assert scores["bcubed_f1"] > 0.9
    assert commonality("report", store).code == 0
    rules = ["--from-run", store, "--out", tmp_path / "rules"]
    assert commonality("rules", "learn", SAMPLE, *rules).code == 0
    assert commonality("assign", store, SAMPLE, "--out", tmp_path / "assigned").code == 0
    assert clusters_of(tmp_path / "assigned") == clusters_of(run)
    assert stories_of(tmp_path / "assigned") == stored_stories(run)


@pytest.mark.parametrize("kept", KEPT[:2])
def test_a_column_added_since_is_null(kept):
    table = open_run(kept).table("assignments", ["nearest", "id"])
    assert (table.column_names, table["nearest"].null_count) == (["nearest", "id"], len(table))


def test_its_stories_keep_their_ids(commonality, store):
    before = {id: story for id, story in stored_stories(store / "runs" / "2").items() if story}
    for number in ("3", "4"):
        assert commonality("recluster", SAMPLE, "--store", store, "--force").code == 0
        after = stories_of(store / "runs" / number)
        assert len(before.items() & after.items()) >= 0.9 * len(before)


def test_a_format_1_id_stays_with_an_event_only_if_half_of_its_articles_do(commonality, tmp_path):
    store = shutil.copytree(FORMAT_1, tmp_path / "store")
    assert commonality("recluster", SAMPLE, "--store", store).code == 0
    before, after = (clusters_of(store / "runs" / number) for number in ("2", "3"))
    sizes = Counter(filter(None, before.values()))
    shared = Counter((before[id], after[id]) for id in before if before[id] and after[id])

    kept = {(old, new) for (old, new), count in shared.items() if 2 * count >= sizes[old]}

    carried = sizes.keys() & set(after.values())
    assert carried == {old for old, _ in kept} == {old for old, new in kept if old == new} != set()


def test_at_granularity_minus_1_format_1_clusters_carry_on_as_they_were(commonality, tmp_path):
    store = shutil.copytree(FORMAT_1, tmp_path / "store")
    assert commonality("recluster", SAMPLE, "--store", store, "--granularity", -1).code == 0
    before = {id: old for id, old in clusters_of(store / "runs" / "2").items() if old}
    after = clusters_of(store / "runs" / "3")
    assert len(before.items() & after.items()) >= 0.9 * len(before)
    assert stories_of(store / "runs" / "3") == after


def newer(run):
    (run / "manifest.json").write_text(json.dumps({"format_version": 4}))


def part(run):
    return next((run / "assignments").iterdir())


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (newer, "format version 4, and this program reads version 3. Upgrade"),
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
