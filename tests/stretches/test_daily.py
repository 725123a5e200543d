"""`recluster` on a store that holds more than it reworks."""

import random

import pyarrow.parquet as pq
import pytest

from commonality_spark import Model
from commonality_spark.ingest import stretches
from tests.sample import (
    clusters_of,
    digest,
    groups_of,
    manifest_of,
    rows_of,
    stories_of,
    write_rows,
)
from tests.stretches.generated import agreement, check_lineage, check_tables, day, feed

ROWS = feed(140)
OLD = [row for row in ROWS if row["label"] == "e10"]


@pytest.fixture
def recluster(commonality, short_stretches, tmp_path):
    """Returns the new run, having checked it."""
    short_stretches()
    runs = []

    def run(rows, *options):
        source = write_rows(tmp_path / "in.jsonl", rows)
        result = commonality("recluster", source, "--store", tmp_path / "store", *options)
        assert result.code == 0, result.err
        runs.append(tmp_path / "store" / "runs" / str(len(runs) + 1))
        check_tables(runs[-1])
        if len(runs) > 1:
            check_lineage(*runs[-2:])
        return runs[-1]

    return run


def name_of(run, article):
    names = {row["cluster"]: row["name"] for row in rows_of(run, "clusters")}
    return names[clusters_of(run)[article["id"]]]


def test_a_new_day_leaves_settled_files_alone_and_tells_of_its_event(recluster):
    before, run = (recluster(ROWS, "--as-of", day(number)) for number in (133, 136))
    settled = {path: each for path, each in digest(before).items() if "part-00000-" in path}
    assert len(settled) >= 4 and settled.items() <= digest(run).items()
    earlier = [row["id"] for row in ROWS if row["date"] < day(126)]
    for then, now in (map(ids_of, (before, run)) for ids_of in (clusters_of, stories_of)):
        assert [then[id] for id in earlier] == [now[id] for id in earlier]

    report = next(row for row in ROWS if row["label"] == "e67" and row["date"] <= day(136))
    feed = pq.read_table(
        [*(before / "lineage").iterdir(), *(run / "lineage").iterdir()]
    ).to_pylist()
    (told,) = (row for row in feed if row["cluster"] == clusters_of(run)[report["id"]])
    assert (told["relation"], told["run"], str(told["as_of"])) == ("new", 2, day(136))
    assert told["story"] == stories_of(before)["e65-0"]


def test_late_edited_and_removed_articles_are_honoured(recluster):
    late, edited, other = OLD[0], OLD[1], next(row for row in ROWS if row["label"] == "e11")
    before = recluster([row for row in ROWS if row is not late])
    rows = [row for row in ROWS if row["label"] != "e12" and row is not edited]
    retold = " ".join(" ".join(r["text"].split()[8::-1]) for r in ROWS if r["label"] == "e11")
    rows.append(edited | {"text": retold, "date": other["date"]})

    run = recluster(rows)

    events = clusters_of(run)
    assert events[late["id"]] == clusters_of(before)[OLD[2]["id"]]
    assert events[edited["id"]] == clusters_of(before)[other["id"]]
    ended = [row["previous"] for row in rows_of(run, "lineage") if row["relation"] == "ended"]
    assert ended == [clusters_of(before)["e12-0"]]
    newest = {path: each for path, each in digest(before).items() if "part-00003" in path}
    assert newest and newest.items() <= digest(run).items()
    assert [each.cluster for each in Model.load(run).assign(rows)] == [
        events[r["id"]] for r in rows
    ]
    gone = [row["text"] for row in ROWS if row["label"] == "e12"]
    assert not {each.cluster for each in Model.load(run).assign(gone)} & set(ended)


def test_a_late_article_leaves_the_newest_days_to_group_what_is_new(recluster):
    before, run = recluster([row for row in ROWS if row is not OLD[0]]), recluster(ROWS)
    then, now = (Model.load(each).newest_part.cluster_ids.tolist() for each in (before, run))
    assert now == then and clusters_of(run)["e68-0"] in now


def test_representatives_follow_ids_that_are_row_numbers(
    commonality, short_stretches, monkeypatch, tmp_path
):
    short_stretches()
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = feed(150)
    for kept in (rows, rows[:200] + rows[201:]):
        source = write_rows(tmp_path / "in.jsonl", [r | {"id": n} for n, r in enumerate(kept)])
        assert commonality("recluster", source, "--store", tmp_path / "store").code == 0
    check_tables(tmp_path / "store" / "runs" / "2")


