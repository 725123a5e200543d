"""A run in a notebook."""

import pickle
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from datetime import date

import lxml.html
import pandas as pd
import pyarrow as pa
import pytest

import commonality_spark as cs
from commonality_spark.report.query import KEYWORDS, Query
from commonality_spark.report.tables import TablesInMemory
from commonality_spark.report.views import view
from tests.sample import FORMAT_1, SAMPLE, rows_of

EXAMPLE = SAMPLE.with_name("explore.py")
TABLES = ("assignments", "memberships", "clusters", "stories", "rejects")
VIEWS = [
    ({}, []),
    ({"stories": True}, ["--stories"]),
    ({"story": 1}, ["--story", 1]),
    ({"story": 1, "articles": True}, ["--story", 1, "--articles"]),
    ({"cluster": 1, "articles": True, "by_date": True}, [1, "--articles", "--by-date"]),
    ({"search": "fire", "articles": True}, ["--search", "fire", "--articles"]),
    ({"start": "2024-03-06", "end": date(2024, 3, 28)}, ["--from=2024-03-06", "--to=2024-03-28"]),
]


@pytest.fixture(scope="module")
def loaded(sample_run):
    return cs.Result.load(sample_run())


def test_a_loaded_run_has_its_tables_and_model(loaded, sample_run, sample_rows):
    for name in TABLES:
        assert getattr(loaded, name).to_pylist() == rows_of(sample_run(), name)
    assert loaded.model.assign(sample_rows[:3]) == cs.Model.load(sample_run()).assign(
        sample_rows[:3]
    )
    frames = cs.Result.load(sample_run(), pandas=True)
    assert frames.assignments["cluster"].dtype == "Int64"
    assert repr(frames.show(frames.clusters["cluster"][0])) == repr(loaded.show(1))
    assert repr(pickle.loads(pickle.dumps(frames)).show()) == repr(loaded.show())


def test_a_loaded_and_a_fresh_result_say_what_the_commands_do(
    no_spark, commonality, loaded, sample_run, sample_rows, tmp_path
):
    fresh = cs.cluster(pd.DataFrame(sample_rows), out=tmp_path / "run")
    id = sample_rows[0]["id"]
    for result in (loaded, fresh):
        for keywords, options in VIEWS:
            printed = commonality("show", sample_run(), *options).out
            assert f"{result.show(**keywords)}\n" == printed
        assert f"{result.explain(id)}\n" == commonality("explain", sample_run(), id).out
    with pytest.raises(cs.InputError, match="Pass out="):
        cs.cluster(sample_rows[:20]).explain(id)


@pytest.mark.parametrize("store", [FORMAT_1, FORMAT_1.with_name("format_2")], ids=lambda p: p.name)
def test_the_kept_stores_load(store):
    result = cs.Result.load(store)
    sizes = {row["story"]: row["size"] for row in result.stories.to_pylist()}
    assert Counter(result.assignments["story"].drop_null().to_pylist()) == sizes
    story = result.stories["story"][0]
    assert len(result.show(story=story, articles=True).table) == max(sizes.values())
    article = result.stories["representative_ids"][0][0].as_py()
    assert result.explain(article).story == story.as_py()
    assert str(story) in lxml.html.fromstring(result._repr_html_()).xpath("//td/text()")


def test_mistakes_are_named_in_pythons_terms(loaded, commonality, sample_run, tmp_path):
    for keywords, message in [
        ({"story": 999}, "no story 999. Pass stories=True"),
        ({"cluster": "ferry"}, "pass search="),
        ({"start": "March"}, "start must be a date"),
        ({"cluster": 1, "end": pd.Timestamp("2024-03-01")}, "Add articles=True"),
    ]:
        with pytest.raises(cs.InputError, match=message):
            loaded.show(**keywords)
    commonality("assign", sample_run(), SAMPLE, "--out", tmp_path / "assigned")
    with pytest.raises(cs.InputError, match="has no clusters"):
        cs.Result.load(tmp_path / "assigned")


