"""HTML pages and crawls."""

import gzip
import sys
from datetime import date

import pytest

from benchmarks.corpora import SHARED
from benchmarks.formats import WRITERS, page_of
from commonality_spark.errors import InputError

ARTICLE = {
    "id": "flood",
    "title": "River floods the café quarter",
    "text": "\n".join(f"The river rose by {n} metres overnight, and the town woke to water in its"
    " streets, its cellars and the old market hall." for n in range(2, 7)),
    "date": "2021-03-04",
}  # fmt: skip


@pytest.mark.parametrize("name", ["html", "warc.gz"])
def test_a_page_gives_its_title_date_and_body_alone(name, read, tmp_path):
    WRITERS[name]([ARTICLE], tmp_path / f"pages.{name}")
    (row,) = read(tmp_path).rows
    assert (row["title"], row["date"]) == (ARTICLE["title"], date(2021, 3, 4))
    assert row["text"] == ARTICLE["text"]


def test_a_page_is_decoded_as_it_declares(read, write):
    page = page_of(ARTICLE)
    declared = page.replace("utf-8", "iso-8859-1").encode("latin-1")
    assert read(write("a.html", declared))["title"] == [ARTICLE["title"]]
    with pytest.raises(InputError, match="byte 0xe9"):
        read(write("b.html", page.encode("latin-1")))


def test_a_crawl_that_is_cut_or_no_crawl_is_refused(read, write, tmp_path):
    WRITERS["warc.gz"]([ARTICLE], tmp_path / "a.warc.gz")
    whole = gzip.decompress((tmp_path / "a.warc.gz").read_bytes())
    for content in (whole[:-200], b"not a crawl\n"):
        with pytest.raises(InputError, match="cannot be read as warc"):
            read(write("b.warc", content))


def test_a_missing_extra_gives_the_command(read, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    with pytest.raises(InputError, match=r"pip install 'commonality-spark\[web\]'"):
        read(write("a.html", page_of(ARTICLE)))


@pytest.mark.skipif(not (SHARED / "inputs").exists(), reason="needs the shared inputs")
def test_real_pages_and_crawls(read):
    pages = read(SHARED / "inputs" / "pages")
    assert len(pages.rows) == 8
    for row in pages.rows:
        saved = date(*map(int, row["id"].split("_")[1:]))
        assert abs((row["date"] - saved).days) <= 1
        assert row["title"] and len(row["text"]) > 400
        assert not any(
            menu in row["text"] for menu in ("Privacy Policy", "Sign In", "サイトマップ")
        )
    for name in ("whirlwind.warc.gz", "whirlwind.warc.wet.gz"):
        (row,) = read(SHARED / "inputs" / name).rows
        assert row["title"].startswith("Escopete") and row["source"] == "an.wikipedia.org"
        assert "Escopete ye un municipio" in row["text"] and "Menú principal" not in row["text"]
