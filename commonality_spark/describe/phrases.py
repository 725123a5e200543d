"""The phrases of a name. Each grows from a salient word, by the neighbours it usually has."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.salience import OPENING, Groups, Salience
from commonality_spark.describe.traits import TermTraits

PHRASES, ENOUGH_WORDS = 3, 5
LONGEST_PHRASE, LONGEST_NAME = 3, 6  # in terms; only a proper name may have the greater length
WEAKEST_SEED = 0.25  # of the strongest; less while the name has under three words
LEAST_BOND = 0.4  # the share of a phrase's articles in which a neighbour must stand beside it
FIRM_BOND, FIRM_USES = 0.7, 5  # enough to make a common word part of a name
HEADLINE_VOTE = 0.7  # headlines drop words, so sentences decide what a name's parts are


@dataclass(frozen=True)
class Phrases:
    """A row a group."""

    start: np.ndarray  # where among the articles' terms a use of each phrase is, or -1
    length: np.ndarray
    seed: np.ndarray  # the offset of the word it grew from


class _Text(NamedTuple):
    """The sample as the kernels see it; they can take a tuple, but no dataclass."""

    starts: np.ndarray  # an article: where its terms start
    headline_ends: np.ndarray  # an article
    weight: np.ndarray  # an article
    terms: np.ndarray
    opens: np.ndarray  # a position: a sentence starts here
    specific: np.ndarray  # a position
    is_name: np.ndarray  # a term
    can_join: np.ndarray  # a term
    family: np.ndarray  # a term


def choose_phrases(
    articles: Sentences, groups: Groups, salience: Salience, traits: TermTraits
) -> Phrases:
    opens = np.zeros(len(articles.terms) + 1, bool)
    opens[articles.sentence_starts] = True
    second = np.minimum(articles.article_starts[:-1] + 1, articles.article_starts[1:])
    text = _Text(
        *(articles.article_term_starts, articles.sentence_starts[second], groups.weight),
        *(articles.terms, opens, salience.specific),
        *(traits.is_name, traits.can_join, traits.family),
    )
    return Phrases(*_choose(groups.starts, salience.terms.astype(np.int64), salience.weights, text))


@kernel
def _choose(
    group_starts: np.ndarray, salient: np.ndarray, salience: np.ndarray, text: _Text
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    start = np.full((len(salient), PHRASES), -1, np.int64)
    length, seed = np.zeros_like(start), np.zeros_like(start)
    used_by = np.full(len(text.family), -1, np.int64)  # a family: the last group to use it
    votes = np.zeros(len(text.family))
    for group in range(len(salient)):
        found = words = 0
        for rank in range(salient.shape[1]):
            term = salient[group, rank]
            weakest = salience[group, 0] * WEAKEST_SEED * min(words / 3, 1.0) ** 2
            weak = salience[group, rank] < weakest
            if term < 0 or weak or found == PHRASES or words >= ENOUGH_WORDS:
                break
            if used_by[text.family[term]] == group:
                continue
            uses = _uses(term, group_starts[group], group_starts[group + 1], text)
            if found and not text.specific[uses[0, 0]]:
                continue
            size = 0
            while term >= 0:
                used_by[text.family[term]] = group
                size += 1
                term, step = _neighbour(uses, size, text, used_by, group, votes)
                if term >= 0:
                    uses = _extended(uses, step, term, text)
                    seed[group, found] += step < 0
            start[group, found], length[group, found] = uses[0, 0], size
            found, words = found + 1, words + size
    return start, length, seed


@kernel
def _uses(term: int, low: int, high: int, text: _Text) -> np.ndarray:
    """Rows of (position, article). An article's last use is first: it is in plain prose."""
    uses = np.empty(((high - low) * OPENING, 2), np.int64)
    count = 0
    for article in range(low, high):
        start = text.starts[article]
        for at in range(min(start + OPENING, text.starts[article + 1]) - 1, start - 1, -1):
            if text.terms[at] == term:
                uses[count, 0], uses[count, 1] = at, article
                count += 1
    return uses[:count]


@kernel
def _neighbour(
    uses: np.ndarray, size: int, text: _Text, used_by: np.ndarray, group: int, votes: np.ndarray
) -> tuple[int, int]:
    """The term to add to a phrase, or -1, and its step from the start. `votes` is left zero."""
    support = 0.0
    for i in range(len(uses)):
        support += text.weight[uses[i, 1]] * (i == 0 or uses[i, 1] != uses[i - 1, 1])
    best, best_step, most = -1, 0, 0.0
    for step in (size, -1):
        edge, voter, voted = text.terms[uses[0, 0] + max(step - 1, 0)], -1, -1
        for i in range(len(uses)):
            at, article = uses[i, 0] + step, uses[i, 1]
            if text.opens[at + (step < 0)] or not text.specific[at]:
                continue
            term = text.terms[at]
            free = text.can_join[term] and used_by[text.family[term]] != group
            if not free or (article == voter and term == voted):
                continue
            voter, voted, repeated = article, term, votes[term] > 0
            say = HEADLINE_VOTE if at < text.headline_ends[article] else 1.0
            votes[term] += say * text.weight[article]
            bond, one_name = votes[term] / support, text.is_name[term] and text.is_name[edge]
            if text.is_name[term] or text.is_name[edge]:  # as in "Finance Minister"
                one_name = one_name or (bond >= FIRM_BOND and len(uses) >= FIRM_USES and step < 0)
            fits = size < LONGEST_NAME if one_name else repeated and size < LONGEST_PHRASE
            if fits and bond >= LEAST_BOND and bond + one_name > most:
                best, best_step, most = term, step, bond + one_name
        for i in range(len(uses)):
            votes[text.terms[min(uses[i, 0] + step, len(text.terms) - 1)]] = 0
    return best, best_step


@kernel
def _extended(uses: np.ndarray, step: int, term: int, text: _Text) -> np.ndarray:
    """The uses that have `term` at `step` from their start."""
    kept = 0
    for i in range(len(uses)):
        at = uses[i, 0] + step
        if not text.opens[at + (step < 0)] and text.terms[at] == term:
            uses[kept, 0], uses[kept, 1] = min(at, uses[i, 0]), uses[i, 1]
            kept += 1
    return uses[:kept]