def test_a_folder_written_again_is_not_mixed_with_the_loaded_one(sample_run, tmp_path):
    result = cs.Result.load(shutil.copytree(sample_run(), tmp_path / "run"))
    shutil.rmtree(tmp_path / "run")
    shutil.copytree(sample_run("paper"), tmp_path / "run")
    with pytest.raises(cs.InputError, match="written again"):
        result.show()


def test_users_text_stays_text(no_spark, sample_rows):
    markup = '<b onclick="x">$5^ & $6</b>'
    rows = [
        row | {"id": f"<i>{row['id']}", "title": f"{markup} {row['title']}", "source": markup}
        for row in sample_rows
    ]
    for row, url in zip(rows, ["javascript:x", 'https://a.example/"><i>'] * 49, strict=True):
        row["url"] = url
    result = cs.cluster(rows)
    title = result.show(story=1, articles=True).table["title"][0].as_py()
    shown = [result, result.show(1), *(result.show(**keywords) for keywords, _ in VIEWS)]
    page = lxml.html.fromstring("".join(each._repr_html_() for each in shown))
    assert not page.xpath("//b | //i | //@onclick")
    assert set(page.xpath("//@href")) == {'https://a.example/"><i>'}
    assert "$5^" in title and title in page.text_content()
    result.plot_story(1).draw_without_rendering()  # "$5^ & $" is no valid formula


def test_a_large_story_says_how_many_events_are_not_listed(loaded):
    family = loaded.clusters.take([0] * 16).set_column(0, "cluster", pa.array(range(1, 17)))
    shown = repr(view(TablesInMemory({"clusters": family}), Query(KEYWORDS, cluster=1)))
    assert " 11: " in shown and "and 5 more" in shown


def dots_of(figure):
    """The area of the dot of each label and day."""
    from matplotlib.dates import num2date

    below = figure.axes[1]
    labels = [label.get_text() for label in below.get_yticklabels()]
    (dots,) = below.collections
    places = [(labels[int(row)], num2date(day).date()) for day, row in dots.get_offsets()]
    return dict(zip(places, dots.get_sizes(), strict=True))


def test_a_storys_plot_counts_its_articles(loaded, sample_run):
    story = max(rows_of(sample_run(), "stories"), key=lambda row: len(row["events"]))
    members = [
        row for row in rows_of(sample_run(), "assignments") if row["story"] == story["story"]
    ]
    expected = Counter((row["cluster"], row["date"]) for row in members if row["cluster"])

    figure = loaded.plot_story(story["story"])

    assert sum(bar.get_height() for bar in figure.axes[0].patches) == story["size"]
    dots = dots_of(figure)
    unit = max(dots.values()) / max(expected.values())
    drawn = {
        (int(label.split("[")[-1][:-1]), day): area / unit for (label, day), area in dots.items()
    }
    assert drawn == pytest.approx(expected)


def test_a_stray_date_is_left_off_the_axis_and_no_date_is_an_error(no_spark, sample_rows):
    rows = [*sample_rows[:-1], sample_rows[-1] | {"date": "1999-01-01"}]
    figure = cs.cluster(rows).plot_timeline(stories=True)
    first, last = figure.axes[1].get_xlim()
    assert last - first < 100 and "Off the axis: 1 article." in figure.axes[1].get_xlabel()
    with pytest.raises(cs.InputError, match="No dated article"):
        cs.cluster([row["text"] for row in sample_rows[:20]]).plot_timeline()


def test_the_example_runs(sample_run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").symlink_to(sample_run())
    runpy.run_path(str(EXAMPLE))
    assert "Petrel" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["story.png", "timeline.png"]


@pytest.mark.slow
def test_the_example_needs_no_spark(sample_run, tmp_path):
    (tmp_path / "out").symlink_to(sample_run())
    script = "import runpy, sys; sys.modules['pyspark'] = None; runpy.run_path(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, EXAMPLE], cwd=tmp_path, check=True)
