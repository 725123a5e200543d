"""The words that a group's articles open with, and the headline that speaks for them all."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core.compiled import kernel
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.traits import TermTraits

OPENING = 48  # terms: about a headline and two sentences
HALF_WEIGHT_AT = 16  # terms into the opening
SALIENT = 12
LEAST_LIFT = 4.0  # how much commoner in the group than outside it a specific word is
SHORTEST_HEADLINE, LONGEST_HEADLINE = 3, 11  # terms
# The mean share of the other openings that must hold a headline's words. It rises with the
# logarithm of the size, as one day's headline seldom speaks for a long story.
LEAST_AGREEMENT, AGREEMENT_BY_SIZE = 0.46, 0.055
LARGEST_HEADLINED = 50  # articles
SERIES = 20  # past this many, a figure that the others lack counts against a headline


@dataclass(frozen=True)
class Groups:
    """Ranges of sampled articles: clusters, or parents."""

    starts: np.ndarray
    size: np.ndarray  # a group's articles, sampled or not
    weight: np.ndarray  # an article's say in its group; a group's add up to 1
    favoured: np.ndarray  # a row a group of its profile's heaviest terms, padded with -1


@dataclass(frozen=True)
class Salience:
    terms: np.ndarray  # a row a group, best first, padded with -1
    weights: np.ndarray
    headline: np.ndarray  # a group: the sentence that would name it, or -1
    specific: np.ndarray  # over the articles' terms: in an opening, and specific to its group


def salience_of(
    articles: Sentences, groups: Groups, traits: TermTraits, archive_size: int
) -> Salience:
    return Salience(
        *_salience(
            *(groups.starts, groups.size, groups.weight, groups.favoured),
            *(articles.article_starts, articles.sentence_starts, articles.terms),
            archive_size,
            *(traits.articles, traits.is_word, traits.is_name, traits.can_name),
        )
    )


@kernel
def _salience(
    group_starts: np.ndarray,
    sizes: np.ndarray,
    weight: np.ndarray,
    favoured: np.ndarray,
    article_starts: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    archive_size: int,
    everywhere: np.ndarray,
    is_word: np.ndarray,
    is_name: np.ndarray,
    can_name: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A word counts by how many openings hold it, how early, and how rare it is elsewhere."""
    salient = np.full((len(sizes), SALIENT), -1, np.int32)
    weights = np.zeros((len(sizes), SALIENT))
    headline = np.full(len(sizes), -1, np.int64)
    specific = np.zeros(len(terms) + 1, np.bool_)
    share, score, lift = np.zeros(len(is_name)), np.zeros(len(is_name)), np.zeros(len(is_name))
    seen_in = np.full(len(is_name), -1, np.int32)
    held = np.empty(len(is_name), np.int32)
    for group in range(len(sizes)):
        low, high = group_starts[group], group_starts[group + 1]
        size = 0
        for article in range(low, high):
            start, end = starts[article_starts[article]], starts[article_starts[article + 1]]
            for offset, term in enumerate(terms[start : min(start + OPENING, end)]):
                if seen_in[term] < low:
                    held[size], share[term], score[term] = term, 0, 0
                    size += 1
                if seen_in[term] != article:
                    seen_in[term] = article
                    share[term] += weight[article]
                    score[term] += weight[article] / (1 + offset / HALF_WEIGHT_AT)
        for term in held[:size]:
            # Padded, so that an archive of one event still has words specific to it.
            outside = max(everywhere[term] - share[term] * sizes[group], 0) + 1
            lift[term] = share[term] * (archive_size - sizes[group] + 20) / outside
            score[term] *= can_name[term] * share[term] * np.log1p(min(lift[term], 200.0))
            score[term] *= 1.25 if is_name[term] else 1.0
        for rank, term in enumerate(favoured[group]):
            if term >= 0:
                score[term] *= 1 + 0.5 / (1 + rank / 4)

        most, needed = 0.0, LEAST_AGREEMENT + AGREEMENT_BY_SIZE * np.log(max(sizes[group], 1))
        for article in range(low, high):
            first = article_starts[article]
            start, end = starts[first], starts[article_starts[article + 1]]
            for at in range(start, min(start + OPENING, end)):
                specific[at] = lift[terms[at]] >= LEAST_LIFT
            length = starts[first + 1] - start if start < end else 0
            if (
                SHORTEST_HEADLINE <= length <= LONGEST_HEADLINE
                and sizes[group] <= LARGEST_HEADLINED
            ):
                agreement = worth = 0.0
                for term in terms[start : start + length]:
                    others = (share[term] - weight[article]) / max(1 - weight[article], 1e-9)
                    others = others if high - low > 1 else 1.0
                    days_figure = not is_word[term] and sizes[group] > SERIES
                    agreement += (2 * others - 1 if days_figure else others) / length
                    worth += score[term]
                if agreement >= needed and agreement * worth > most:
                    headline[group], most = first, agreement * worth

        for rank in range(min(SALIENT, size)):
            best = held[0]
            for term in held[:size]:
                if score[term] > score[best]:
                    best = term
            if score[best] > 0:
                salient[group, rank], weights[group, rank], score[best] = best, score[best], 0
    return salient, weights, headline, specific
