"""Choosing the phrases of a name, from how a group's articles open.

A phrase starts from the word that most openings share and few other articles hold, and grows by
the neighbours that it usually has there.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences
from commonality_spark.core.vocabulary import Vocabulary

OPENING = 48  # terms: about a headline and two sentences
HALF_WEIGHT_AT = 16  # terms into the opening
SALIENT = 12
PHRASES, ENOUGH_WORDS = 3, 5
LONGEST_PHRASE, LONGEST_NAME = 3, 5  # in terms; only a proper name may have the greater length
WEAKEST_SEED = 0.25  # of the strongest
LEAST_BOND = 0.5  # the share of a phrase's articles in which a neighbour must stand beside it
LEAST_LIFT = 4.0  # how much commoner in the group than outside it a word of a phrase must be


@dataclass(frozen=True)
class TermTraits:
    """Arrays over the vocabulary."""

    articles: np.ndarray
    is_word: np.ndarray  # not a number
    is_name: np.ndarray
    can_name: np.ndarray  # a word, and no Japanese verb or adjective, which would be cut short

    @staticmethod
    def of(vocabulary: Vocabulary) -> "TermTraits":
        def matching(pattern: str) -> np.ndarray:
            found = pc.match_substring_regex(vocabulary.written, pattern)
            return found.to_numpy(zero_copy_only=False)

        is_word = matching(r"^\P{N}*\pL")
        can_name = is_word & ~matching(r"[うくぐすつぬぶむるいっ]$")
        return TermTraits(vocabulary.articles, is_word, vocabulary.name_share > 0.6, can_name)


@dataclass(frozen=True)
class Groups:
    """Ranges of sampled articles: clusters, or parents."""

    starts: np.ndarray
    size: np.ndarray  # a group's articles, sampled or not
    weight: np.ndarray  # an article's say in its group
    favoured: np.ndarray  # a row a group of its profile's terms, padded with -1


@dataclass(frozen=True)
class Phrases:
    """A row a group."""

    start: np.ndarray  # where among the articles' terms a use of each phrase is, or -1
    length: np.ndarray
    seed: np.ndarray  # the offset of the word it grew from
    salient: np.ndarray  # the terms that would best name the group, padded with -1
    salience: np.ndarray


def choose_phrases(
    articles: Sentences, groups: Groups, traits: TermTraits, archive_size: int
) -> Phrases:
    starts = articles.article_term_starts
    ends = np.minimum(starts[1:], starts[:-1] + OPENING)
    opens = np.zeros(len(articles.terms) + 1, bool)
    opens[articles.sentence_starts] = opens[ends] = True
    return Phrases(
        *_choose(
            *(groups.starts, groups.size, groups.weight, groups.favoured),
            *(starts, ends, opens, articles.terms, archive_size),
            *(traits.articles, traits.is_word, traits.is_name, traits.can_name),
        )
    )


@kernel
def _choose(
    group_starts: np.ndarray,
    sizes: np.ndarray,
    weight: np.ndarray,
    favoured: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    opens: np.ndarray,
    terms: np.ndarray,
    archive_size: int,
    everywhere: np.ndarray,
    is_word: np.ndarray,
    is_name: np.ndarray,
    can_name: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Article a's opening is `terms[starts[a] : ends[a]]`; `opens` marks sentence boundaries."""
    count = len(sizes)
    start = np.full((count, PHRASES), -1, np.int64)
    length, seed = np.zeros((count, PHRASES), np.int64), np.zeros((count, PHRASES), np.int64)
    salient, salience = np.full((count, SALIENT), -1, np.int32), np.zeros((count, SALIENT))
    share, score, votes = np.zeros(len(is_word)), np.zeros(len(is_word)), np.zeros(len(is_word))
    seen_in = np.full(len(is_word), -1, np.int32)
    free = np.zeros(len(is_word), np.bool_)
    held = np.empty(len(is_word), np.int32)
    for group in range(count):
        low, high = group_starts[group], group_starts[group + 1]
        size = 0
        for article in range(low, high):
            for at in range(starts[article], ends[article]):
                term = terms[at]
                if seen_in[term] < low:
                    held[size], share[term], score[term] = term, 0, 0
                    size += 1
                if seen_in[term] != article:
                    seen_in[term] = article
                    share[term] += weight[article]
                    score[term] += weight[article] / (1 + (at - starts[article]) / HALF_WEIGHT_AT)
        for term in held[:size]:
            outside = max(everywhere[term] - share[term] * sizes[group], 0) + 1
            lift = share[term] * (max(archive_size - sizes[group], 0) + 20) / outside
            free[term] = lift >= LEAST_LIFT and (can_name[term] or not is_word[term])
            score[term] *= can_name[term] * share[term] * np.log1p(min(lift, 200.0))
            score[term] *= 1.25 if is_name[term] else 1.0
        for rank, term in enumerate(favoured[group]):
            if term >= 0:
                score[term] *= 1 + 0.5 / (1 + rank / 4)
        for rank in range(min(SALIENT, size)):
            best = held[0]
            for term in held[:size]:
                if score[term] > score[best]:
                    best = term
            if score[best] > 0:
                salient[group, rank], salience[group, rank], score[best] = best, score[best], 0

        found = words = 0
        for rank, term in enumerate(salient[group]):
            weak = salience[group, rank] < WEAKEST_SEED * salience[group, 0] and words > 1
            if term < 0 or weak or found == PHRASES or words >= ENOUGH_WORDS:
                break
            if free[term] or found == 0:
                at, span, offset = _grow(
                    term, low, high, weight, starts, ends, opens, terms, is_name, free, votes
                )
                start[group, found], length[group, found], seed[group, found] = at, span, offset
                found, words = found + 1, words + span
    return start, length, seed, salient, salience


