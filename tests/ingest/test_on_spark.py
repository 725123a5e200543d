"""Reading and writing on real Spark: local files, a Hadoop scheme, DataFrames and tables."""

import gzip
import lzma
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.formats import WRITERS
from commonality_spark.cli import main
from commonality_spark.engine.files import files_for, join
from commonality_spark.engine.frames import to_frame, write_tables
from commonality_spark.errors import InputError
from commonality_spark.ingest import hadoop_sources, sources
from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.ingest.reading import read_frame
from commonality_spark.ingest.window import Window
from commonality_spark.settings.input import InputSettings
from commonality_spark.store.folder import whole_folder

READ_SCHEMA = ARTICLE_SCHEMA.remove(0)


@pytest.fixture
def mounted(spark_context, tmp_path):
    """The URI of tmp_path in a scheme that only Hadoop can open."""
    table = uuid4().hex
    link = f"fs.viewfs.mounttable.{table}.link./data"
    spark_context._jsc.hadoopConfiguration().set(link, tmp_path.as_uri())
    return f"viewfs://{table}/data"


def test_clean_lines_take_two_jobs_and_a_gzip_file_is_spread(engine, read, articles, tmp_path):
    rows = articles(400, words=200)
    for name in ("jsonl", "jsonl.gz"):
        WRITERS[name](rows, tmp_path / f"a.{name}")
        jobs = engine.usage().jobs
        result = read(tmp_path / f"a.{name}", engine=engine)
        assert engine.usage().jobs - jobs == 2 + 2  # the fixture collects twice
        assert result.rows == read(tmp_path / f"a.{name}").rows
        assert result.archive.articles.map(len).collect() == pytest.approx([200, 200], abs=3)


@pytest.mark.parametrize("scheme", ["local", "hadoop"])
def test_files_behave_alike(scheme, request, tmp_path):
    root = request.getfixturevalue("mounted") if scheme == "hadoop" else f"file://{tmp_path}"
    files = files_for(request.getfixturevalue("engine") if scheme == "hadoop" else None, root)
    one, two = join(root, "one"), join(root, "runs", "two")
    assert (files.exists(one), files.list(one)) == (False, [])
    files.write_bytes(join(one, "a b", "x"), b"\x00\xff")
    files.write_bytes(join(one, "y"), b"")
    assert files.sizes(one) == {"a b/x": 2, "y": 0}
    files.rename(one, two)
    assert (files.read_bytes(join(two, "a b", "x")), files.exists(one)) == (b"\x00\xff", False)

    files.write_bytes(join(one, "rival"), b"r")
    for source, target in ((one, two), (join(one, "rival"), join(two, "y"))):
        with pytest.raises(FileExistsError):
            files.rename(source, target)
    assert files.list(two) == ["a b", "y"]
    files.replace(join(one, "rival"), join(two, "y"))
    assert files.read_bytes(join(two, "y")) == b"r"
    files.delete(two)
    files.delete(two)
    with pytest.raises(FileNotFoundError):
        files.read_bytes(join(two, "y"))


def test_local_tables_leave_only_parts(inline_engine, tmp_path):
    table = pa.table({"n": [1, 2], "extra": ["a", "b"]})
    schema = pa.schema({"n": pa.int32()})
    for name, blocks, rows in (("some", [table, table[:0], table], 4), ("none", [table[:0]], 0)):
        write_tables(inline_engine.distribute(blocks), str(tmp_path / name), schema)
        written = pq.read_table(tmp_path / name)
        assert (written.schema, len(written)) == (schema, rows)
        assert all(path.match("part-*.parquet") for path in (tmp_path / name).iterdir())


def test_an_unknown_scheme_is_an_input_error(engine):
    with pytest.raises(InputError, match="connector"):
        files_for(engine, "nosuch:/archive")


@pytest.mark.slow
@pytest.mark.parametrize(("stream_above", "split_above"), [(0, 0), (0, 1e9), (1e9, 1e9)])
def test_a_hadoop_scheme_reads_and_writes_like_the_disk(
    stream_above, split_above, engine, mounted, read, articles, tmp_path, monkeypatch
):
    monkeypatch.setattr(sources, "SPLIT_ABOVE_BYTES", split_above)
    monkeypatch.setattr(hadoop_sources, "STREAM_ABOVE_BYTES", stream_above)
    rows = articles(140)
    folder = tmp_path / "in" / "source=a, b [1] {x} 5%"
    folder.mkdir(parents=True)
    for index, name in enumerate(["jsonl", "jsonl.gz", "csv", "parquet", "orc", "json", "tsv"]):
        WRITERS[name](rows[index::7], folder / f"part.{name}")
    with (folder / "part.jsonl").open("ab") as file:
        file.write(b'{"id": "bad", "text": "caf\xe9"}\n')

    local, remote = read(tmp_path / "in"), read(join(mounted, "in"), engine=engine)
    assert remote.rows == local.rows and len(local.rows) == 140
    assert [(row["row"], row["detail"]) for row in remote.rejects] == [
        (21, local.rejects[0]["detail"])
    ]
    write_tables(remote.archive.articles, join(mounted, "out"), READ_SCHEMA)
    assert pq.read_table(tmp_path / "out").sort_by("id").to_pylist() == local.rows


@pytest.mark.slow
def test_times_written_through_hadoop_are_those_of_the_disk(engine, spark, mounted, tmp_path):
    times = [datetime(2024, 1, 1, 23, 5, tzinfo=UTC), datetime(1851, 9, 18, 6, tzinfo=UTC), None]
    table = pa.table({"time": pa.array(times, pa.timestamp("us", "UTC"))})
    before = spark.sql("set").collect()
    write_tables(engine.distribute([table]), join(mounted, "out"), table.schema)
    assert pq.read_table(tmp_path / "out").equals(table)
    assert spark.sql("set").collect() == before


