"""What some articles have left in the kept runs besides their rows: words, names and sentences."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.spans import days_of
from commonality_spark.corrections.log import Log
from commonality_spark.corrections.lookup import among
from commonality_spark.corrections.recognition import Forgotten, hashes_of, keys_of_ids
from commonality_spark.corrections.requests import Request
from commonality_spark.corrections.stored_text import StoredText, stored_texts, terms_of
from commonality_spark.corrections.versions import Versions, find_versions
from commonality_spark.lineage.names import letters
from commonality_spark.store.levels import LEVELS
from commonality_spark.store.reading import Run

NAME_COLUMNS = ("name", "parent_name", "previous_name")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Wording:
    """One article, as one run analysed it."""

    day: int
    terms: set[str]


@dataclass(frozen=True)
class Traces:
    request: Request
    versions: Versions
    groups: set[int]  # the events and stories that they were in, in any run
    wordings: list[list[Wording]]  # by run
    fingerprints: set[int]
    own_words: set[str]  # that no other article has, both as terms and as they are written
    names: set[str]
    sentences: set[str]
    forgotten: Forgotten  # by which to know them again

    @property
    def ids(self) -> list[str]:
        return _values(self.versions, "id")

    @property
    def titles(self) -> list[str]:
        return _values(self.versions, "title")

    @property
    def days(self) -> np.ndarray:
        return np.unique(np.concatenate([days_of(rows["date"]) for rows in self.versions.rows]))

    def has_own_word(self, text: str) -> bool:
        return _has_any(text, self.own_words)


def find_traces(runs: list[Run], request: Request, before: Forgotten) -> Traces:
    """`runs` are newest first."""
    ids = np.array(list(request.ids), np.uint64)
    versions = find_versions(runs, ids, before.ids)
    groups = {*_values(versions, "cluster"), *_values(versions, "story")}
    names, theirs, sentences = _quotations(runs, groups)
    quotable, quoted = sorted(theirs | sentences), set[str]()
    wordings: list[list[Wording]] = []
    fingerprints, own_words = set[int](), set[str]()
    for run, rows in zip(runs, versions.rows, strict=True):
        wordings.append([])
        day_of = dict(zip(rows["id"].to_pylist(), days_of(rows["date"]).tolist(), strict=True))
        for text in stored_texts(run, rows):
            vocabulary, held = text.part.vocabulary, _terms(text, rows)
            holders = Counter(term for terms in held.values() for term in terms)
            own = [term for term, count in holders.items() if vocabulary.articles[term] <= count]
            for words in (vocabulary.terms, vocabulary.written):
                own_words.update(word.casefold() for word in _take(words, own))
            for id, terms in held.items():
                wordings[-1].append(Wording(day_of[id], set(_take(vocabulary.terms, [*terms]))))
            fingerprints.update(filter(None, text.fingerprints))
            for quote, terms in zip(quotable, terms_of(quotable, text.part), strict=True):
                if any(map(terms.issubset, held.values())):
                    quoted.add(quote)
    given = {each.name for run in runs for each in Log.of(run).corrections if each.name}
    withdrawn = _withdrawn(names, given, quoted & theirs, own_words - {""}, versions)
    listed = sorted(names)
    asked = np.isin(hashes_of(listed), np.array(list(request.names), np.uint64))
    withdrawn.update(listed[row] for row in np.flatnonzero(asked))
    return Traces(
        request=request,
        versions=versions,
        groups=groups,
        wordings=wordings,
        fingerprints=fingerprints,
        own_words=own_words - {""},
        names=withdrawn,
        sentences=quoted & sentences,
        forgotten=_forgotten(ids, versions, before),
    )


def _forgotten(ids: np.ndarray, versions: Versions, before: Forgotten) -> Forgotten:
    """An article that only a reject or a correction names is known by its id alone."""
    found, titles = (hashes_of(_values(versions, name)) for name in ("id", "title"))
    bare = keys_of_ids(np.setdiff1d(ids, np.append(found, before.ids)))
    return Forgotten(np.append(versions.keys, bare), np.union1d(found, ids), titles)


def _quotations(runs: list[Run], groups: set[int]) -> tuple[set[str], set[str], set[str]]:
    """Every name; and the names and the key sentences of the `groups`."""
    names, theirs, sentences = set[str](), set[str](), set[str]()
    for run in runs:
        for each in Log.of(run).corrections:
            names.update(filter(None, (each.name, each.previous_name)))
            if each.target in groups and each.previous_name:
                theirs.add(each.previous_name)
        for level in LEVELS:
            for name in filter(run.has, (level.table, level.lineage, level.history)):
                present = run.columns(name)
                keys = [key for key in (level.key, "previous") if key in present]
                columns = [column for column in NAME_COLUMNS if column in present]
                table = run.table(name, [*keys, *columns])
                own = table.filter(among(**dict.fromkeys(keys, groups)).test(table))
                for column in columns:
                    names.update(table[column].drop_null().unique().to_pylist())
                    theirs.update(own[column].drop_null().to_pylist())
            if run.has(level.table):
                own = run.rows(level.table, ["key_sentences"], among(**{level.key: groups}))
                sentences.update(pc.list_flatten(own["key_sentences"]).to_pylist())
    if runs[0].manifest.get("method") == "train":  # the names are labels
        return set(), set(), sentences
    return names, theirs, sentences


def _withdrawn(
    names: set[str], given: set[str], quoted: set[str], own_words: set[str], versions: Versions
) -> set[str]:
    """A name that another article's headline has too may stay, and so may an editor's own words."""
    titles = list(filter(None, map(letters, _values(versions, "title"))))
    joined = "\n".join(titles)
    suspects = {name for name in names if letters(name) and letters(name) in joined} | quoted
    suspects -= given
    for name in given:
        short = letters(name)
        mostly = any(short in title and 2 * len(short) >= len(title) for title in titles)
        if mostly or any(title in short for title in titles) or _has_any(name, own_words):
            suspects.add(name)
    others = _letters_of_all(versions.other_titles) if suspects else ""
    return {name for name in suspects if letters(name) not in others}


def _letters_of_all(titles: pa.ChunkedArray) -> str:
    return "\n".join(map(letters, titles.drop_null().to_pylist()))


def _terms(text: StoredText, rows: pa.Table) -> dict[str, set[int]]:
    """With those of the title, which the run may have set aside as boilerplate."""
    title_of = dict(zip(rows["id"].to_pylist(), rows["title"].to_pylist(), strict=True))
    titles = [text.part.analyser.cleaned(title_of[id], None)[0] for id in text.ids]
    in_titles = terms_of(titles, text.part)
    return {id: text.terms(id) | terms for id, terms in zip(text.ids, in_titles, strict=True)}


def _take(words: pa.Array, rows: list[int]) -> list[str]:
    return words.take(pa.array(rows, pa.int64())).to_pylist()


def _values(versions: Versions, column: str) -> list:
    return sorted(
        {value for rows in versions.rows for value in rows[column].drop_null().to_pylist()}
    )


def _has_any(text: str, words: set[str]) -> bool:
    return not words.isdisjoint(_WORD.findall(text.casefold()))
