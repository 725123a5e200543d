import pytest

from commonality_spark.ingest import stretches


@pytest.fixture
def short_stretches(monkeypatch):
    """Returns what turns them on."""

    def shorten():
        values = {"STRETCH_ARTICLES": 120, "SHORTEST_DAYS": 10, "CONTEXT_ARTICLES": 1, "_PASSES": 2}
        for name, value in (values | {"DAYS_BEFORE": 25, "DAYS_AFTER": 12}).items():
            monkeypatch.setattr(stretches, name, value)

    return shorten
