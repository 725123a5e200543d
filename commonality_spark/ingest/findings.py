"""What tasks learn of the input besides its articles, for the driver to judge and to report."""

from collections import Counter
from dataclasses import dataclass, field, fields

Place = tuple[str, int]  # a file, and where a piece of it starts


@dataclass(frozen=True)
class Rejection:
    place: Place
    row: int  # within the piece
    id: str | None
    reason: str
    detail: str
    excerpt: str
    ambiguous_date: bool = False


@dataclass
class Findings:
    rejected: Counter[str] = field(default_factory=Counter)  # rows, by file
    unreadable: Counter[str] = field(default_factory=Counter)
    first_unreadable: dict[str, Rejection] = field(default_factory=dict)
    first_ambiguous: dict[str, Rejection] = field(default_factory=dict)
    rows: Counter[Place] = field(default_factory=Counter)  # blank ones too, to number the next
    read: Counter[str] = field(default_factory=Counter)  # rows that are not blank, by file
    counts: Counter[str] = field(default_factory=Counter)  # of rows, by what is to be told of them
    bad_dates: set[str] = field(default_factory=set)  # a few examples
    bad_ids: set[str] = field(default_factory=set)
    columns: set[tuple[str, str]] = field(default_factory=set)  # role and name
    doubts: set[str] = field(default_factory=set)
    names: dict[str, None] = field(default_factory=dict)  # every column seen, in order
    # JSON may leave out a null, so only the driver can tell that a file has no text column.
    files_with_body: set[str] = field(default_factory=set)
    names_beside_body: set[str] = field(default_factory=set)
    bodiless: dict[str, Counter[str]] = field(default_factory=dict)  # prose by file and column
    damaged: dict[str, str] = field(default_factory=dict)  # what stopped the reading of a file
    skipped: set[tuple[str, str]] = field(default_factory=set)  # why, and what

    def add(self, other: "Findings") -> None:
        for uri, lengths in other.bodiless.items():
            self.bodiless.setdefault(uri, Counter()).update(lengths)
        for part in fields(self):
            ours, theirs = getattr(self, part.name), getattr(other, part.name)
            if part.name.startswith("first_"):
                ours.update({uri: found for uri, found in theirs.items() if uri not in ours})
            elif part.name != "bodiless":
                ours.update(theirs)

    def rows_before(self) -> dict[Place, int]:
        """The rows of its file that come before each piece."""
        before, so_far = {}, Counter[str]()
        for place in sorted(self.rows):
            before[place] = so_far[place[0]]
            so_far[place[0]] += self.rows[place]
        return before
