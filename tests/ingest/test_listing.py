"""Which files are read, and under what names."""

import pytest

from benchmarks.formats import WRITERS
from commonality_spark.errors import InputError
from tests.sample import manifest_of, sample_rows


@pytest.mark.parametrize("given", ["t", "t/data", "t/**/*.parquet", "t/data/x=1/a.parquet", "link"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_log_is_refused_however_named(
    given, log, kind, read, write, articles, tmp_path
):
    (tmp_path / "t/data/x=1").mkdir(parents=True)
    WRITERS["parquet"](articles(2), tmp_path / "t/data/x=1/a.parquet")
    (tmp_path / "link").symlink_to(tmp_path / "t/data")
    assert len(read(tmp_path / given).rows) == 2
    write(f"t/{log}", "{}")
    with pytest.raises(InputError, match=f"/t is an? {kind} table.*table:NAME"):
        read(tmp_path / given)


def test_adding_an_input_changes_no_text_files_id(read, write, tmp_path):
    write("a/1.txt", "One")
    write("b/1.txt", "Two")
    write("b/3.txt", "Three")
    assert read(tmp_path / "a")["id"] == ["1"]
    both = read(tmp_path / "a", tmp_path / "b")
    assert (both["id"], both["text"]) == (["1", "3", "b/1"], ["One", "Three", "Two"])


def test_our_own_results_among_the_input_are_skipped(commonality, read, write, tmp_path):
    write("news.jsonl", sample_rows()[:40])
    summary = ["--summary-json", tmp_path / "summary.json"]
    nightly = ["recluster", tmp_path, "--store", tmp_path / "store", *summary]
    assert commonality(*nightly).code == 0
    assert "both an input and" in commonality("recluster", tmp_path, "--store", tmp_path).err
    for _ in range(2):
        assert commonality("cluster", tmp_path, "--out", tmp_path / "run", "--overwrite").code == 0
        commonality("show", tmp_path / "run", 1, "--articles", "--csv", tmp_path / "first.csv")
    assert manifest_of(tmp_path / "run")["counts"]["read"] == 40
    assert "Nothing has changed" in commonality(*nightly).out
    write("run/mine.jsonl", sample_rows()[40:41])
    for given in (tmp_path, tmp_path / "**/*.*"):
        result = read(given)
        assert (len(result.rows), result.rejects) == (41, [])


def test_a_stray_data_file_does_not_hide_an_archive_of_text_files(read, write, tmp_path):
    for row in sample_rows()[:12]:
        write(f"{row['id']}.txt", row["text"])
    write("extra.jsonl", [{"text": "One more."}])
    assert len(read(tmp_path).rows) == 13


def test_a_data_sets_side_files_are_skipped(read, write, articles, tmp_path):
    alone = write("metadata.json", articles(2))
    assert len(read(tmp_path).rows) == 2
    write("train.jsonl", articles(3))
    for name in ("dataset_info.json", "state.json", "schema.json", "codebook.xlsx"):
        write(name, '{"description": "What the data set is"}')
    for inputs in ([tmp_path], [tmp_path / "*"], sorted(tmp_path.iterdir())):
        result = read(*inputs)
        assert (len(result.rows), result.rejects) == (3, [])
        assert result.archive.notes[0].startswith("Skipped 5 paths describing a data set")
    assert len(read(alone).rows) == 2


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("**/*.jsonl", ["a", "b", "c:1", "d[1]"]),
        ("x/**", ["b", "c:1", "d[1]"]),
        ("*/*/c*", ["c:1"]),
        ("{a,x/{b,e}}.jsonl", ["a", "b"]),
        ("**/[^a-c]*.jsonl", ["d[1]"]),
        (r"*/y/d\[1].jsonl", ["d[1]"]),
    ],
)
def test_globs(pattern, expected, read, write, tmp_path):
    for name in ("a", "x/b", "x/y/c:1", "x/y/d[1]", ".hidden/e"):
        write(f"{name}.jsonl", [{"id": name.rpartition("/")[2], "text": name}])
    assert read(tmp_path / pattern)["id"] == expected