@kernel
def _grow(
    seed: int,
    low: int,
    high: int,
    weight: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    opens: np.ndarray,
    terms: np.ndarray,
    is_name: np.ndarray,
    free: np.ndarray,
    votes: np.ndarray,
) -> tuple[int, int, int]:
    """The (start of one use, length, seed's offset) of the phrase. Its terms cease to be `free`."""
    uses = np.empty(((high - low) * OPENING, 2), np.int64)  # rows of (start, article)
    count = 0
    for article in range(low, high):
        for at in range(starts[article], ends[article]):
            if terms[at] == seed:
                uses[count, 0], uses[count, 1] = at, article
                count += 1
    free[seed] = False
    length, offset = 1, 0
    while length < LONGEST_NAME:
        support = most = 0.0
        for i in range(count):
            support += weight[uses[i, 1]] * (i == 0 or uses[i, 1] != uses[i - 1, 1])
        best, best_step = -1, 0
        for step in (length, -1):
            edge = terms[uses[0, 0] + (length - 1 if step > 0 else 0)]
            voter = -1
            for i in range(count):
                at, article = uses[i, 0] + step, uses[i, 1]
                if opens[at + (step < 0)] or not free[terms[at]]:
                    continue
                term = terms[at]
                repeated = votes[term] > 0
                if repeated and voter == article:
                    continue
                votes[term] += weight[article]
                voter = article
                one_name = is_name[term] and is_name[edge]
                bond = votes[term] / support
                fits = repeated and bond >= LEAST_BOND and (one_name or length < LONGEST_PHRASE)
                if fits and bond + one_name > most:
                    best, best_step, most = term, step, bond + one_name
            for i in range(count):
                votes[terms[min(uses[i, 0] + step, len(terms) - 1)]] = 0
        if best < 0:
            break
        kept = 0
        for i in range(count):
            at = uses[i, 0] + best_step
            if not opens[at + (best_step < 0)] and terms[at] == best:
                uses[kept, 0], uses[kept, 1] = min(at, uses[i, 0]), uses[i, 1]
                kept += 1
        free[best] = False
        count, length, offset = kept, length + 1, offset + (best_step < 0)
    # Quote the last use in the best article: past the headline, capitals and grammar are plain.
    quoted = 0
    while quoted + 1 < count and uses[quoted + 1, 1] == uses[0, 1]:
        quoted += 1
    return uses[quoted, 0], length, offset
