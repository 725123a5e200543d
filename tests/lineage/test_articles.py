"""Which earlier article each one is."""

from datetime import date

import pyarrow as pa
import pytest

from commonality_spark.ingest.archive import ARTICLE_SCHEMA
from commonality_spark.lineage.articles import NOT_BEFORE, Succession, article_hashes

STORM = {"id": "1", "title": "Storm", "text": "Wind.", "url": "a", "date": date(2024, 3, 1)}
OTHER = {"title": "Mine", "text": "Rock.", "url": "b"}


def hashes(rows, without=()):
    return article_hashes(pa.Table.from_pylist(rows, ARTICLE_SCHEMA).drop_columns(list(without)))


@pytest.mark.parametrize(
    ("change", "earlier"),
    [
        ({}, 0),
        ({"title": "Gale", "text": "More wind."}, 0),
        ({"text": "More wind.", "url": "c", "date": None}, 0),
        ({"title": "Gale", "url": None}, 0),
        (OTHER, NOT_BEFORE),
        ({"id": "2"}, 0),
        ({"id": "2", "date": date(2024, 3, 8)}, NOT_BEFORE),
    ],
)
def test_an_id_counts_only_with_some_of_its_content(change, earlier):
    found = Succession.between(hashes([STORM]), hashes([STORM | change]))
    assert (found.earlier.tolist(), found.removed) == ([earlier], earlier == NOT_BEFORE)


def test_an_earlier_article_is_followed_by_only_one():
    copies = [STORM | {"id": "2"}, STORM | {"id": "3"}]
    assert Succession.between(hashes([STORM]), hashes(copies)).was_here.sum() == 0
    assert Succession.between(hashes([STORM]), hashes([STORM, *copies])).was_here.sum() == 1


def test_without_stored_text_a_title_tells_and_else_the_id():
    before = hashes([STORM, {"id": "2", "text": "Untitled."}], without=["text", "sentences"])
    now = hashes([STORM | OTHER, {"id": "2", "text": "Untitled."}, STORM | {"id": "3"}])
    assert Succession.between(before, now).earlier.tolist() == [NOT_BEFORE, 1, 0]
