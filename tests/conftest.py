"""Fixtures that all tests share."""

from dataclasses import dataclass

import pytest

from benchmarks.corpora import corpus_path
from commonality_spark.cli import main
from commonality_spark.engine import session
from commonality_spark.engine.engine import Engine
from commonality_spark.engine.inline import InlineEngine

# A run on Spark takes seconds, so the files that make many runs stay inline.
COMMANDS_ON_SPARK = (
    "tests/cli/test_cluster.py",
    "tests/evaluation/test_command.py",
    "tests/model/test_assign.py",
    "tests/model/test_train.py",
)


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark_context" in item.fixturenames:
            item.add_marker(pytest.mark.spark)


@pytest.fixture(scope="session")
def spark_context():
    with session.open_engine("local[2]", progress=False) as engine:
        yield engine.context


@pytest.fixture(scope="session")
def spark(spark_context):
    from pyspark.sql import SparkSession

    return SparkSession.builder.config("spark.sql.shuffle.partitions", 1).getOrCreate()


@pytest.fixture
def engine(spark_context):
    with session.open_engine(progress=False) as engine:
        yield engine


@pytest.fixture
def inline_engine():
    with InlineEngine(2) as engine:
        yield engine


@pytest.fixture(scope="session")
def corpus():
    """The path of a labelled corpus by name; skips the test where it is not at hand."""

    def path_of(name):
        if not corpus_path(name).exists():
            pytest.skip(f"needs {corpus_path(name)}")
        return corpus_path(name)

    return path_of


@pytest.fixture
def commonality(request, capsys, monkeypatch):
    """The command, run in this process: inline, or in the full suite on the shared Spark."""
    is_quick = "not slow" in request.config.option.markexpr
    compares = "spark_context" in request.fixturenames  # such a test makes its own run on Spark
    is_inline = is_quick or compares or not request.node.nodeid.startswith(COMMANDS_ON_SPARK)

    def open_engine(*_, **__):
        return InlineEngine(2) if is_inline else Engine(context)

    context = None if is_inline else request.getfixturevalue("spark_context")

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(session, "open_engine", open_engine)
            capsys.readouterr()
            code = main([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run