def test_a_name_stays_until_its_headline_is_withdrawn(recluster):
    rows = feed(30)
    event = max(groups_of(before := recluster(rows)), key=lambda group: (len(group), sorted(group)))
    members = [row for row in rows if row["id"] in event]
    name = name_of(before, members[0])
    (quoted,) = (row for row in members if row["title"].casefold() == name.casefold())
    other = next(row for row in members if row is not quoted)
    echoes = [
        other | {"id": f"echo-{n}", "text": row["text"][40:]} for n, row in enumerate(members)
    ]
    assert name_of(recluster(rows + echoes), other) == name
    assert name_of(recluster([row for row in rows + echoes if row is not quoted]), other) != name


@pytest.mark.parametrize("undated", [False, True])
def test_no_stretch_or_window_keeps_a_withdrawn_headline(recluster, undated):
    def names(run):
        return {
            row["name"].casefold() for name in ("clusters", "stories") for row in rows_of(run, name)
        }

    rows = feed(30 if undated else 70)
    rows = [row | {"date": None} if undated and row["id"].endswith("-0") else row for row in rows]
    before = names(recluster(rows, "--as-of", day(90)))
    quoted = [row for row in rows if row["title"].casefold() in before]
    quoted = [row for row in quoted if (row["date"] is None) == undated]
    run = recluster([row for row in rows if row not in quoted], "--as-of", day(90))
    assert quoted and not names(run) & {row["title"].casefold() for row in quoted}


@pytest.mark.slow
def test_a_rebuild_finds_what_cluster_does_and_keeps_the_ids(commonality, recluster, tmp_path):
    recluster(ROWS[::2])
    before, run = recluster(ROWS), recluster(ROWS, "--rebuild")
    commonality("cluster", tmp_path / "in.jsonl", "--out", tmp_path / "run")
    for level in ("cluster", "story"):
        assert agreement(tmp_path / "run", run, level) >= 0.99
        had = {pair for pair in clusters_of(before, level).items() if pair[1]}
        assert len(had & clusters_of(run, level).items()) >= 0.9 * len(had)
    assert not {p for p in manifest_of(before)["files"] if "model/part" in p} & set(digest(run))


