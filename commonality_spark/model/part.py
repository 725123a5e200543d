"""The profiles of one stretch of days, with the vocabulary and analyser that they were made by."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa

from commonality_spark.core.hashing import sentence_hashes, term_hashes
from commonality_spark.core.known_articles import KnownArticles, fingerprints_of
from commonality_spark.core.limits import overlong_articles, refuse_overlong
from commonality_spark.core.placement import NO_TERMS, ONE_OFF, UNDECIDED, Placement
from commonality_spark.core.placer import Placer
from commonality_spark.core.sentences import UNLIMITED
from commonality_spark.core.spans import days_of
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.text.analyser import Analyser


@dataclass(frozen=True, eq=False)
class Part:
    placer: Placer
    vocabulary: Vocabulary  # from `placer.preparation.first_term` on
    analyser: Analyser
    versions: dict[str, str]  # of the libraries that analysed the text
    cluster_ids: np.ndarray  # int64, by the placer's numbers
    story_ids: np.ndarray

    @staticmethod
    def of(
        placer: Placer,
        vocabulary: Vocabulary,
        analyser: Analyser,
        cluster_ids: np.ndarray,
        story_ids: np.ndarray,
    ) -> "Part":
        first = placer.preparation.first_term
        kept = Vocabulary(*(getattr(vocabulary, item.name)[first:] for item in fields(vocabulary)))
        return Part(placer, kept, analyser, analyser.versions(), cluster_ids, story_ids)

    def only(self, cluster_ids: np.ndarray, story_ids: np.ndarray) -> "Part":
        """It places nothing in any other group, such as one that has ended since it was made."""
        clusters = np.isin(self.cluster_ids, cluster_ids)
        stories = np.isin(self.story_ids, story_ids)
        if clusters.all() and stories.all():
            return self
        placer, upper, known = self.placer, self.placer.stories, self.placer.known
        if upper:
            upper = replace(upper, profiles=upper.profiles.take(stories[upper.profiles.cluster]))
        if known:
            known = KnownArticles(
                known.fingerprint,
                np.where(np.append(clusters, True)[known.cluster], known.cluster, UNDECIDED),
                np.where(np.append(stories, True)[known.story], known.story, UNDECIDED),
            )
        profiles = placer.profiles.take(clusters[placer.profiles.cluster])
        return replace(self, placer=replace(placer, profiles=profiles, stories=upper, known=known))

    def place(self, articles: pa.Table, recognise: bool = True) -> tuple[Placement, np.ndarray]:
        """And which of them it recognised as the run's own, and so left where they were.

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
        days = days_of(articles["date"])
        cluster = story = np.full(len(days), UNDECIDED, np.int32)
        if recognise and self.placer.known:
            cluster, story = self.placer.known.find(fingerprints_of(sentences, hashes, days))
        placement = self.placer.place(sentences, hashes, days, (cluster, story))
        wordless = np.diff(local.renumber(known).article_term_starts) == 0
        placement.reason[wordless & (placement.reason == ONE_OFF)] = NO_TERMS
        return placement, cluster != UNDECIDED

    def written(self, terms: np.ndarray) -> list[str]:
        """The words to show for some term numbers."""
        return self.vocabulary.written.take(terms - self.placer.preparation.first_term).to_pylist()
