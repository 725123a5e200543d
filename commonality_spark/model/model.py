"""A run's saved clusters, which place new articles as the run placed its own."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.hashing import sentence_hashes, term_hashes
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.limits import overlong_articles, refuse_overlong
from commonality_spark.core.placement import (
    NO_CLUSTER,
    NO_DAY,
    NO_TERMS,
    ONE_OFF,
    REASONS,
    Placement,
)
from commonality_spark.core.placer import Placer
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.sentences import UNLIMITED
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.model.encoding import decode, encode
from commonality_spark.model.migration import migrate_from_1
from commonality_spark.model.texts import Text, article_batches
from commonality_spark.settings.input import InputSettings
from commonality_spark.store.layout import FORMAT_VERSION
from commonality_spark.store.manifest import damaged
from commonality_spark.store.reading import Run, open_run
from commonality_spark.text.analyser import Analyser

MODEL = "model"
_DOCUMENT = "model.json"
# An article that fits no saved cluster need not be a one-off: its event may be new.
ASSIGN_REASONS = tuple("new" if code == ONE_OFF else name for code, name in enumerate(REASONS))

log = logging.getLogger("commonality_spark")


@dataclass(frozen=True)
class Assignment:
    """Where one article belongs."""

    cluster: int | None
    score: float  # the similarity to that cluster, or else to the nearest
    reason: str | None  # why there is no cluster: "new", "no_text" or "no_terms"
    name: str | None
    label: str | None  # from `train`
    story: int | None = None  # an article with no cluster may have one
    story_name: str | None = None


@dataclass(frozen=True)
class Clusters:
    """By cluster number, or by story number."""

    id: np.ndarray  # int64
    name: pa.Array
    label: pa.Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`Model.load(run).assign(texts)` places articles without Spark."""

    placer: Placer
    vocabulary: Vocabulary  # from `placer.preparation.first_term` on
    analyser: Analyser
    clusters: Clusters
    stories: Clusters
    versions: dict[str, str]  # of the libraries that analysed the run's text

    @staticmethod
    def of(
        placer: Placer,
        vocabulary: Vocabulary,
        analyser: Analyser,
        clusters: Clusters,
        stories: Clusters,
    ) -> "Model":
        first = placer.preparation.first_term
        kept = Vocabulary(*(getattr(vocabulary, item.name)[first:] for item in fields(vocabulary)))
        return Model(placer, kept, analyser, clusters, stories, analyser.versions())

    @staticmethod
    def load(run: str | os.PathLike[str] | Run) -> "Model":
        """The model of a run folder, or of a store's latest run."""
        opened = run if isinstance(run, Run) else open_run(run)
        return Model.from_files(lambda name: opened.read_bytes(f"{MODEL}/{name}"), opened.uri)

    @staticmethod
    def from_files(read: Callable[[str], bytes], source: str) -> "Model":
        """The inverse of `files`; `source` names them in an error."""
        try:
            document = json.loads(read(_DOCUMENT))
            version = document.pop("format_version")
            if version > FORMAT_VERSION:
                raise ValueError("a later format version")
            if version == 1:
                migrate_from_1(document)
            return decode(Model, document, read)
        except (ValueError, KeyError, TypeError, OSError, pa.ArrowException) as error:
            raise damaged(source, f"its model cannot be read ({error})") from error

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The name and contents of each file of `model/`."""
        document, tables = encode(self, tables=(Profiles, Vocabulary, Clusters, KnownArticles))
        yield from tables.items()
        text = json.dumps({"format_version": FORMAT_VERSION} | document, indent=2) + "\n"
        yield _DOCUMENT, text.encode()

    def __repr__(self) -> str:
        groups = f"{len(self.clusters.id):,} clusters, {len(self.stories.id):,} stories"
        return f"Model({groups}, {len(self.vocabulary):,} terms)"

    @property
    def labels(self) -> list[str] | None:
        return None if self.clusters.label is None else self.clusters.label.to_pylist()

    def assign(
        self, texts: Iterable[Text], settings: InputSettings | None = None
    ) -> list[Assignment]:
        """Place each text: a string, or a mapping with `text` and maybe `title` and `date`.

        `settings` say how to read the mappings, where the defaults will not do.
        """
        self.warn_of_new_versions()
        placements = map(self.place, article_batches(texts, settings))
        return [each for placement in placements for each in self._assignments(placement)]

    def place(self, articles: pa.Table) -> Placement:
        """Of a table as the reader gives it.

        Unknown terms count against a match, unless the method drops rare ones as the paper's does.
        """
        text = self.analyser.analyse(articles)
        local = text.term_sentences()
        preparation = self.placer.preparation
        known = self.vocabulary.numbers(text.terms)
        unknown = -1 if preparation.first_term else len(self.vocabulary) + np.arange(len(known))
        sentences = local.renumber(np.where(known < 0, unknown, known + preparation.first_term))
        hashes = sentence_hashes(local, term_hashes(text.terms))
        if preparation.longest_sentence == UNLIMITED and len(overlong_articles(sentences)):
            refuse_overlong(overlong_articles(preparation.sets(sentences, hashes)), articles["id"])
        days = articles["date"].cast(pa.int32()).fill_null(NO_DAY).to_numpy()
        placement = self.placer.place(sentences, hashes, days)
        wordless = np.diff(local.renumber(known).article_term_starts) == 0
        placement.reason[wordless & (placement.reason == ONE_OFF)] = NO_TERMS
        return placement

    def written(self, terms: np.ndarray) -> list[str]:
        """The words to show for some term numbers."""
        return self.vocabulary.written.take(terms - self.placer.preparation.first_term).to_pylist()

    def warn_of_new_versions(self) -> None:
        """Another stemmer or sentence splitter may find other terms than the run did."""
        changed = [
            f"{name} {self.versions[name]} (now {version})"
            for name, version in self.analyser.versions().items()
            if self.versions.get(name, version) != version
        ]
        if changed:
            log.warning("The model was made with %s; scores may differ.", ", ".join(changed))

    def _assignments(self, placement: Placement) -> Iterator[Assignment]:
        def column(values: pa.Array | None, group: np.ndarray) -> list[Any]:
            if values is None:
                return [None] * len(group)
            return values.take(pa.array(group, mask=group == NO_CLUSTER)).to_pylist()

        return map(
            Assignment,
            column(pa.array(self.clusters.id), placement.cluster),
            placement.score.tolist(),
            [ASSIGN_REASONS[code] or None for code in placement.reason],
            column(self.clusters.name, placement.cluster),
            column(self.clusters.label, placement.cluster),
            column(pa.array(self.stories.id), placement.story),
            column(self.stories.name, placement.story),
        )
