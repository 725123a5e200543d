"""Finding footers, menus and notices: sentences that recur in articles about unrelated things."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core import ragged, selection
from commonality_spark.core.compiled import kernel
from commonality_spark.core.preparation import among
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vectors import Vectors, inverse_frequencies
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

MIN_HOLDERS = 5  # articles, before a sentence is judged by their own text alone
KEY_TERMS = 16  # what an article is about
MIN_STRANGERS = 2.0
MIN_REPEATED_SHARE = 0.15  # of an article's terms, before its repeated text is judged by its lead
MIN_UNTITLED_TERMS = 6  # fewer terms of its own may be only an outlet's heading on a reprint
MAX_ECHO = 0.12  # the mean share of a lead's terms in text that is not its report
STRANGER_SHARES = (0.2, 0.5)  # of the holders: the least with no echo, and at MAX_ECHO
LONGEST_QUOTE = 30  # terms; more without any echo is not news, even in reports of one event
_SHUFFLED_SHARE = 0.1  # of the index's bytes, about: a sentence travels as its hash
_VOTE = 1 << 16  # votes are summed in fixed point

# One row a (sentence, key term of its holders), and two more that stand for all of its holders.
_VOTES = np.dtype([("sentence", np.int32), ("term", np.int32), ("votes", np.int64)])
_TOTAL, _ECHO = -2, -1


@dataclass(frozen=True)
class _Repeated:
    hashes: np.ndarray  # sorted, of the sentences in two articles or more
    frequent: np.ndarray  # those in MIN_HOLDERS or more


@dataclass(frozen=True)
class _Ballot:
    """How a block's articles take part in one vote."""

    held: np.ndarray  # bool by sentence: it is voted on, and the rest is the article's own
    vote: np.ndarray  # by article, from 0 to 1
    echo: np.ndarray  # likewise
    may_agree: np.ndarray  # bool by article: its key terms count


@dataclass(frozen=True)
class _Count:
    """One vote's outcome for each sentence, in articles."""

    sentence: np.ndarray  # positions in `_Repeated.hashes`
    total: np.ndarray
    strangers: np.ndarray  # to the commonest key term
    echo: np.ndarray


def find_boilerplate(engine: Engine, index: Index) -> np.ndarray:
    """The sorted hashes of the boilerplate sentences.

    Holders of a repeated sentence vote for the key terms of their own, unrepeated text. Those of a
    widely quoted news sentence agree on a term; most holders of a footer are strangers to any one.
    There are two such votes. In the first, an article counts by how much of it is its own, so a
    reprint has next to no say. The second is for articles with much repeated text, a long footer
    or a notice in place of the report. It tells them from reprints by the echo: a reprint repeats
    the words of its headline, whoever wrote that, and a notice does not.
    """
    count = index.blocks.targets_for(index.size * _SHUFFLED_SHARE)
    shards = index.blocks.exchange(_split_hashes, count).map(_repeated).collect()
    repeated = _Repeated(
        np.sort(np.concatenate([shard.hashes for shard in shards])),
        np.sort(np.concatenate([shard.frequent for shard in shards])),
    )
    if len(repeated.hashes) == 0:
        return repeated.hashes
    frequencies = index.vocabulary.articles
    weights = inverse_frequencies(frequencies, len(index)) * (frequencies > 1)
    with engine.share(repeated) as shared, engine.share(weights) as term_weights:
        votes = index.blocks.exchange(_split_votes, count, shared, term_weights)
        return repeated.hashes[np.sort(np.concatenate(votes.map(_held_by_strangers).collect()))]


def _split_hashes(block: IndexedBlock, count: int) -> list[np.ndarray]:
    hashes = block.hashes[_first_in_article(block)]
    return [part for (part,) in selection.shards((hashes,), _shard(hashes, count), count)]


def _shard(hashes: np.ndarray, count: int) -> np.ndarray:
    return ((hashes >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)).astype(np.int32)


def _first_in_article(block: IndexedBlock) -> np.ndarray:
    """The sentences with terms that do not repeat an earlier one of the same article."""
    return np.flatnonzero(_is_first(block.sentences.article_starts, block.hashes))


