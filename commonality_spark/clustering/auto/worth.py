"""What each node of the tree is worth as an event."""

import numpy as np

from commonality_spark.clustering.auto.evidence import Evidence

BIAS = 0.15
SIZE = 0.145  # of two equally well defined groups, the larger is less likely to be chance
LARGEST = 3000  # but only up to a point, or every genre of a large archive would win
COHESION = 2.55
APART = 0.08
GRANULARITY = 0.15
# Doubts that matter less for a larger group, which needs more time and has more people in it:
STALE = 3.0
STRANGE_NAMES = 1.3
FADE = 0.25
# Look-alikes of events, which cost nothing up to a level and much past it:
TEMPLATE = 1.2
GENRE, GENRE_FROM = 0.5, 2.5


def event_worth(evidence: Evidence, granularity: float) -> np.ndarray:
    """The size of each node times its merit. A lone article is worth 0."""
    e = evidence
    merit = (
        BIAS
        + np.log(e.definition + 1e-9)
        + SIZE * np.log(np.minimum(e.size, LARGEST))
        - GRANULARITY * granularity * np.log(e.size / 2)
        + COHESION * max(1 + granularity, 0) * e.cohesion
        + APART * np.log(np.maximum(1 - e.outside / e.cohesion, 1e-3))
        - (STALE * e.staleness + STRANGE_NAMES * (e.name_weight - e.name_cohesion)) / e.size**FADE
        - _template(e)
        - _genre(e)
    )
    return np.where(e.size > 1, e.size * merit, 0)


def _template(e: Evidence) -> np.ndarray:
    """The articles are full of names, but what they share is the other words."""
    return TEMPLATE * np.maximum(e.name_weight - e.name_cohesion / e.cohesion, 0)


def _genre(e: Evidence) -> np.ndarray:
    """Neither what they say nor when they say it holds the articles together."""
    return GENRE * np.maximum(e.staleness / e.cohesion - GENRE_FROM, 0)
