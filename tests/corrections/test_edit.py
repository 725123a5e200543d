"""`edit` on a made-up feed, in which article eN-M reports event N."""

import json
import random
import shutil

import pytest

from commonality_spark import Model
from tests.corrections.conftest import ROWS
from tests.corrections.decoding import decoded
from tests.sample import FORMAT_1, digest, manifest_of, rows_of

BY_ID = {row["id"]: row for row in ROWS}


def members(desk, *events):
    return [id for id, (event, _) in desk.places().items() if event in events]


def another_report(*ids):
    """Half the sentences of each, with their words in another order, so that it is no copy."""
    rng, rows = random.Random(0), [BY_ID[id] for id in ids]
    sentences = [text.lower().split() for row in rows for text in row["text"].split(".")[:3]]
    text = " ".join(" ".join(rng.sample(each, len(each))).capitalize() + "." for each in sentences)
    title = " ".join(reversed(rows[0]["title"].split()))
    return rows[0] | {"id": "late-" + ids[0], "title": title, "text": text}


def assigned(desk, row):
    (answer,) = Model.load(desk.store).assign([row])
    return answer.cluster, answer.story


@pytest.mark.parametrize("options", [(), ("--rebuild",)])
def test_a_merge_shows_at_once_lasts_and_takes_later_reports(desk, commonality, options):
    kept, lost = desk.event("e4-0"), desk.event("e5-0")
    place, both = (kept, desk.story("e4-0")), members(desk, kept, lost)
    assert f"merged event {lost}" in desk.edit("merge", kept, lost, "--name", "One <event>")

    assert {desk.places()[id] for id in both} == {place}
    (row,) = [row for row in rows_of(desk.run, "lineage") if row["relation"] != "continued"]
    assert (row["relation"], row["previous"], row["cluster"]) == ("merged", lost, kept)
    assert "One <event>" in commonality("show", desk.store, kept).out
    assert b"One <event>" in decoded(desk.run / "report.html")
    explained = commonality("explain", desk.store, "e5-0").out
    assert "by correction 1" in explained and f"Cluster {kept}: One <event>" in explained
    late = another_report("e5-0", "e5-1")
    assert assigned(desk, late) == place

    before = desk.places()
    desk.recluster([*ROWS, late], *options)
    assert desk.places() == before | {late["id"]: place}
    assert desk.names()[kept] == "One <event>"


@pytest.mark.parametrize("options", [(), ("--rebuild",)])
def test_later_reports_join_the_part_of_a_split_that_they_resemble(empty_desk, options):
    desk, rng = empty_desk, random.Random(1)
    angles = ["harbour crane sailors", "minister inquiry verdict"]

    def report(id, angle):
        own = BY_ID["e4-0"]["title"].split() + BY_ID["e4-1"]["title"].split()
        sentences = [" ".join([*rng.sample(own, 6), rng.choice(angle.split())]) for _ in range(8)]
        text = ". ".join(map(str.capitalize, sentences))
        return BY_ID["e4-0"] | {"id": id, "title": sentences[0], "text": text}

    rows = ROWS + [report(f"a{n}", angles[0]) for n in range(5)]
    rows += [report(f"b{n}", angles[1]) for n in range(3)]
    desk.recluster(rows)
    whole = desk.event("a0")
    assert desk.event("b0") == whole
    desk.edit("split", whole, "b0", "b1", "b2")
    part = desk.event("b0")
    (row,) = [row for row in rows_of(desk.run, "lineage") if row["relation"] != "continued"]
    assert (row["relation"], row["previous"], row["cluster"]) == ("split", whole, part)
    (described,) = [row for row in rows_of(desk.run, "clusters") if row["cluster"] == part]
    assert set(described["terms"]) & set(angles[1].split())
    late = [report("late-a", angles[0]), report("late-b", angles[1])]
    assert [assigned(desk, row)[0] for row in late] == [whole, part]

    desk.recluster(rows + late, *options)
    assert list(map(desk.event, ["a0", "late-a", "b0", "late-b"])) == [whole, whole, part, part]
    desk.edit("undo", 1)
    assert set(map(desk.event, ["a0", "b0", "late-b"])) == {whole}


@pytest.mark.slow
def test_moves_last_though_the_ids_of_the_input_change(desk):
    event, story = desk.places()["e9-0"]
    desk.edit("move", "e4-0", "--to", event)
    desk.edit("move", "e6-0", "--to-story", story)
    desk.edit("move", "e8-0", "--out")
    desk.edit("move", "--event", moved := desk.event("e12-0"), "--to-story", story)
    expected = {
        "e4-0": (event, story),
        "e6-0": (None, story),
        "e8-0": (None, None),
        "e12-1": (moved, story),
    }
    assert {id: desk.places()[id] for id in expected} == expected
    assert {id: assigned(desk, BY_ID[id]) for id in expected} == expected

    before = desk.places()
    desk.recluster([row | {"id": "new-" + row["id"]} for row in ROWS], "--rebuild")
    assert desk.places() == {"new-" + id: place for id, place in before.items()}