def test_an_undated_article_stays_in_its_event_of_long_ago(recluster, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = [row | {"date": None} if row["id"] == "e3-0" else row for row in feed(80)]
    before, run = (recluster(rows, "--as-of", day(number)) for number in (73, 76))
    assert manifest_of(run)["stretches"][0]["first_date"] > day(50)
    for ids_of in (clusters_of, stories_of):
        assert ids_of(run)["e3-0"] == ids_of(run)["e3-1"] == ids_of(before)["e3-0"] is not None


def test_a_group_stops_quoting_an_article_that_was_far_from_its_others(recluster, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = feed(100)
    old = next(row for row in rows if row["id"] == "o2")
    title = old["title"].rpartition(" ")[0]
    copies = [old | {"id": f"z{n}", "date": day(90), "title": title} for n in range(2)]
    assert name_of(recluster(rows + copies), copies[0]).casefold() == old["title"]

    run = recluster([row for row in rows + copies if row is not old])

    assert manifest_of(run)["stretches"][-1]["last_date"] < day(50)
    assert name_of(run, copies[0]).casefold() == title
    told = str([rows_of(run, name) for name in ("clusters", "stories")]).casefold()
    assert old["title"] not in told


@pytest.mark.parametrize("days", [(90, 90, 91), (4, 90, 91)])
def test_a_copy_takes_over_from_a_removed_original(recluster, monkeypatch, days):
    def originals(run):
        rows = rows_of(run, "assignments")
        return {row["id"]: row["duplicate_of"] for row in rows if row["id"].startswith("z")}

    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = feed(100)
    old = next(row for row in rows if row["id"] == "o2")
    rows += [old | {"id": f"z{n}", "date": day(number)} for n, number in enumerate(days)]
    assert set(originals(recluster(rows)).values()) == {"o2"}
    run = recluster([row for row in rows if row is not old])
    assert manifest_of(run)["stretches"][-1]["last_date"] < day(50)
    assert originals(run) == {"z0": None, "z1": "z0", "z2": "z0"}


@pytest.mark.parametrize("both_reworked", [False, True])
def test_a_group_ends_when_one_distant_article_is_left(recluster, monkeypatch, both_reworked):
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = feed(140)
    old = next(row for row in rows if row["id"] == "o2")
    rows.append(old | {"id": "z", "date": day(130)})
    event = clusters_of(recluster(rows))["z"]
    gone = {"o2", "o65"} if both_reworked else {"o2"}
    run = recluster([row for row in rows if row["id"] not in gone])
    (left,) = (row for row in rows_of(run, "assignments") if row["id"] == "z")
    assert (left["cluster"], left["duplicate_of"]) == (None, None)
    assert min(row["size"] for row in rows_of(run, "stories")) > 1
    assert left["reason"] == "one_off"
    ended = [row["previous"] for row in rows_of(run, "lineage") if row["relation"] == "ended"]
    assert ended == [event]
    assert Model.load(run).assign(rows[-1:])[0].cluster is None


@pytest.mark.parametrize("forget", [False, True])
def test_a_name_goes_with_the_body_that_it_quotes(commonality, recluster, tmp_path, forget):
    rows = [
        row | {"title": f"Bulletin{'abcdef'[n % 6]}?"} if row in OLD else row
        for n, row in enumerate(ROWS)
        if row["date"] < day(30)
    ]
    name = name_of(recluster(rows), OLD[0]).rstrip(".")
    (quoted,) = (row for row in rows if name in row["text"])
    unquoted = next(row for row in rows if row["label"] == "e10" and row is not quoted)
    rows.remove(unquoted)
    run = recluster(rows)
    assert name_of(run, quoted).rstrip(".") == name
    if forget:
        assert commonality("forget", tmp_path / "store", quoted["id"]).code == 0
    else:
        run = recluster([row for row in rows if row is not quoted])
    assert name not in str([rows_of(run, table) for table in ("clusters", "stories", "events")])


def test_a_rebuild_gives_an_id_to_one_of_two_distant_events(recluster, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = feed(100)
    old = next(row for row in rows if row["id"] == "o2")
    rows += [old | {"id": f"z{n}", "date": day(number)} for n, number in enumerate((4, 90, 90))]
    before = clusters_of(recluster(rows))
    assert before["z0"] == before["z1"]
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 120)
    events = clusters_of(recluster(rows, "--rebuild"))
    assert before["z0"] == events["z0"] != events["z1"] == events["z2"] is not None


def test_an_event_is_reworked_with_its_undated_articles(recluster, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_ARTICLES", 1000)
    rows = [row | {"date": None} if row["id"] in ("e3-0", "e3-1") else row for row in feed(80)]
    before = recluster(rows)
    event = next(group for group in groups_of(before) if "e3-0" in group)
    run = recluster([row for row in rows if row["id"] not in event or row["date"] is None])
    assert clusters_of(run)["e3-0"] == clusters_of(before)["e3-0"] is not None
    titles = [row["title"].casefold() for row in rows if row["date"] is None]
    assert name_of(run, {"id": "e3-0"}).casefold() in titles


def test_a_story_outlives_the_window(recluster):
    runs = [
        recluster(ROWS, "--window", "12d", "--as-of", day(number)) for number in range(27, 40, 3)
    ]
    assert not clusters_of(runs[0]).keys() & clusters_of(runs[-1]).keys()
    assert stories_of(runs[0])["e10-0"] == stories_of(runs[-1])["e18-0"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2, 5))
def test_the_tables_agree_after_any_changes(recluster, seed):
    rng, waiting = random.Random(seed), feed(130, seed)
    rng.shuffle(waiting)
    rows, options = waiting[40:], ["--granularity", -1] * (seed == 4)
    for step in range(4):
        recluster(rows, *options)
        target, source, copied = rng.sample(rows, 3)
        emptied = day(rng.randrange(130))
        rows = [row for row in rows if row is not target and row["date"] != emptied]
        rows.append(target | {"text": source["text"], "date": rng.choice([source["date"], None])})
        rows += [copied | {"id": f"copy-{step}"}, *waiting[step * 3 : step * 3 + 3]]
