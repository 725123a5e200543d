"""The terms that a group's articles open with, and how well each first sentence sums them up."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.traits import TermTraits

OPENING = 48  # terms: about a headline and two sentences
HALF_WEIGHT_AT = 16  # terms into the opening
CANDIDATES = 3  # an article's first sentences, any of which may name its group
SALIENT = 16
MOST_LIFT = 200.0  # past this, a rarer term is no more telling
NUMBER_WEIGHT = 0.5
TERM_POWER = 0.6  # or the names in a headline would count for all, and its verb for nothing
# Added to two shares, so that members with nothing in common still have a best headline.
LEAST_AGREEMENT, LEAST_SUBJECT = 0.05, 0.2
COVERAGE_POWER, AGREEMENT_POWER, SUBJECT_POWER, LEAD_POWER = 0.95, 0.8, 0.6, 1.25
NAMES_COST = 1.25  # a headline that is all names says who, and not what they did


@dataclass(frozen=True)
class Salience:
    terms: np.ndarray  # a row a group, best first, padded with -1
    weights: np.ndarray
    centrality: np.ndarray  # a row a member, a column a candidate; 0 where there is none


def salience_of(
    articles: Sentences,
    rows: np.ndarray,
    group_starts: np.ndarray,
    sizes: np.ndarray,
    traits: TermTraits,
    archive_size: int,
) -> Salience:
    """A group's members are a range of `rows` of `articles`; `sizes` counts the unsampled too."""
    terms, weights, centrality = _salience(
        group_starts,
        rows,
        sizes,
        articles.article_starts,
        articles.sentence_starts,
        articles.terms,
        archive_size,
        traits.articles,
        traits.can_name * np.where(traits.is_word, 1.0, NUMBER_WEIGHT),
        traits.is_name,
    )
    return Salience(terms, weights, centrality)


@kernel
def _salience(
    group_starts: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    article_starts: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    archive_size: int,
    everywhere: np.ndarray,
    prior: np.ndarray,
    is_name: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A term counts by how many openings hold it, how early, and how rare it is elsewhere."""
    salient = np.full((len(sizes), SALIENT), -1, np.int32)
    weights = np.zeros((len(sizes), SALIENT))
    centrality = np.zeros((len(rows), CANDIDATES))
    holders, score = np.zeros(len(prior), np.int32), np.zeros(len(prior))
    agreement = np.zeros(len(prior))  # the log of the share of the other openings that hold a term
    seen_in = np.full(len(prior), -1, np.int32)
    held = np.empty(len(prior), np.int32)
    for group in range(len(sizes)):
        low, high = group_starts[group], group_starts[group + 1]
        count = 0
        for member in range(low, high):
            first, last = article_starts[rows[member]], article_starts[rows[member] + 1]
            for at in range(starts[first], min(starts[first] + OPENING, starts[last])):
                term = terms[at]
                if seen_in[term] < low:
                    held[count], holders[term], score[term] = term, 0, 0
                    count += 1
                if seen_in[term] != member:
                    seen_in[term] = member
                    holders[term] += 1
                    in_headline = at < starts[first + 1]
                    score[term] += in_headline + 1 / (1 + (at - starts[first]) / HALF_WEIGHT_AT)
        log_shares = np.log(LEAST_AGREEMENT + np.arange(high - low) / max(high - low - 1, 1))
        for term in held[:count]:
            share = holders[term] / (high - low)
            # Padded, so that an archive of one event still has terms specific to it.
            outside = max(everywhere[term] - share * sizes[group], 0) + 1
            lift = min(share * (archive_size - sizes[group] + 20) / outside, MOST_LIFT)
            score[term] *= prior[term] * np.sqrt(share) * np.log1p(lift) / (high - low)
            _insert(salient[group], weights[group], term, score[term])
            agreement[term] = log_shares[holders[term] - 1]
        for member in range(low, high):
            first, last = article_starts[rows[member]], article_starts[rows[member] + 1]
            end = min(starts[first] + OPENING, starts[last])
            lead = terms[starts[min(first + 1, last)] : end]
            lead_agreement = _mean(agreement, lead) if len(lead) else log_shares[0]
            for at in range(first, min(first + CANDIDATES, last)):
                if starts[at] < starts[at + 1] <= end:
                    sentence = terms[starts[at] : starts[at + 1]]
                    # A reaction opens with someone whom few mention.
                    subject = LEAST_SUBJECT + holders[sentence[0]] / (high - low)
                    centrality[member, at - first] = np.exp(
                        COVERAGE_POWER * np.log(_coverage(sentence, score))
                        + AGREEMENT_POWER * _mean(agreement, sentence)
                        + LEAD_POWER * lead_agreement
                        + SUBJECT_POWER * np.log(subject)
                        - NAMES_COST * _mean(is_name, sentence)
                    )
    return salient, weights, centrality


@kernel
def _insert(terms: np.ndarray, weights: np.ndarray, term: int, weight: float) -> None:
    """Into a list of fixed length, heaviest first."""
    slot = len(terms) - 1
    if weight > weights[slot]:
        while slot > 0 and weight > weights[slot - 1]:
            terms[slot], weights[slot] = terms[slot - 1], weights[slot - 1]
            slot -= 1
        terms[slot], weights[slot] = term, weight


@kernel
def _coverage(sentence: np.ndarray, score: np.ndarray) -> float:
    covered = 0.0
    for at, term in enumerate(sentence):
        if not _holds(sentence[:at], term):
            covered += score[term] ** TERM_POWER
    return covered


@kernel
def _mean(by_term: np.ndarray, terms: np.ndarray) -> float:
    total = 0.0
    for term in terms:
        total += by_term[term]
    return total / len(terms)


@kernel
def _holds(terms: np.ndarray, term: int) -> bool:
    found = False
    for each in terms:
        found |= each == term
    return found