@pytest.mark.slow
def test_local_and_hadoop_inputs_together(engine, mounted, read, write, articles):
    write("remote/a.jsonl", articles(6)[:3])
    result = read(write("b.jsonl", articles(6)[3:]), join(mounted, "rem*/*.jsonl"), engine=engine)
    assert result["id"] == [row["id"] for row in articles(6)]


@pytest.mark.slow
def test_a_dataframe_in_any_session_zone_and_back(engine, spark, rows_of):
    schema = (
        "ID decimal(38,0), `the.body` binary, published timestamp, sentences array<array<string>>"
    )
    late = datetime(2024, 1, 1, 23, tzinfo=UTC)
    values = [(Decimal(10**30 + 1), "é".encode(), late, None), (Decimal(2), None, None, [["a"]])]
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    try:
        before = spark.sql("set").collect()
        frame = spark.createDataFrame(values, schema)
        result = rows_of(read_frame(engine, frame, InputSettings(text_column="the.body")))
        back = to_frame(result.archive.articles, READ_SCHEMA, spark).orderBy("id").collect()
        assert spark.sql("set").collect() == before
    finally:
        spark.conf.unset("spark.sql.session.timeZone")
    assert (result["id"], result["text"]) == ([str(10**30 + 1), "2"], ["é", None])
    assert (result["date"], result["sentences"]) == ([date(2024, 1, 1), None], [None, [["a"]]])
    assert [row.asDict() for row in back] == result.rows


@pytest.mark.slow
def test_a_catalogue_table_opens_only_the_window(engine, spark, read, tmp_path):
    rows = [(str(day), "t", date(2024, 1, day)) for day in (1, 10, 20)]
    frame = spark.createDataFrame(rows, "id string, text string, date date")
    frame.write.partitionBy("date").parquet(str(tmp_path / "news"))
    assert read(tmp_path / "news")["date"] == [row[2] for row in rows]

    spark.read.parquet(str(tmp_path / "news")).createOrReplaceTempView("news")
    shutil.rmtree(tmp_path / "news" / "date=2024-01-01")
    window = Window(date(2024, 1, 10), date(2024, 1, 19))
    result = read("table:news", engine=engine, window=window)
    assert result["id"] == ["10"]
    assert "Left out 1 row dated after the window." in result.archive.notes
    with pytest.raises(InputError, match="The table absent cannot be read"):
        read("table:absent", engine=engine)


@pytest.mark.slow
def test_a_gzip_file_larger_than_a_chunk_streams(engine, read, articles, tmp_path):
    rows = articles(70, words=200_000)
    WRITERS["jsonl.gz"](rows + rows[:3], tmp_path / "a.jsonl.gz")
    result = read(tmp_path, engine=engine)
    assert result["text"] == [row["text"] for row in rows]
    assert [row["row"] for row in result.rejects] == [71, 72, 73]
    assert result.archive.articles.map(len).collect() == [37, 33]  # cut before repeats go


@pytest.mark.slow
def test_the_command_runs_from_and_to_a_hadoop_scheme(mounted, commonality, tmp_path):
    sample = shutil.copy(Path(__file__).parents[2] / "examples" / "news.jsonl", tmp_path)
    assert commonality("cluster", sample, "--out", tmp_path / "local").code == 0
    assert main(["cluster", join(mounted, "news.jsonl"), "--out", join(mounted, "remote")]) == 0
    local, remote = (
        pq.read_table(tmp_path / name / "assignments").sort_by("id").to_pylist()
        for name in ("local", "remote")
    )
    assert remote == local and any(row["cluster"] for row in local)


@pytest.mark.slow
def test_streamed_files_keep_their_bytes_and_damage_is_named(
    engine, mounted, read, write, articles, monkeypatch
):
    monkeypatch.setattr(hadoop_sources, "STREAM_ABOVE_BYTES", 0)
    table = 'id,text\r\n{},"One\r\ntwo\rthree\n\nfour"'
    packed = gzip.compress(table.format(1).encode()) + gzip.compress(b"\r\n2,Five\r\n")
    write("in/a.csv.gz", packed)
    folder = write("in/b.csv.xz", lzma.compress(table.format(3).encode("utf-8-sig"))).parent
    WRITERS["warc.gz"](articles(2, words=60), folder / "c.warc.gz")
    assert read(join(mounted, "in"), engine=engine).rows == read(folder).rows
    assert read(folder)["id"][:3] == ["1", "2", "3"] and len(read(folder).rows) == 5
    write("cut.csv.gz", packed[:-20])
    file = "a large .gz.*" if engine.context.version < "4" else r"viewfs.*cut\.csv\.gz"
    with pytest.raises(InputError, match=f"Spark cannot read {file}: .*EOF"):
        read(join(mounted, "cut.csv.gz"), engine=engine)


def test_a_remote_file_too_large_to_send_whole_is_refused(engine, mounted, read, tmp_path):
    with (tmp_path / "a.csv.zst").open("wb") as sparse:
        sparse.truncate(hadoop_sources.MAX_WHOLE_BYTES + 1)
    with pytest.raises(InputError, match="limited to 1 GB"):
        read(mounted, engine=engine)


def test_a_result_on_a_hadoop_scheme_is_overwritten(engine, mounted, tmp_path):
    files = files_for(engine, mounted)
    for name in ("old/part", "new/part"):
        with whole_folder(files, join(mounted, "out"), "run", True) as folder:
            folder.write_bytes(name, b"xyz")
    assert files.list(join(mounted, "out")) == ["manifest.json", "new"]
    assert files.read_bytes(join(mounted, "out", "new/part"), 2) == b"xy"
