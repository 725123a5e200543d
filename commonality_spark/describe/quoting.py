"""The last job: the chosen headlines and sentences, as the articles wrote them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.describe.alignment import align
from commonality_spark.describe.members import rows_of
from commonality_spark.describe.wording import as_name, is_in_capitals, recased, tidy
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.text.analyser import Analyser

LONGEST_QUOTE = 400  # characters
LONGEST_HEADLINE = 200
SHORTEST_LEAD = 45  # bytes, which say about as much in any script


@dataclass(frozen=True)
class Quotes:
    """Requests, which have an article's `number`, or row for row the answers to them."""

    representatives: pa.Table  # answered with the fields of REPRESENTATIVE
    key_sentences: pa.Table  # also has `sentence`; answered with `text`
    headlines: pa.Table  # likewise


def quote_articles(
    engine: Engine,
    articles: Blocks[pa.Table],
    requests: Quotes,
    analyser: Analyser,
    vocabulary: Vocabulary,
) -> Quotes:
    with engine.share(requests) as shared, engine.share(vocabulary) as shared_vocabulary:
        parts = articles.map(_quote, shared, analyser, shared_vocabulary).collect()
    return Quotes(
        pa.concat_tables([part.representatives for part in parts]).sort_by("request"),
        pa.concat_tables([part.key_sentences for part in parts]).sort_by("request"),
        pa.concat_tables([part.headlines for part in parts]).sort_by("request"),
    )


def _quote(
    articles: pa.Table, requests: Quotes, analyser: Analyser, vocabulary: Vocabulary
) -> Quotes:
    titles, texts = articles["title"].to_pylist(), articles["text"]
    has_terms = articles["sentences"].is_valid().to_pylist()

    @cache
    def sentences_of(row: int) -> list[str]:
        if has_terms[row]:
            given = articles["sentences"][row].as_py()
            return [" ".join(filter(None, terms or ())) for terms in given]
        return analyser.sentences(titles[row], texts[row].as_py())

    @cache
    def title_of(row: int) -> str:
        # A tag such as "report" leaves its colon behind.
        return analyser.cleaned(titles[row], None)[0].rstrip(":：")

    @cache
    def headline_of(row: int) -> str:
        return tidy(title_of(row) or _lead(sentences_of(row)), LONGEST_HEADLINE)

    def sentence_of(row: int, position: int) -> str:
        is_title = position == 0 and not has_terms[row] and title_of(row)
        return title_of(row) if is_title else sentences_of(row)[position]

    def quoted(requests: pa.Table) -> tuple[np.ndarray, list[int], list[str]]:
        """The requests for this block, their articles' rows, and their sentences."""
        asked, rows = rows_of(articles, requests["number"].to_numpy())
        positions = requests["sentence"].take(asked).to_pylist()
        return asked, rows.tolist(), list(map(sentence_of, rows.tolist(), positions))

    asked, rows = rows_of(articles, requests.representatives["number"].to_numpy())
    representatives = (
        articles.select(["id", "url", "source", "date"])
        .take(rows)
        .append_column("headline", pa.array(map(headline_of, rows.tolist()), pa.string()))
        .append_column("request", pa.array(asked))
    )

    asked, _, sentences = quoted(requests.key_sentences)
    key_sentences = _answers(asked, [tidy(sentence, LONGEST_QUOTE) for sentence in sentences])

    asked, named, names = quoted(requests.headlines)
    capitals = [at for at, name in enumerate(names) if is_in_capitals(name)]
    aligned = align([names[at] for at in capitals], analyser, vocabulary)
    for at, headline in zip(capitals, aligned, strict=True):
        names[at] = recased(headline, sentences_of(named[at]), vocabulary)
    return Quotes(representatives, key_sentences, _answers(asked, list(map(as_name, names))))


def _answers(requests: np.ndarray, texts: list[str]) -> pa.Table:
    return pa.table({"request": requests, "text": pa.array(texts, pa.string())})


def _lead(sentences: list[str]) -> str:
    """What stands in for a missing title. A short first line is more often a date or a caption."""
    leads = [sentence for sentence in sentences[:3] if len(sentence.encode()) >= SHORTEST_LEAD]
    return "".join((leads or sentences)[:1])
