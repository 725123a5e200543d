"""The second job: the chosen headlines, sentences and phrases, as the articles wrote them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from commonality_spark.core.hashing import term_hashes
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.describe.wording import phrases_as_written, tidy
from commonality_spark.text.analyser import Analyser

LONGEST_QUOTE = 400  # characters
LONGEST_HEADLINE = 200
SHORTEST_LEAD = 45  # bytes, which say about as much in any script


@dataclass(frozen=True)
class Requests:
    """Tables of rows with an article's `number` and their own `place` in the answer."""

    representatives: pa.Table
    sentences: pa.Table  # and `sentence`
    phrases: pa.Table  # and `sentence`, `offset`, `seed`, `terms`, `written`
    cluster: np.ndarray  # by article number


@dataclass(frozen=True)
class Quotes:
    representatives: pa.Table
    sentences: pa.Table  # `place`, `text`
    phrases: pa.Table  # `place`, `text`
    sources: pa.Table  # the distinct (`cluster`, hash of a `source`)


def quote(articles: pa.Table, requests: Requests, analyser: Analyser) -> Quotes:
    numbers = articles["number"].to_numpy()
    row_of = np.full(len(requests.cluster), -1, np.int32)
    row_of[numbers] = np.arange(len(numbers))
    title, text, given = articles["title"], articles["text"], articles["sentences"]

    def here(table: pa.Table) -> tuple[pa.Table, list[int]]:
        """The requests for this block's articles, and those articles' rows."""
        rows = row_of[table["number"].to_numpy()]
        return table.filter(rows >= 0), rows[rows >= 0].tolist()

    @cache
    def sentences_of(row: int) -> list[str]:
        if given[row].is_valid:
            return [" ".join(filter(None, terms or ())) for terms in given[row].as_py()]
        return analyser.sentences(title[row].as_py(), text[row].as_py())

    wanted, rows = here(requests.representatives)
    chosen = articles.select(["id", "title", "url", "source", "date"]).take(
        pa.array(rows, pa.int32())
    )
    headlines = [
        tidy(analyser.cleaned(own, None)[0] or _lead(sentences_of(row)), LONGEST_HEADLINE)
        for own, row in zip(chosen["title"].to_pylist(), rows, strict=True)
    ]
    chosen = chosen.set_column(1, "headline", pa.array(headlines, pa.string()))
    representatives = chosen.append_column("place", wanted["place"])

    wanted, rows = here(requests.sentences)
    places = zip(rows, wanted["sentence"].to_pylist(), strict=True)
    sentences = _answer(wanted, [tidy(sentences_of(row)[at], LONGEST_QUOTE) for row, at in places])

    wanted, rows = here(requests.phrases)
    phrases = _answer(wanted, phrases_as_written(wanted, list(map(sentences_of, rows)), analyser))
    sources = _sources(articles, requests.cluster[numbers])
    return Quotes(representatives, sentences, phrases, sources)


def _lead(sentences: list[str]) -> str:
    """What stands in for a missing title. A short first line is more often a date or a caption."""
    leads = [sentence for sentence in sentences[:3] if len(sentence.encode()) >= SHORTEST_LEAD]
    return "".join((leads or sentences)[:1])


def _answer(requests: pa.Table, texts: list[str]) -> pa.Table:
    return pa.table({"place": requests["place"], "text": pa.array(texts, pa.string())})


def _sources(articles: pa.Table, cluster: np.ndarray) -> pa.Table:
    source = articles["source"].combine_chunks().dictionary_encode()
    known = source.is_valid().to_numpy(zero_copy_only=False) & (cluster != NO_CLUSTER)
    hashes = term_hashes(source.dictionary)[source.indices.filter(known).to_numpy()]
    return pa.table({"cluster": cluster[known], "source": hashes})
