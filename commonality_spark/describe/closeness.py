"""How close a cluster's members are to each other, and their sentences to its profile."""

import numpy as np

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences

MOST_SENTENCES = 200  # of an article, as comparing them all takes quadratic time
KEY_SENTENCES = 3
# So small a cluster quotes only the article with its best sentence, as each must be split again.
FEW_ARTICLES = 4
LONGEST_HEADLINE = 11  # terms; a longer first sentence is taken for prose
# Equation (16) favours a bare name, and a reader wants neither that nor a table.
FEWEST_TERMS, MOST_TERMS, LEAST_WORD_SHARE = 7, 45, 0.5
MOST_OVERLAP = 0.6  # the share of a key sentence's terms that an earlier one may have had


def mean_commonality(sets: Sentences, cluster_starts: np.ndarray) -> np.ndarray:
    """The mean of equation (9) over the pairs of each range of articles; NaN without a pair."""
    sets = sets.keep_sentences(ragged.ranks(ragged.owners(sets.article_starts)) < MOST_SENTENCES)
    return _mean_commonality(cluster_starts, sets.article_starts, sets.sentence_starts, sets.terms)


def sentence_similarities(
    sentences: Sentences, cluster_starts: np.ndarray, profiles: Profiles, first_term: int
) -> np.ndarray:
    """Equation (16) of each sentence, as a one-sentence document, to its own cluster's profile.

    `profiles` is sorted by cluster, and then by first term.
    """
    copies = np.where(profiles.first == profiles.second, 1.0, 2.0)
    return _similarities(
        sentences.article_starts[cluster_starts],
        sentences.sentence_starts,
        sentences.terms,
        ragged.starts_of(np.bincount(profiles.cluster, minlength=profiles.count)),
        profiles.first,
        profiles.second,
        copies * profiles.weight / profiles.norms()[profiles.cluster],
        1 + max(sentences.terms.max(initial=0), profiles.second.max(initial=0)),
        first_term,
    )


def key_sentences(
    sentences: Sentences, cluster_starts: np.ndarray, similarity: np.ndarray, is_word: np.ndarray
) -> np.ndarray:
    """A row a cluster of its closest sentences that do not repeat each other, padded with -1.

    Headlines, fragments and tables are taken only where there is nothing else.
    """
    lengths = np.diff(sentences.sentence_starts)
    words = ragged.sums(sentences.sentence_starts, is_word[sentences.terms])
    prose = (
        (lengths >= FEWEST_TERMS) & (lengths <= MOST_TERMS) & (words >= LEAST_WORD_SHARE * lengths)
    )
    firsts = sentences.article_starts[:-1][np.diff(sentences.article_starts) > 1]
    prose[firsts] &= lengths[firsts] > LONGEST_HEADLINE
    starts = sentences.article_starts[cluster_starts]
    has_prose = ragged.sums(starts, prose & (similarity > 0)) > 0
    allowed = (prose & (similarity > 0)) | (~has_prose[ragged.owners(starts)] & (lengths > 0))
    return _unrepeated(
        cluster_starts,
        sentences.article_starts,
        sentences.sentence_starts,
        sentences.terms,
        np.where(allowed, similarity, -1.0),
        len(is_word),
    )


