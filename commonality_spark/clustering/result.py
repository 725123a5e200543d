"""What either method finds."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.core.placement import Placement
from commonality_spark.core.placer import Placer

NO_ARTICLE = -1


@dataclass(frozen=True)
class Clustering:
    """Arrays over articles are in the order of their numbers; clusters are numbered from 0."""

    placer: Placer
    placement: Placement
    duplicate_of: np.ndarray  # int32: the number of the article this one copies, or NO_ARTICLE

    @property
    def parent(self) -> np.ndarray:
        """Each cluster's story. Stories are numbered from 0 too, and some have no cluster."""
        return self.placer.parent
