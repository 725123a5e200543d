"""Finding, starting and stopping Spark, and what the user sees of it."""

import io
import os
import re
import subprocess
import sys

import pytest

from commonality_spark.engine import session
from commonality_spark.engine.progress import shown_progress
from commonality_spark.errors import InputError

JOB = """
import os
import sys
from commonality_spark.engine.session import open_engine
from commonality_spark.errors import InputError
try:
    with open_engine(*sys.argv[1:]) as engine, engine.stage("count"):
        print(engine.distribute([-1, -2]).map(abs).keep().collect())
except InputError as error:
    sys.exit(str(error))
print(os.environ.get("SPARK_LOCAL_IP"))
"""


def run_job(*arguments, **variables):
    return subprocess.run(
        [sys.executable, "-c", JOB, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


def thread_counts(_):
    import numba
    import pyarrow as pa
    from threadpoolctl import threadpool_info

    pools = {pool["num_threads"] for pool in threadpool_info()}
    return {pa.cpu_count(), numba.config.NUMBA_NUM_THREADS, *pools}


def test_libraries_use_one_thread_in_executors(engine):
    assert engine.distribute([0]).map(thread_counts).collect() == [{1}]


def test_a_callers_session_is_left_as_found(spark):
    before = sorted(spark.sparkContext.getConf().getAll()), dict(os.environ)
    with session.open_engine("local[1]", spark, progress=False) as engine:
        assert engine.spark is spark
        assert engine.distribute([-1]).map(abs).collect() == [1]
    assert (sorted(spark.sparkContext.getConf().getAll()), dict(os.environ)) == before
    assert spark.sparkContext.parallelize([1, 2]).sum() == 3


def test_a_spark_connect_session_is_refused():
    remote = type("SparkSession", (), {"__module__": "pyspark.sql.connect.session"})()
    with pytest.raises(InputError, match="Spark Connect"), session.open_engine(spark=remote):
        pass


def test_missing_pyspark_names_the_cure(monkeypatch):
    monkeypatch.setattr(session, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install"), session.open_engine():
        pass


@pytest.mark.parametrize(
    ("arguments", "variables", "said"),
    [
        ([], {"JAVA_HOME": "/no/such/java"}, "JAVA_HOME (/no/such/java). Install Java 17"),
        ([], {"JAVA_HOME": "", "PATH": "/no/such/bin"}, "on the PATH. Install Java 17"),
        (["locl"], {}, '"locl" is no Spark master'),
        (["sc://127.0.0.1"], {}, "Spark Connect"),
    ],
)
def test_what_cannot_start_gets_one_line(arguments, variables, said):
    lines = run_job(*arguments, **variables).stderr.splitlines()
    assert len(lines) == 1 and said in lines[0]


def test_a_java_that_fails_is_quoted(tmp_path):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text("#!/bin/sh\necho UnsupportedClassVersionError >&2\nexit 1\n")
    java.chmod(0o755)
    last = run_job(JAVA_HOME=str(tmp_path)).stderr.splitlines()[-1]
    assert "UnsupportedClassVersionError" in last and "Install Java 17" in last


@pytest.mark.slow
@pytest.mark.spark
def test_embedded_spark_is_quiet_ignores_other_pythons_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("SPARK_LOCAL_IP", raising=False)
    done = run_job(
        SPARK_LOCAL_DIRS=str(tmp_path), TMPDIR=str(tmp_path), PYSPARK_PYTHON="/bin/false"
    )
    assert done.stdout == "[1, 2]\nNone\n"
    assert all(re.fullmatch(r"[-\d]+ [:\d]+ \w+: .*", line) for line in done.stderr.splitlines())
    assert "count: done in" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_redraws_only_on_a_terminal(inline_engine, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with shown_progress(stream):
        with inline_engine.stage("read"):
            pass
        with pytest.raises(KeyError), inline_engine.stage("write"):
            raise KeyError
    shown = stream.getvalue()
    assert "read: done in" in shown and shown.endswith("write: stopped\n")
    assert ("\r" in shown) == ("| read 0 s" in shown) == terminal
    assert shown.count("\n") == 2  # a line a stage
    assert list(inline_engine.seconds) == ["read"]
