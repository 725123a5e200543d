"""The first job: a sample of each cluster meets on one executor, and is studied as numbers."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from commonality_spark.core import ragged, selection
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.closeness import (
    key_sentences,
    mean_commonality,
    sentence_similarities,
)
from commonality_spark.describe.phrases import Phrases, choose_phrases
from commonality_spark.describe.salience import Groups, Salience, salience_of
from commonality_spark.describe.specifics import Specifics, specifics_of, telling
from commonality_spark.describe.traits import TermTraits
from commonality_spark.describe.wording import WHOLE_SENTENCE
from commonality_spark.indexing.index import IndexedBlock


@dataclass(frozen=True)
class Plan:
    """Clusters stand in the order of their parents, and a shard holds whole parents."""

    order: np.ndarray  # the cluster in each slot
    shard_starts: np.ndarray  # into the slots
    sample_starts: np.ndarray  # a slot's range of rows
    row: np.ndarray  # by article number: its row of the sample, or -1
    parent: np.ndarray  # by slot
    size: np.ndarray  # by slot


@dataclass(frozen=True)
class Piece:
    shard: int
    block: IndexedBlock


@dataclass(frozen=True)
class Study:
    """A row a slot. Sentences and phrases are references into articles; see `_references`."""

    commonality: np.ndarray
    specifics: Specifics
    salient: np.ndarray
    salience: np.ndarray
    sentences: pa.Table
    phrases: pa.Table  # a parent's are owned by -1 - its number


def split_sample(block: IndexedBlock, count: int, plan: Plan) -> list[Piece]:
    row = plan.row[block.numbers]
    shard = np.searchsorted(plan.sample_starts[plan.shard_starts], row, side="right") - 1
    return [Piece(each, block.take(np.flatnonzero(shard == each))) for each in range(count)]


def study(
    pieces: list[Piece],
    plan: Plan,
    preparation: Preparation,
    profiles: Profiles,
    traits: TermTraits,
) -> Study:
    low, high = plan.shard_starts[pieces[0].shard : pieces[0].shard + 2]
    clusters, size = plan.order[low:high], plan.size[low:high]
    starts = plan.sample_starts[low : high + 1] - plan.sample_starts[low]
    sample = _gathered(pieces, plan)
    profiles = _profiles_of(profiles, clusters)

    is_own = preparation.own_sentences(sample.sentences, sample.hashes)
    own = sample.sentences.keep_sentences(is_own)
    places = _references(sample).filter(is_own)
    specifics = specifics_of(profiles, own, starts, telling(profiles, traits, size, len(plan.row)))
    similarity = sentence_similarities(own, starts, profiles, preparation.first_term)
    keys = key_sentences(own, starts, similarity, traits.is_word)

    sampled = np.diff(starts)
    as_clusters = Groups(starts, size, 1 / np.repeat(sampled, sampled), specifics.terms)
    salience = salience_of(own, as_clusters, traits, len(plan.row))
    phrases = _or_headline(choose_phrases(own, as_clusters, salience, traits), salience, own)
    parents, as_parents = _parents(as_clusters, plan.parent[low:high])
    broad = choose_phrases(
        own, as_parents, salience_of(own, as_parents, traits, len(plan.row)), traits
    )
    broad.start[np.bincount(plan.parent)[parents] == 1] = -1
    return Study(
        mean_commonality(preparation.sets_of(own), starts),
        specifics,
        salience.terms,
        salience.weights,
        places.take(keys[keys >= 0]).append_column("owner", [clusters[np.nonzero(keys >= 0)[0]]]),
        pa.concat_tables(
            [
                _phrase_table(phrases, clusters, own, places),
                _phrase_table(broad, -1 - parents, own, places),
            ]
        ),
    )


def _or_headline(phrases: Phrases, salience: Salience, own: Sentences) -> Phrases:
    """A headline that all the articles bear out reads better than any phrases."""
    has, headline = salience.headline >= 0, salience.headline[salience.headline >= 0]
    phrases.start[has] = -1
    phrases.start[has, 0] = own.sentence_starts[headline]
    phrases.length[has, 0] = np.diff(own.sentence_starts)[headline]
    phrases.seed[has, 0] = WHOLE_SENTENCE
    return phrases


def _gathered(pieces: list[Piece], plan: Plan) -> IndexedBlock:
    blocks = [piece.block for piece in pieces]
    whole = IndexedBlock(
        np.concatenate([block.numbers for block in blocks]),
        Sentences.concatenate([block.sentences for block in blocks]),
        np.concatenate([block.hashes for block in blocks]),
    )
    return whole.take(np.argsort(plan.row[whole.numbers]))


def _profiles_of(profiles: Profiles, clusters: np.ndarray) -> Profiles:
    """Those of `clusters`, numbered as they stand there and sorted by that."""
    place = np.full(profiles.count, -1, np.int32)
    place[clusters] = np.arange(len(clusters))
    profiles = replace(profiles, count=len(clusters), cluster=place[profiles.cluster])
    entries = np.flatnonzero(profiles.cluster >= 0)
    return profiles.take(entries[selection.group(profiles.cluster[entries], len(clusters))[1]])


def _references(block: IndexedBlock) -> pa.Table:
    """Each sentence as its article's number and its position in `Analyser.sentences`."""
    article = ragged.owners(block.sentences.article_starts)
    return pa.table({"number": block.numbers[article], "sentence": ragged.ranks(article)})


def _parents(clusters: Groups, parent: np.ndarray) -> tuple[np.ndarray, Groups]:
    """A child's say grows with the root of its size, so that the largest does not name them all."""
    numbers, first, owner = np.unique(parent, return_index=True, return_inverse=True)
    say = np.sqrt(clusters.size)
    say = say / np.maximum(np.bincount(owner, say), 1)[owner]
    return numbers, Groups(
        clusters.starts[np.append(first, len(parent))],
        np.bincount(owner, clusters.size).astype(np.int64),
        clusters.weight * np.repeat(say, np.diff(clusters.starts)),
        np.empty((len(numbers), 0), np.int32),
    )


def _phrase_table(
    phrases: Phrases, owners: np.ndarray, own: Sentences, places: pa.Table
) -> pa.Table:
    found = phrases.start >= 0
    start, length = phrases.start[found], phrases.length[found]
    sentence = np.searchsorted(own.sentence_starts, start, side="right") - 1
    term_starts = ragged.starts_of(length)
    terms = own.terms[np.repeat(start - term_starts[:-1], length) + np.arange(term_starts[-1])]
    chosen = places.take(sentence)
    return pa.table(
        {
            "number": chosen["number"],
            "sentence": chosen["sentence"],
            "owner": owners[np.nonzero(found)[0]].astype(np.int64),
            "offset": start - own.sentence_starts[sentence],
            "seed": phrases.seed[found],
            "terms": pa.ListArray.from_arrays(term_starts.astype(np.int32), terms),
        }
    )
