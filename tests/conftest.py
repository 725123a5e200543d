"""Fixtures that all tests share."""

from contextlib import nullcontext
from dataclasses import dataclass

import pytest

from benchmarks.corpora import corpus_path
from benchmarks.inline import InlineEngine
from commonality_spark.cli import main
from commonality_spark.engine import session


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
def commonality(capsys, monkeypatch):
    """The command, run in this process on the inline engine."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(session, "open_engine", lambda *_, **__: nullcontext(InlineEngine(2)))
            capsys.readouterr()
            code = main([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run
