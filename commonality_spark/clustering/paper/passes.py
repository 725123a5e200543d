"""The distributed passes of the paper's method. Each is one Spark job over a batch."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.by_term import by_article, by_term
from commonality_spark.clustering.paper import partitions
from commonality_spark.clustering.paper.partitions import Hits
from commonality_spark.core import ragged
from commonality_spark.core.limits import refuse_overlong
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.similarity import ProfileIndex
from commonality_spark.core.specificity import paper_profile
from commonality_spark.core.tally import batch, joined
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index
from commonality_spark.settings.paper import PaperSettings


class Passes:
    """The archive with its rare terms cut, cached by article and by term inside a `with` block."""

    def __init__(
        self, engine: Engine, index: Index, settings: PaperSettings, ids: pa.Array | None = None
    ) -> None:
        vocabulary = index.vocabulary
        self.engine = engine
        self.settings = settings
        self.article_count = len(index)
        self.preparation = Preparation(int((vocabulary.articles < settings.min_df).sum()))
        self._ranks = pc.rank(vocabulary.terms).to_numpy().astype(np.int32)
        self._shared_ranks = engine.share(self._ranks)

        articles = by_article(index, self.preparation)
        refuse_overlong(np.concatenate(articles.map(partitions.overlong).collect()), ids)
        self._by_article = articles.map(partitions.with_norms).keep()
        self._by_term = by_term(engine, index, articles).map(partitions.with_frequencies).keep()

    def __enter__(self) -> "Passes":
        return self

    def __exit__(self, *_: object) -> None:
        self._shared_ranks.release()
        self._by_article.release()
        self._by_term.release()

    def profiles(self, groups: Sequence[np.ndarray]) -> list[Profiles]:
        """z·Q^A of each group of article numbers."""
        parts = self._by_term.map(
            partitions.shortlists, list(groups), self._shared_ranks, self.settings
        ).collect()
        return [
            paper_profile(joined(tally), len(members), self._ranks, self.settings)
            for members, tally in zip(groups, zip(*parts, strict=True), strict=True)
        ]

    def pair_profile(self, members: np.ndarray) -> Profiles:
        """Q with A = 0, z = 0 for terms and z = 1 for every pair."""
        return joined(self._by_term.map(partitions.repeated_pairs, members).collect())

    def matrices(self, articles: np.ndarray) -> list[Profiles]:
        parts = self._by_term.map(partitions.matrices, articles).collect()
        return [joined(matrix) for matrix in zip(*parts, strict=True)]

    def score(
        self,
        profiles: Sequence[Profiles],
        least: float = 0.0,
        linear: bool = False,
        among: np.ndarray | None = None,
    ) -> list[Hits]:
        """Broadcast the profiles, and collect each one's hits in the order of their articles."""
        with self.engine.share(ProfileIndex.of(batch(profiles))) as index:
            parts = self._by_article.map(partitions.hits, index, linear, least, among).collect()
        article = np.concatenate([part.article for part in parts])
        profile = np.concatenate([part.profile for part in parts])
        similarity = np.concatenate([part.similarity for part in parts])
        order = np.lexsort((article, profile))
        starts = ragged.starts_of(np.bincount(profile, minlength=len(profiles)))
        return [
            Hits(article[items], profile[items], similarity[items])
            for items in np.split(order, starts[1:-1])
        ]
