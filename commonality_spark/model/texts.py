"""Texts given in Python as the article tables that the reader makes of files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

Text = str | Mapping[str, Any] | None


def article_batches(texts: Iterable[Text]) -> Iterator[pa.Table]:
    raise NotImplementedError
