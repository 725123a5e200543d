"""Finding footers, menus and bylines: sentences that recur in articles about unrelated things."""

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.preparation import among
from commonality_spark.core.vectors import Vectors, inverse_frequencies
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

MIN_HOLDERS = 5  # articles, before a sentence is examined
KEY_TERMS = 16  # what an article is about
MIN_STRANGERS = 2.0
_VOTE = 1 << 16  # votes are summed in fixed point

# One row a (sentence, key term of its holders); term -1 stands for all of its holders.
_VOTES = np.dtype([("sentence", np.int32), ("term", np.int32), ("votes", np.int64)])


def find_boilerplate(engine: Engine, index: Index) -> np.ndarray:
    """The sorted hashes of the boilerplate sentences.

    Each holder of a repeated sentence votes for the key terms of its own, unrepeated text. The
    holders of a widely quoted news sentence agree on a term; most holders of a footer are strangers
    to any one. A reprint has next to no text of its own, and so next to no vote.
    """
    shards = index.blocks.exchange(_split_hashes, engine.cores).map(_repeated)
    repeated = np.sort(np.concatenate(shards.collect()))
    if len(repeated) == 0:
        return repeated
    frequencies = index.vocabulary.articles
    weights = inverse_frequencies(frequencies, len(index)) * (frequencies > 1)
    with engine.share(repeated) as hashes, engine.share(weights) as term_weights:
        votes = index.blocks.exchange(_split_votes, engine.cores, hashes, term_weights)
        return repeated[np.sort(np.concatenate(votes.map(_held_by_strangers).collect()))]


def _split_hashes(block: IndexedBlock, count: int) -> list[np.ndarray]:
    hashes = block.hashes[_first_in_article(block)]
    return [hashes[hashes % np.uint64(count) == shard] for shard in range(count)]


def _first_in_article(block: IndexedBlock) -> np.ndarray:
    """The sentences with terms that do not repeat an earlier one of the same article."""
    holder = ragged.owners(block.sentences.article_starts).astype(np.uint64)
    _, first = np.unique(block.hashes + holder, return_index=True)
    return np.sort(first[block.hashes[first] != 0])


def _repeated(pieces: list[np.ndarray]) -> np.ndarray:
    hashes, holders = np.unique(np.concatenate(pieces), return_counts=True)
    return hashes[holders >= MIN_HOLDERS]


def _split_votes(
    block: IndexedBlock, count: int, repeated: np.ndarray, term_weights: np.ndarray
) -> list[np.ndarray]:
    is_repeated = among(block.hashes, repeated)
    own = block.sentences.keep_sentences(~is_repeated)
    own_share = np.diff(own.article_term_starts) / np.maximum(
        np.diff(block.sentences.article_term_starts), 1
    )
    vote = (own_share**3 * _VOTE).astype(np.int64)

    held = _first_in_article(block)
    held = held[is_repeated[held]]
    holder = ragged.owners(block.sentences.article_starts)[held]
    held, holder = held[vote[holder] > 0], holder[vote[holder] > 0]
    voters, voter = np.unique(holder, return_inverse=True)
    keys = Vectors.of(block.numbers[voters], own.take(voters), term_weights).heaviest(KEY_TERMS)
    starts, terms = selection.gather(keys.starts, keys.terms, voter)
    ballot = np.concatenate([np.arange(len(held)), ragged.owners(starts)])
    votes = _summed(
        repeated.searchsorted(block.hashes[held])[ballot],
        np.concatenate([np.full(len(held), -1), terms]),
        vote[holder][ballot],
    )
    return [votes[votes["sentence"] % count == shard] for shard in range(count)]


def _summed(sentence: np.ndarray, term: np.ndarray, votes: np.ndarray) -> np.ndarray:
    keys, row = np.unique(sentence.astype(np.int64) << 32 | (term + 1), return_inverse=True)
    summed = np.empty(len(keys), _VOTES)
    summed["sentence"], summed["term"] = keys >> 32, (keys & 0xFFFFFFFF) - 1
    summed["votes"] = np.bincount(row, votes, len(keys))
    return summed


def _held_by_strangers(pieces: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate(pieces)
    rows = _summed(rows["sentence"], rows["term"], rows["votes"])
    totals = np.flatnonzero(rows["term"] < 0)
    if len(totals) == 0:
        return rows["sentence"]
    agreeing = np.maximum.reduceat(rows["votes"] * (rows["term"] >= 0), totals)
    strangers = rows["votes"][totals] - agreeing
    return rows["sentence"][totals][strangers >= np.maximum(agreeing, MIN_STRANGERS * _VOTE)]
