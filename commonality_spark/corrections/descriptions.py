"""The rows of `clusters/` and `stories/` for the groups that an edit changes.

The input is not at hand, so a group can only quote what some row quoted before. The next
`recluster` describes it in full.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.corrections.lookup import Article, among
from commonality_spark.corrections.refitting import Refitted
from commonality_spark.corrections.stored_text import terms_of
from commonality_spark.describe.closeness import KEY_SENTENCES, mean_commonality
from commonality_spark.describe.members import Members
from commonality_spark.describe.quoting import LONGEST_HEADLINE
from commonality_spark.describe.samples import TEXTS
from commonality_spark.describe.specifics import displayable_terms, specifics_of
from commonality_spark.describe.table import REPRESENTATIVES, UNNAMED
from commonality_spark.describe.traits import TermTraits
from commonality_spark.describe.wording import as_name, tidy
from commonality_spark.lineage.traits import Traits
from commonality_spark.store.levels import Level
from commonality_spark.store.reading import Run

Row = dict[str, Any]


def rows_of_groups(run: Run, level: Level, ids: Iterable[int]) -> dict[int, Row]:
    """With their `traits`."""
    where = among(**{level.key: list(ids)})
    rows = {row[level.key]: row for row in run.rows(level.table, None, where).to_pylist()}
    history = run.rows(level.history, [level.key, "traits"], where).to_pylist()
    return {row[level.key]: rows[row[level.key]] | row for row in history if row[level.key] in rows}


@dataclass(frozen=True)
class Quotations:
    """All that the earlier rows quote."""

    headlines: dict[str, str]  # by article id
    sentences: list[str]

    @staticmethod
    def of(rows: list[Row]) -> "Quotations":
        return Quotations(
            {each["id"]: each["headline"] for row in rows for each in row["representatives"]},
            list(dict.fromkeys(text for row in rows for text in row["key_sentences"])),
        )


def best_descriptions(
    parts: list[Refitted], level: Level, quotations: Quotations
) -> dict[int, Row]:
    """Each group's, from the part that saw most of it. The counts and dates are left out."""
    offers = defaultdict(list)
    for refitted in parts:
        for seed, id in enumerate(refitted.ids[level].tolist()):
            offers[id].append((refitted.scored[level].sizes[seed], refitted.number, seed))
    by_number = {refitted.number: refitted for refitted in parts}
    chosen = {id: max(offered) for id, offered in offers.items()}
    return {
        id: _description(by_number[number], level, seed, quotations)
        for id, (_, number, seed) in chosen.items()
    }


def fresh_name(row: Row) -> str:
    headlines = [as_name(each["headline"]) for each in row["representatives"]]
    return next(filter(None, [*headlines, ", ".join(row["terms"][:3])]), UNNAMED)


def _description(refitted: Refitted, level: Level, seed: int, quotations: Quotations) -> Row:
    scored, vocabulary = refitted.scored[level], refitted.part.vocabulary
    rows = np.flatnonzero(scored.seed == seed)
    rows = rows[np.unique([refitted.articles[row].id for row in rows], return_index=True)[1]]
    similarity = scored.ranked.similarity[scored.ranked.starts[rows]]
    members = Members.ranked(rows, 0 * rows, similarity)
    sample = refitted.sets.take(members.spread(TEXTS).article)
    starts = np.array([0, len(sample)])
    profile = scored.profiles.of_clusters(np.arange(scored.profiles.count) == seed)
    known = refitted.part.placer.known
    total = len(known.fingerprint) if known else len(refitted.sets)
    shown = displayable_terms(profile, TermTraits.of(vocabulary), np.array([len(rows)]), total)
    specifics = specifics_of(profile, sample, starts, shown)
    commonality = float(mean_commonality(sample, starts)[0])
    best = [refitted.articles[row] for row in members.article]
    representatives = _representatives(best, refitted, quotations)

    def words(terms: np.ndarray) -> list[str]:
        return vocabulary.written.take(pa.array(terms[terms >= 0])).to_pylist()

    return {
        "commonality": None if np.isnan(commonality) else commonality,
        "terms": words(specifics.terms[0]),
        "pairs": list(filter(None, map(words, specifics.pairs[0]))),
        "key_sentences": _key_sentences(refitted, members.article, quotations),
        "representatives": representatives,
        "representative_ids": [each["id"] for each in representatives],
        "traits": Traits.of(profile, vocabulary).to_column()[0].as_py(),
    }


def _representatives(best: list[Article], refitted: Refitted, quotations: Quotations) -> list[Row]:
    def row(article: Article) -> Row:
        title = refitted.part.analyser.cleaned(article.title, None)[0]
        headline = quotations.headlines.get(article.id) or tidy(title, LONGEST_HEADLINE)
        named = {name: getattr(article, name) for name in ("id", "url", "source", "date")}
        return named | {"headline": headline}

    quotable = [each for each in best if each.title or each.id in quotations.headlines]
    return list(map(row, (quotable or best)[:REPRESENTATIVES]))


def _key_sentences(refitted: Refitted, rows: np.ndarray, quotations: Quotations) -> list[str]:
    """Those whose every term some member has."""
    starts, terms = refitted.sets.article_term_starts, refitted.sets.terms
    held = [set(terms[starts[row] : starts[row + 1]].tolist()) for row in rows]
    quoted = zip(quotations.sentences, terms_of(quotations.sentences, refitted.part), strict=True)
    return [text for text, own in quoted if own and any(map(own.issubset, held))][:KEY_SENTENCES]
