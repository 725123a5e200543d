"""The manual's Python examples run, a page's blocks in order, as from the checkout."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples_in(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


PAGES = [page for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")) if examples_in(page)]


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted({ROOT / "docs" / "api.md", *PAGES}), ids=lambda p: p.name)
def test_a_pages_examples_run(spark, page, tmp_path, monkeypatch):
    # The JVM keeps the folder that it started in, so the examples' paths are made absolute.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    examples, names = examples_in(page), {}
    assert examples
    for example in examples:
        placed = re.sub(r'"(?=examples/|[\w-]*pipeline")', f'"{tmp_path}/', example)
        exec(compile(placed, str(page), "exec"), names)
