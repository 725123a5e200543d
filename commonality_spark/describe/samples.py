"""The second job: a sample of each group meets on one executor, and is summarised as numbers."""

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
from commonality_spark.describe.groups import Groups
from commonality_spark.describe.headlines import PROSE, choose_headlines
from commonality_spark.describe.members import Members
from commonality_spark.describe.salience import salience_of
from commonality_spark.describe.specifics import displayable_terms, specifics_of
from commonality_spark.describe.traits import TermTraits
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

# Distinct members a group. Its name comes from the openings of nearly all, which keeps it steady;
# its commonality and key sentences from the whole texts of a few.
OPENINGS, TEXTS = 500, 20


@dataclass(frozen=True)
class Summaries:
    """The arrays have a row a group. A sentence is a row of `group`, its article's `number`,
    and `sentence`, its position in `Analyser.sentences`."""

    commonality: np.ndarray
    terms: np.ndarray
    pairs: np.ndarray
    salient: np.ndarray
    salience: np.ndarray
    key_sentences: pa.Table
    headlines: pa.Table


@dataclass(frozen=True)
class _Plan:
    sample: Members
    shard: np.ndarray  # by group; a story and its events share one, so an article is sent once
    size: np.ndarray  # by group
    days: np.ndarray  # by article number
    title_form: np.ndarray  # likewise


@dataclass(frozen=True)
class _Piece:
    shard: int
    block: IndexedBlock


def summarise_samples(
    engine: Engine,
    index: Index,
    groups: Groups,
    distinct: Members,
    preparation: Preparation,
    title_form: np.ndarray,
) -> Summaries:
    count = index.blocks.targets_for(index.size * len(distinct.article) / len(index) / 2)
    shard = groups.story % count
    size = distinct.sizes(len(groups))
    with (
        engine.share(_Plan(distinct.spread(OPENINGS), shard, size, index.days, title_form)) as plan,
        engine.share(preparation) as shared_preparation,
        engine.share(groups.profiles) as profiles,
        engine.share(TermTraits.of(index.vocabulary)) as traits,
    ):
        samples = index.blocks.exchange(_split_sample, count, plan)
        parts = samples.map(_summarise, plan, shared_preparation, profiles, traits).collect()
    row = np.argsort(np.argsort(shard, kind="stable"))
    return Summaries(
        commonality=np.concatenate([part.commonality for part in parts])[row],
        terms=np.concatenate([part.terms for part in parts])[row],
        pairs=np.concatenate([part.pairs for part in parts])[row],
        salient=np.concatenate([part.salient for part in parts])[row],
        salience=np.concatenate([part.salience for part in parts])[row],
        key_sentences=pa.concat_tables([part.key_sentences for part in parts]).sort_by("group"),
        headlines=pa.concat_tables([part.headlines for part in parts]).sort_by("group"),
    )


def _split_sample(block: IndexedBlock, count: int, plan: _Plan) -> list[_Piece]:
    shard = np.full(len(plan.days), -1, np.int32)
    shard[plan.sample.article] = plan.shard[plan.sample.group]
    shard = shard[block.numbers]
    starts, order = selection.group(shard + 1, count + 1)
    parts = np.split(order, starts[1:-1])[1:]
    return [_Piece(each, block.take(rows)) for each, rows in enumerate(parts)]


def _summarise(
    pieces: list[_Piece],
    plan: _Plan,
    preparation: Preparation,
    profiles: Profiles,
    traits: TermTraits,
) -> Summaries:
    is_here = plan.shard == pieces[0].shard
    groups = np.flatnonzero(is_here)
    sample = plan.sample.take(is_here[plan.sample.group])
    sample = replace(sample, group=np.searchsorted(groups, sample.group))
    size, archive_size = plan.size[groups], len(plan.days)
    numbers, own, position = _own_text(pieces, preparation)
    row_of = np.empty(archive_size, np.int64)
    row_of[numbers] = np.arange(len(numbers))

    def references(group: np.ndarray, sentence: np.ndarray) -> pa.Table:
        number = numbers[np.searchsorted(own.article_starts, sentence, side="right") - 1]
        return pa.table({"group": groups[group], "number": number, "sentence": position[sentence]})

    rows, starts = row_of[sample.article], ragged.starts_of(sample.sizes(len(groups)))
    salience = salience_of(own, rows, starts, size, traits, archive_size)
    title_is_own = np.append(position, 0)[own.article_starts[rows]] == 0
    form = np.where(title_is_own, plan.title_form[sample.article], PROSE)
    named, headlines = choose_headlines(
        own, rows, sample, salience.centrality, form, plan.days[sample.article]
    )

    sample = sample.spread(TEXTS)
    rows, starts = row_of[sample.article], ragged.starts_of(sample.sizes(len(groups)))
    texts, profiles = own.take(rows), _by_group(profiles.of_clusters(is_here))
    shown = displayable_terms(profiles, traits, size, archive_size)
    specifics = specifics_of(profiles, texts, starts, shown)
    similarity = sentence_similarities(texts, starts, profiles, preparation.first_term)
    keys = key_sentences(texts, starts, similarity, traits.is_word)
    in_own = ragged.take(own.article_starts, rows)[1]
    return Summaries(
        commonality=mean_commonality(preparation.sets_of(texts), starts),
        terms=specifics.terms,
        pairs=specifics.pairs,
        salient=salience.terms,
        salience=salience.weights,
        key_sentences=references(np.nonzero(keys >= 0)[0], in_own[keys[keys >= 0]]),
        headlines=references(named, headlines),
    )


def _own_text(
    pieces: list[_Piece], preparation: Preparation
) -> tuple[np.ndarray, Sentences, np.ndarray]:
    """The articles' numbers, their sentences less boilerplate, and where each of those stood."""
    blocks = [piece.block for piece in pieces]
    sentences = Sentences.concatenate([block.sentences for block in blocks])
    is_own = preparation.own_sentences(sentences, np.concatenate([each.hashes for each in blocks]))
    return (
        np.concatenate([block.numbers for block in blocks]),
        sentences.keep_sentences(is_own),
        ragged.ranks(ragged.owners(sentences.article_starts))[is_own],
    )


def _by_group(profiles: Profiles) -> Profiles:
    return profiles.take(selection.group(profiles.cluster, profiles.count)[1])