@kernel
def _mean_commonality(
    cluster_starts: np.ndarray, article_starts: np.ndarray, starts: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    """The product of two S matrices is the sum, over pairs of their sentences, of the squared
    number of shared terms; so no matrix is built. `earlier` chains the uses of each term."""
    means = np.full(len(cluster_starts) - 1, np.nan)
    latest = np.full(terms.max() + 1 if len(terms) else 0, -1, np.int64)
    for cluster in range(len(means)):
        low, high = cluster_starts[cluster], cluster_starts[cluster + 1]
        if high - low < 2:
            continue
        first, end = article_starts[low], article_starts[high]
        base = starts[first]
        earlier = np.empty(starts[end] - base, np.int64)
        sentence_of = np.empty(starts[end] - base, np.int32)
        article_of = np.empty(end - first, np.int32)
        shared = np.zeros(end - first, np.int32)
        met = np.empty(end - first + 1, np.int32)
        products = np.zeros((high - low, high - low), np.int64)
        for article in range(high - low):
            for sentence in range(article_starts[low + article], article_starts[low + article + 1]):
                found = 0
                for use in range(starts[sentence], starts[sentence + 1]):
                    other = earlier[use - base] = latest[terms[use]]
                    latest[terms[use]] = use
                    sentence_of[use - base] = sentence - first
                    while other >= base:
                        met[found] = neighbour = sentence_of[other - base]
                        found += shared[neighbour] == 0
                        shared[neighbour] += 1
                        other = earlier[other - base]
                article_of[sentence - first] = article
                for neighbour in met[:found]:
                    copies = 2 if article_of[neighbour] == article else 1
                    products[article, article_of[neighbour]] += copies * shared[neighbour] ** 2
                    shared[neighbour] = 0
                products[article, article] += (starts[sentence + 1] - starts[sentence]) ** 2
        total = 0.0
        for a in range(high - low):
            for b in range(a):
                if products[a, b]:
                    total += products[a, b] / np.sqrt(1.0 * products[a, a] * products[b, b])
        means[cluster] = total / ((high - low) * (high - low - 1) / 2)
    return means


@kernel
def _similarities(
    cluster_starts: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    entry_starts: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    weight: np.ndarray,
    term_count: int,
    first_term: int,
) -> np.ndarray:
    """A sentence's S is all ones, so its norm is its number of distinct terms."""
    result = np.zeros(len(starts) - 1)
    entry_of = np.full(term_count, -1, np.int32)
    held_by = np.full(term_count, -1, np.int32)
    distinct = np.empty(term_count, np.int32)
    for cluster in range(len(cluster_starts) - 1):
        low, high = entry_starts[cluster], entry_starts[cluster + 1]
        for entry in range(high - 1, low - 1, -1):
            entry_of[first[entry]] = entry
        for sentence in range(cluster_starts[cluster], cluster_starts[cluster + 1]):
            size = 0
            for term in terms[starts[sentence] : starts[sentence + 1]]:
                if term >= first_term and held_by[term] != sentence:
                    held_by[term] = sentence
                    distinct[size] = term
                    size += 1
            for term in distinct[:size]:
                at = np.int64(entry_of[term])
                while low <= at < high and first[at] == term:
                    result[sentence] += (held_by[second[at]] == sentence) * weight[at]
                    at += 1
            result[sentence] /= max(size, 1)
    return result


@kernel
def _unrepeated(
    cluster_starts: np.ndarray,
    article_starts: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    score: np.ndarray,
    term_count: int,
) -> np.ndarray:
    chosen = np.full((len(cluster_starts) - 1, KEY_SENTENCES), -1, np.int64)
    said_in = np.full(term_count, -1, np.int32)
    for cluster in range(len(chosen)):
        first, last = cluster_starts[cluster], cluster_starts[cluster + 1]
        low, high = article_starts[first], article_starts[last]
        if last - first <= FEW_ARTICLES and high > low:
            best = low + np.argmax(score[low:high])
            while article_starts[first + 1] <= best:
                first += 1
            low, high = article_starts[first], article_starts[first + 1]
        found = 0
        for _ in range(min(high - low, MOST_SENTENCES)):
            best = low + np.argmax(score[low:high])
            if score[best] < 0 or found == KEY_SENTENCES:
                break
            score[best] = -1.0
            said = 0
            for term in terms[starts[best] : starts[best + 1]]:
                said += said_in[term] == cluster
            if said <= MOST_OVERLAP * (starts[best + 1] - starts[best]):
                for term in terms[starts[best] : starts[best + 1]]:
                    said_in[term] = cluster
                chosen[cluster, found] = best
                found += 1
    return chosen
