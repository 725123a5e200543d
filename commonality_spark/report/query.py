"""What `show` is asked for, by the command or in Python."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from commonality_spark.errors import InputError
from commonality_spark.report.searching import word_patterns

LONGEST_SEARCH = 1000


@dataclass(frozen=True)
class OptionNames:
    """How the caller spells each option, for messages."""

    cluster: str
    story: str
    stories: str
    articles: str
    search: str
    start: str
    end: str
    by_date: str
    limit: str
    no_limit: str


FLAGS = OptionNames(
    cluster="CLUSTER",
    story="--story",
    stories="--stories",
    articles="--articles",
    search="--search",
    start="--from",
    end="--to",
    by_date="--by-date",
    limit="--limit",
    no_limit="--limit 0",
)
KEYWORDS = OptionNames(
    cluster="cluster",
    story="story",
    stories="stories=True",
    articles="articles=True",
    search="search",
    start="start",
    end="end",
    by_date="by_date=True",
    limit="limit",
    no_limit="limit=0",
)


@dataclass(frozen=True)
class Query:
    names: OptionNames
    cluster: int | None = None
    story: int | None = None
    stories: bool = False
    articles: bool = False
    search: str | None = None
    start: date | None = None  # both ends count
    end: date | None = None
    by_date: bool = False
    limit: int | None = None  # 0 is all

    def __post_init__(self) -> None:
        names = self.names
        if self.limit is not None and self.limit < 0:
            raise InputError(f"{names.limit} must be 0 (all) or more; got {self.limit}.")
        if (self.cluster is not None) + (self.story is not None) + self.stories > 1:
            raise InputError(
                f"Give only one of {names.cluster}, {names.story} and {names.stories}."
            )
        if self.search and len(self.search) > LONGEST_SEARCH:
            raise InputError(
                f"{names.search} takes up to {LONGEST_SEARCH:,} characters; "
                f"got {len(self.search):,}. Give a few words."
            )
        if self.search and not self.words:
            raise InputError(f"{names.search} needs a word or a number; got {self.search!r}.")
        if self.start and self.end and self.start > self.end:
            raise InputError(f"{names.start} {self.start} is after {names.end} {self.end}.")
        filtered = self.words or self.has_days
        if self.articles and (self.stories or not (self.subject or filtered)):
            raise InputError(
                f"{names.articles} lists the articles of one cluster or story, of a search, or of "
                f"some days. Give its id, {names.search} or {names.start}, and no {names.stories}."
            )
        if self.cluster is not None and not self.articles and (filtered or self.by_date):
            raise InputError(
                f"{names.search}, {names.start}, {names.end} and {names.by_date} act on a list. "
                f"Add {names.articles}, or leave out {names.cluster}."
            )

    @cached_property
    def words(self) -> list[str]:
        return word_patterns(self.search or "")

    @property
    def has_days(self) -> bool:
        return bool(self.start or self.end)

    @property
    def subject(self) -> tuple[str, int] | None:
        """The level and id of the one cluster or story asked about."""
        if self.cluster is not None:
            return "cluster", self.cluster
        return None if self.story is None else ("story", self.story)

    @property
    def level(self) -> str:
        """Of the groups listed."""
        return "story" if self.stories else "cluster"

    @property
    def in_date_order(self) -> bool:
        """Articles of different clusters have no scores to compare."""
        return self.by_date or self.story is not None or (self.articles and self.cluster is None)