@kernel
def _is_first(starts: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """By open addressing. A slot that holds a sentence of an earlier article is free."""
    size = 4
    while size < 4 * (np.diff(starts).max() if len(starts) > 1 else 0):
        size *= 2
    table, is_first = np.full(size, -1, np.int64), np.zeros(len(hashes), np.bool_)
    for article in range(len(starts) - 1):
        for sentence in range(starts[article], starts[article + 1]):
            slot = np.int64(hashes[sentence]) & size - 1
            while table[slot] >= starts[article] and hashes[table[slot]] != hashes[sentence]:
                slot = slot + 1 & size - 1
            if table[slot] < starts[article]:
                table[slot], is_first[sentence] = sentence, hashes[sentence] != 0
    return is_first


def _repeated(pieces: list[np.ndarray]) -> _Repeated:
    hashes = np.sort(np.concatenate(pieces))
    earlier = ragged.ranks(hashes)
    return _Repeated(hashes[earlier == 1], hashes[earlier == MIN_HOLDERS - 1])


def _split_votes(
    block: IndexedBlock, count: int, repeated: _Repeated, term_weights: np.ndarray
) -> list[tuple[np.ndarray, ...]]:
    first = _first_in_article(block)
    both = [
        _votes(block, first, ballot, repeated.hashes, term_weights)
        for ballot in (_by_own_text(block, repeated.frequent), _by_lead(block, repeated.hashes))
    ]
    shards = (selection.shards((each,), each["sentence"] % count, count) for each in both)
    return [by_own_text + by_lead for by_own_text, by_lead in zip(*shards, strict=True)]


def _by_own_text(block: IndexedBlock, frequent: np.ndarray) -> _Ballot:
    held = among(block.hashes, frequent)
    own_share = 1 - _terms_in(block.sentences, held) / _lengths(block.sentences)
    return _Ballot(held, own_share**3, np.zeros(len(own_share)), np.ones(len(own_share), bool))


def _by_lead(block: IndexedBlock, repeated: np.ndarray) -> _Ballot:
    sentences = block.sentences
    article = ragged.owners(sentences.article_starts)
    lead = sentences.article_starts[article]
    is_repeated, is_lead = among(block.hashes, repeated), np.arange(len(lead)) == lead
    held = is_repeated & (block.hashes != block.hashes[lead])

    has_own_lead = _terms_in(sentences, is_lead & ~is_repeated) > 0
    has_lead = has_own_lead & (_terms_in(sentences, ~is_repeated) >= MIN_UNTITLED_TERMS)
    if block.titled is not None:
        has_lead |= block.titled & (_terms_in(sentences, is_lead) > 0)
    held_terms = _terms_in(sentences, held)
    votes = has_lead & (held_terms >= MIN_REPEATED_SHARE * _lengths(sentences))
    echoed = _shared_part(
        sentences.keep_sentences(is_lead & votes[article]),
        sentences.keep_sentences(held & votes[article]),
    )
    may_agree = (echoed > 0) | (held_terms <= LONGEST_QUOTE) | ~has_own_lead
    return _Ballot(held, votes.astype(float), echoed, may_agree)


def _lengths(sentences: Sentences) -> np.ndarray:
    return np.maximum(np.diff(sentences.article_term_starts), 1)


def _terms_in(sentences: Sentences, chosen: np.ndarray) -> np.ndarray:
    """By article, the length of the sentences that a mask marks."""
    return ragged.sums(sentences.article_starts, np.diff(sentences.sentence_starts) * chosen)


def _shared_part(one: Sentences, other: Sentences) -> np.ndarray:
    """By article, the share of its terms in `one` that it also has in `other`."""
    cells, other_cells = (
        ragged.owners(each.article_term_starts).astype(np.int64) << 32 | each.terms
        for each in (one, other)
    )
    return ragged.sums(one.article_term_starts, among(cells, np.sort(other_cells))) / _lengths(one)


def _votes(
    block: IndexedBlock,
    first: np.ndarray,
    ballot: _Ballot,
    repeated: np.ndarray,
    term_weights: np.ndarray,
) -> np.ndarray:
    vote, echo = ((each * _VOTE).astype(np.int64) for each in (ballot.vote, ballot.echo))
    article = ragged.owners(block.sentences.article_starts)
    held = first[ballot.held[first] & (vote[article[first]] > 0)]
    holder, sentence = article[held], repeated.searchsorted(block.hashes[held])

    voters, voter = np.unique(holder, return_inverse=True)
    _, theirs = ragged.take(block.sentences.article_starts, voters)
    own = block.sentences.take(voters).keep_sentences(~ballot.held[theirs])
    keys = Vectors.of(block.numbers[voters], own, term_weights).heaviest(KEY_TERMS)
    starts, terms = selection.gather(keys.starts, keys.terms, voter)
    row = ragged.owners(starts)
    return _summed(
        np.concatenate([sentence, sentence, sentence[row]]),
        np.concatenate([np.full(len(held), _TOTAL), np.full(len(held), _ECHO), terms]),
        np.concatenate([vote[holder], echo[holder], (vote * ballot.may_agree)[holder][row]]),
    )


def _summed(sentence: np.ndarray, term: np.ndarray, votes: np.ndarray) -> np.ndarray:
    keys = sentence.astype(np.int64) << 32 | (term - _TOTAL)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    keys = keys[order[firsts]]
    summed = np.empty(len(keys), _VOTES)
    summed["sentence"], summed["term"] = keys >> 32, (keys & 0xFFFFFFFF) + _TOTAL
    summed["votes"] = np.add.reduceat(votes[order], firsts)
    return summed


def _held_by_strangers(pieces: list[tuple[np.ndarray, ...]]) -> np.ndarray:
    by_own_text, by_lead = (_counted(np.concatenate(rows)) for rows in zip(*pieces, strict=True))
    is_outvoted = by_own_text.strangers >= np.maximum(by_own_text.total / 2, MIN_STRANGERS)
    echo = by_lead.echo / by_lead.total
    least_share = np.interp(echo, (0, MAX_ECHO), STRANGER_SHARES)
    is_unrelated = by_lead.strangers >= least_share * by_lead.total
    # Two articles prove little, so any echo keeps their text.
    is_unrelated &= (echo < MAX_ECHO) & (by_lead.total >= np.where(echo > 0, 3, 2))
    return np.union1d(by_own_text.sentence[is_outvoted], by_lead.sentence[is_unrelated])


def _counted(rows: np.ndarray) -> _Count:
    rows = _summed(rows["sentence"], rows["term"], rows["votes"])
    votes, totals = rows["votes"] / _VOTE, np.flatnonzero(rows["term"] == _TOTAL)
    agreeing = np.maximum.reduceat(votes * (rows["term"] >= 0), totals)
    total = votes[totals]
    return _Count(rows["sentence"][totals], total, total - agreeing, votes[totals + 1])
