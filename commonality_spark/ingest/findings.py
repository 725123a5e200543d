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


@dataclass
class Findings:
    rejections: list[Rejection] = field(default_factory=list)
    rows: Counter[Place] = field(default_factory=Counter)  # blank ones too, to number the next
    read: Counter[str] = field(default_factory=Counter)  # rows that are not blank, by file
    counts: Counter[str] = field(default_factory=Counter)  # "before", "after", "bad_date", "bad_id"
    bad_dates: set[str] = field(default_factory=set)  # a few examples
    bad_ids: set[str] = field(default_factory=set)
    columns: set[tuple[str, str]] = field(default_factory=set)  # role and name
    doubts: set[str] = field(default_factory=set)
    names: dict[str, None] = field(default_factory=dict)  # every column seen, in order
    # JSON may leave out a null, so only the driver can tell that a file has no text column.
    files_with_text: set[str] = field(default_factory=set)
    names_beside_text: set[str] = field(default_factory=set)
    textless: dict[str, dict[str, int]] = field(default_factory=dict)  # lengths by file and name

    def add(self, other: "Findings") -> None:
        self.rejections += other.rejections
        for part in fields(self)[1:]:
            getattr(self, part.name).update(getattr(other, part.name))
