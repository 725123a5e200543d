"""The two levels. The same steps make events of articles, and stories of events."""

from dataclasses import dataclass

ANY_TIME = 1 << 24  # days


@dataclass(frozen=True)
class Level:
    """A level's time scales, in days."""

    name: str
    horizon: int  # items further apart are never linked
    fading: float  # the time constant of the decay that ranks neighbours
    remote: int  # a neighbour further away than this is a look-alike, more likely than not
    margins: tuple[int, int]  # a node's terms are compared with the items this near to it
    local_days: int | None = None  # a link's terms are also weighed by their rarity this near


EVENTS = Level("events", horizon=45, fading=3.0, remote=5, margins=(1, 10))
STORIES = Level("stories", horizon=ANY_TIME, fading=30.0, remote=45, margins=(7, 45), local_days=21)
