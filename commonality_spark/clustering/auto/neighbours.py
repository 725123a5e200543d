"""Each article's nearest neighbours, at a bounded cost an article."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.auto.originals import Originals
from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.vectors import Vectors
from commonality_spark.engine.engine import Engine

KEY_TERMS = 28  # an article is looked for by these
POSTINGS = 400  # a term remembers only the articles that weigh it most
CANDIDATES = 20
MATCH_BONUS = 0.06  # for each shared key term: in a large archive, one alone is often chance
NEIGHBOURS = 6  # more only adds stray links between events
TIMELESS = 0.5  # the share of a link that no time apart takes away
FADING_DAYS = 30.0
_QUERY_UNIT, _POSTING_UNIT = 1024, 254  # weights are multiplied and summed as integers


@dataclass(frozen=True)
class Edges:
    source: np.ndarray  # int32 article numbers
    target: np.ndarray  # int32
    cosine: np.ndarray  # float32
    days_apart: np.ndarray  # float32
    strength: np.ndarray  # float32: the cosine, faded by time

    def columns(self) -> tuple[np.ndarray, ...]:
        return self.source, self.target, self.cosine, self.days_apart, self.strength

    def take(self, edges: np.ndarray) -> "Edges":
        return Edges(*(column[edges] for column in self.columns()))


@dataclass(frozen=True)
class _KeyIndex:
    starts: np.ndarray  # by term
    articles: np.ndarray  # int32
    weights: np.ndarray  # uint8
    home: np.ndarray  # by article: the partition that compares it in full with others


@dataclass(frozen=True)
class _Request:
    """Vectors on their way to a partition: its own, and those to compare with its own."""

    vectors: Vectors
    source: np.ndarray
    target: np.ndarray


def find_neighbours(engine: Engine, originals: Originals, days: np.ndarray) -> Edges:
    """Candidates come from a broadcast index of key terms, and are rescored with whole vectors."""
    vectors, term_count, article_count = originals.vectors, originals.term_count, len(days)
    keys = vectors.exchange(_split_keys, engine.cores).map(_heaviest_postings, term_count).collect()
    terms, articles, weights = selection.joined(keys)
    starts, order = selection.group(terms, term_count)
    with engine.share(_KeyIndex(starts, articles[order], weights[order], originals.home)) as index:
        requests = vectors.exchange(_split_requests, len(vectors), index)
        with engine.share(days) as shared_days:
            scored = requests.map(_rescore, article_count, term_count)
            shards = scored.exchange(_split_edges, len(vectors)).map(_strongest, shared_days)
            edges = Edges(*selection.joined([shard.columns() for shard in shards.collect()]))
        requests.release()
    # In an order of their own, so that sums over them do not depend on the partitions.
    return edges.take(np.argsort(edges.source.astype(np.int64) << 32 | edges.target))


def days_apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """0 unless both are dated."""
    return np.abs((one - other) * ((one != NO_DAY) & (other != NO_DAY))).astype(np.float32)


def _split_keys(vectors: Vectors, count: int) -> list[tuple[np.ndarray, ...]]:
    keys = vectors.heaviest(KEY_TERMS)
    articles = keys.numbers[ragged.owners(keys.starts)]
    return selection.shards((keys.terms, articles, keys.weights), keys.terms % count, count)


def _heaviest_postings(
    pieces: list[tuple[np.ndarray, ...]], term_count: int
) -> tuple[np.ndarray, ...]:
    terms, articles, weights = selection.joined(pieces)
    starts, order = selection.group(terms, term_count)
    order = order[selection.largest(starts, weights[order], articles[order], POSTINGS)]
    return terms[order], articles[order], np.ceil(weights[order] * _POSTING_UNIT).astype(np.uint8)


def _split_requests(vectors: Vectors, count: int, index: _KeyIndex) -> list[_Request]:
    keys = vectors.heaviest(KEY_TERMS)
    bonus = int(MATCH_BONUS * _QUERY_UNIT * _POSTING_UNIT)
    rows, targets = _candidates(
        *(keys.numbers, keys.starts, keys.terms, keys.weights),
        *(index.starts, index.articles, index.weights),
        *(len(index.home), CANDIDATES, bonus),
    )
    starts, order = selection.group(index.home[targets], count)
    requests = []
    for partition, asked in enumerate(np.split(order, starts[1:-1])):
        needed = index.home[vectors.numbers] == partition
        needed[rows[asked]] = True
        sent = vectors.take(np.flatnonzero(needed))
        requests.append(_Request(sent, vectors.numbers[rows[asked]], targets[asked]))
    return requests


def _rescore(
    requests: list[_Request], article_count: int, term_count: int
) -> tuple[np.ndarray, ...]:
    vectors = Vectors.concatenate([request.vectors for request in requests])
    source = np.concatenate([request.source for request in requests])
    target = np.concatenate([request.target for request in requests])
    row = np.zeros(article_count, np.int32)
    row[vectors.numbers] = np.arange(len(vectors.numbers))
    cosine = _cosines(
        vectors.starts, vectors.terms, vectors.weights, row[source], row[target], term_count
    )
    return source, target, cosine


def _split_edges(edges: tuple[np.ndarray, ...], count: int) -> list[tuple[np.ndarray, ...]]:
    return selection.shards(edges, edges[0] % count, count)


def _strongest(pieces: list[tuple[np.ndarray, ...]], days: np.ndarray) -> Edges:
    source, target, cosine = selection.joined(pieces)
    apart = days_apart(days[source], days[target])
    timely = np.exp(-apart / FADING_DAYS)
    edges = Edges(source, target, cosine, apart, cosine * (TIMELESS + (1 - TIMELESS) * timely))
    starts, order = selection.group(source, len(days))
    return edges.take(
        order[selection.largest(starts, edges.strength[order], target[order], NEIGHBOURS)]
    )


@kernel
def _candidates(
    numbers: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    posting_starts: np.ndarray,
    posting_articles: np.ndarray,
    posting_weights: np.ndarray,
    article_count: int,
    count: int,
    bonus: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The (row, article) of each row's best matches by key terms."""
    rows = np.empty(len(numbers) * count, np.int32)
    targets = np.empty(len(rows), np.int32)
    totals = np.zeros(article_count, np.int32)
    touched = np.empty(article_count + 1, np.uint32)
    best = np.empty(count, np.int64)
    size = 0
    for row in range(len(numbers)):
        found = np.uint64(0)
        for i in range(starts[row], starts[row + 1]):
            weight = np.int32(weights[i] * _QUERY_UNIT) + 1
            for posting in range(
                np.uint64(posting_starts[terms[i]]), np.uint64(posting_starts[terms[i] + 1])
            ):
                article = np.uint32(posting_articles[posting])
                touched[found] = article
                found += np.uint64(totals[article] == 0)
                totals[article] += weight * posting_weights[posting] + bonus
        totals[numbers[row]] = 0
        best[:] = 1 << 32
        for article in touched[:found]:
            key = np.int64(totals[article]) << 32 | np.int64(article)
            totals[article] = 0
            if key > best[-1]:
                slot = count - 1
                while slot > 0 and best[slot - 1] < key:
                    best[slot] = best[slot - 1]
                    slot -= 1
                best[slot] = key
        for key in best:
            if key > 1 << 32:
                rows[size], targets[size] = row, key & 0xFFFFFFFF
                size += 1
    return rows[:size], targets[:size]


@kernel
def _cosines(
    starts: np.ndarray,
    terms: np.ndarray,
    weights: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    term_count: int,
) -> np.ndarray:
    """Of pairs of rows; equal sources stand together, so each is spread out once."""
    cosines = np.empty(len(source), np.float32)
    dense = np.zeros(term_count, np.float32)
    for edge, row in enumerate(source):
        if edge == 0 or row != source[edge - 1]:
            for i in range(starts[row], starts[row + 1]):
                dense[terms[i]] = weights[i]
        total = np.float32(0)
        for i in range(starts[target[edge]], starts[target[edge] + 1]):
            total += dense[terms[i]] * weights[i]
        cosines[edge] = total
        if edge + 1 == len(source) or row != source[edge + 1]:
            for i in range(starts[row], starts[row + 1]):
                dense[terms[i]] = 0
    return cosines
