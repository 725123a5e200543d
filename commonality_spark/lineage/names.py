"""Keeping a group's name until it has become wrong."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.alignment import align
from commonality_spark.lineage.traits import Traits
from commonality_spark.text.analyser import Analyser

# A name is wrong once it fits the group's traits less than this share as well as a fresh one.
LEAST_FIT = 0.5
# One happening's headline is also wrong for a story of many, whose name's every word should fit.
MANY_EVENTS, LEAST_MEAN_FIT = 4, 0.7
_NO_WORD = re.compile(r"\W+")


def withdrawn_names(ids: np.ndarray, names: pa.ChunkedArray, departures: pa.Table) -> np.ndarray:
    """Which names may quote an article that their group has lost.

    `departures` has `cluster` and `headline`, which is null for an article with no title.
    """
    titles = defaultdict(list)
    for id, title in zip(*departures.to_pydict().values(), strict=True):
        titles[id].append(title)
    withdrawn = np.zeros(len(ids), bool)
    for row in np.flatnonzero(np.isin(ids, list(titles))).tolist():
        name = letters(names[row].as_py() or "")
        withdrawn[row] = any(not title or name in letters(title) for title in titles[ids[row]])
    return withdrawn


def steady_names(
    fresh: list[str],
    earlier: list[str | None],
    judged: np.ndarray,
    events: np.ndarray,
    traits: Traits,
    analyser: Analyser,
    vocabulary: Vocabulary,
) -> list[str]:
    """The arguments are by group. An earlier name that is not `judged` stays in any case."""
    names = [old or new for old, new in zip(earlier, fresh, strict=True)]
    rows = [row for row in np.flatnonzero(judged).tolist() if names[row] != fresh[row]]
    texts = [name for row in rows for name in (names[row], fresh[row])]
    aligned = align(texts, analyser, vocabulary)
    weights = traits.weights
    for row, old, new in zip(rows, aligned[::2], aligned[1::2], strict=True):
        entries = slice(weights.indptr[row], weights.indptr[row + 1])
        weight = dict(zip(weights.indices[entries].tolist(), weights.data[entries], strict=True))
        least, power = (LEAST_MEAN_FIT, 1.0) if events[row] >= MANY_EVENTS else (LEAST_FIT, 0.5)
        if _fit(old.terms, weight, power) < least * _fit(new.terms, weight, power):
            names[row] = fresh[row]
    return names


def _fit(terms: list[int], weight: dict[int, float], power: float) -> float:
    """The cosine of a name's terms and the traits; with a `power` of 1, their mean weight."""
    distinct = set(terms)
    return sum(weight.get(term, 0.0) for term in distinct) / max(len(distinct), 1) ** power


def letters(text: str) -> str:
    return _NO_WORD.sub("", text).casefold()
