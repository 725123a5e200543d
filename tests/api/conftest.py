"""The sample's rows, and the API without a JVM."""

from contextlib import nullcontext

import pytest

from commonality_spark.engine import session
from commonality_spark.engine.inline import InlineEngine
from tests.model.conftest import by_id, sample_rows, sample_run

__all__ = ["by_id", "sample_rows", "sample_run"]


@pytest.fixture
def no_spark(monkeypatch):
    monkeypatch.setattr(session, "open_engine", lambda **_: nullcontext(InlineEngine(2)))