def test_an_article_of_a_merged_story_may_still_gain_an_event(desk):
    first, second = desk.story("e4-0"), desk.story("e5-0")
    desk.edit("move", "o4", "--to-story", second)
    desk.edit("undo", 1)
    desk.edit("merge", "--story", first, second)
    late = [another_report("e5-0", "e5-1"), another_report("o4", "o4")]
    desk.recluster(ROWS + late)
    assert desk.places()["late-e5-0"] == (desk.event("e5-0"), first)
    assert desk.event("o4") == desk.event("late-o4") is not None


def test_names_last_and_come_back(desk):
    event, story = desk.places()["e4-0"]
    old = desk.names()[event]
    desk.edit("rename", event, "Harbour  fire")
    desk.edit("rename", "--story", story, "The harbour")
    assert "Nothing has changed" in desk.recluster()
    desk.recluster([row for row in ROWS if row["id"] != "e4-1"], "--rebuild")
    assert desk.names()[event] == "Harbour fire"
    assert desk.names("stories", "story")[story] == "The harbour"
    desk.edit("undo", 1)
    assert desk.names()[event] == old
    first, second = desk.edit("list").splitlines()
    assert "undone in run 5" in first and '"The harbour"' in second


def random_edit(desk, rng):
    places = desk.places()
    id, other = rng.sample(sorted(id for id, (event, _) in places.items() if event), 2)
    (event, story), (to_event, to_story) = places[id], places[other]
    return rng.choice(
        [
            ("rename", event, f"Name {rng.random()}"),
            ("merge", to_event, event),
            ("merge", "--story", to_story, story),
            ("split", event, id),
            ("split", "--story", story, event),
            ("move", id, "--to", to_event),
            ("move", rng.choice(sorted(places)), "--to-story", to_story),
            ("move", id, "--out"),
            ("move", "--event", event, "--to-story", to_story),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_any_edits_outlast_runs_and_are_undone_exactly(empty_desk, short_stretches, seed):
    desk, rng, states = empty_desk, random.Random(seed), []
    short_stretches()
    desk.recluster()
    assert len(manifest_of(desk.run)["stretches"]) > 1
    while len(states) < 8:
        state, edit = desk.places(), random_edit(desk, rng)
        result = desk.commonality("edit", desk.store, *edit)
        assert (
            result.code == 0
            or "already" in result.err
            or "all of" in result.err
            or ("different" in result.err)
        ), result.err
        states += [state] * (result.code == 0)
    edited, pins = desk.places(), rows_of(desk.run, "corrected_articles")
    desk.recluster()
    assert desk.places() == edited
    copy = shutil.copytree(desk.store, desk.store.with_name("copy"))
    for number in range(len(states), 0, -1):
        desk.edit("undo", number)
        assert desk.places() == states[number - 1]

    desk.store = copy
    desk.recluster(ROWS, "--rebuild")
    for pin in pins:
        held = slice(*{"event": (0, 2), "story": (1, 2), None: (0, 0)}[pin["holds"]])
        assert desk.places()[pin["id"]][held] == edited[pin["id"]][held]


def test_edits_do_not_push_runs_out_of_those_kept(desk):
    for name in "ab":
        desk.edit("rename", desk.event("e4-0"), name)
    desk.recluster(ROWS[1:], "--keep", 2)
    assert sorted(each.name for each in (desk.store / "runs").iterdir()) == ["1", "2", "3", "4"]


def test_mistakes_name_their_cure_and_change_nothing(desk, commonality, tmp_path):
    kept, lost, other = (desk.event(f"e{n}-0") for n in (4, 5, 9))
    desk.edit("merge", kept, lost)
    desk.edit("move", "e5-0", "--to", other)
    before = digest(desk.store)
    for arguments, message in [
        (("rename", 9999, "x"), "has no event 9999. `commonality show STORE`"),
        (("rename", 10**30, "x"), "has no event"),
        (("rename", lost, "x"), f"was merged into event {kept}. Use {kept}."),
        (("rename", kept, " "), "1 to 200 characters"),
        (("merge", kept, kept), "two different ids"),
        (("split", kept, "e9-0"), f"is in event {other}, not in event {kept}"),
        (("split", other, *members(desk, other)), "That is all of event"),
        (("split", "--story", desk.story("e4-0"), "e4-0"), "Those are numbers"),
        (("move", "nowhere", "--out"), 'has no article "nowhere"'),
        (("move", "e9-0", "--to", other), "already"),
        (("move", "--event", kept, "--to", other), "use merge"),
        (("undo", 1), "First undo 2"),
        (("undo", 7), "no correction 7"),
    ]:
        result = commonality("edit", desk.store, *arguments)
        assert result.code == 2 and message in result.err, result.err
    assert "the folder above runs/" in commonality("edit", desk.run, "list").err
    assert digest(desk.store) == before

    single = shutil.copytree(desk.run, tmp_path / "single")
    manifest = {key: value for key, value in manifest_of(single).items() if key != "run"}
    (single / "manifest.json").write_text(json.dumps(manifest))
    assert "recluster INPUT --store" in commonality("edit", single, "rename", 1, "x").err
    old = shutil.copytree(FORMAT_1, tmp_path / "old")
    assert "`commonality recluster` on it once" in commonality("edit", old, "rename", 1, "x").err
