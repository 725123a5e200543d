"""Which of the input's columns holds what: the candidates by name, and among them by value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from commonality_spark.ingest.archive import ARTICLE_SCHEMA, article_schema
from commonality_spark.ingest.column_names import (
    ROLES,
    SUMMARY,
    NameIndex,
    Tiers,
    called,
    plain_name,
)
from commonality_spark.ingest.dates import is_date
from commonality_spark.ingest.nesting import unwrapped
from commonality_spark.settings.input import AUTO, NO_COLUMN, InputSettings

_ESSENTIAL = ("id", "text")
_EMPTY, _ODD, _FIT = range(3)


@dataclass(frozen=True, eq=False)
class Layout:
    """The input's name for each role and then each kept column, None where it has none."""

    wanted: tuple[str, ...]
    names: tuple[str | None, ...]
    doubts: tuple[str, ...]
    problem: str | None  # why a row like this cannot be read

    @cached_property
    def found(self) -> dict[str, str]:
        return {role: name for role, name in zip(self.wanted, self.names, strict=True) if name}


class Columns:
    """The candidates for each role. A row's own values choose, so a null hides no full column."""

    def __init__(self, names: Sequence[str], settings: InputSettings) -> None:
        index = NameIndex(names, [*chain(*called(names, settings.text_column))])
        chosen = {role: chosen_column(role, settings) for role in ROLES}
        self.tiers: dict[str, Tiers] = {
            role: index.tiers(role)
            if name == AUTO
            else ()
            if name == NO_COLUMN
            else called(names, name)
            for role, name in chosen.items()
        }
        self.has_body = bool(self.tiers["text"] or self.tiers["sentences"])
        if settings.text_column == AUTO:
            self.tiers["text"] += index.tiers(SUMMARY)
        by_title = self.tiers["title"] and settings.text_column in (AUTO, NO_COLUMN)
        self.has_text = bool(self.has_body or self.tiers["text"] or by_title)
        self.role_count = sum(map(bool, self.tiers.values()))
        for name in kept_columns(settings):
            self.tiers[kept_role(name)] = tuple(tier[:1] for tier in called(names, name))
        self._contested = [
            (role, name)
            for role in ROLES
            if len(candidates := self.candidates(role)) > 1
            for name in candidates
        ]
        self._layouts: dict[tuple[int, ...], Layout] = {}

    def candidates(self, *roles: str) -> list[str]:
        return [name for role in roles for tier in self.tiers[role] for name in tier]

    def outermost(self, names: Iterable[str], roles: Iterable[str] | None = None) -> list[str]:
        """Those of a table's own columns that are candidates, or hold any."""
        paths = [f"{name}." for name in self.candidates(*(roles or self.tiers))]
        return [name for name in names if any(path.startswith(f"{name}.") for path in paths)]

    def layout(self, record: Mapping[str, Any]) -> Layout:
        fitness: tuple[int, ...] = ()
        if self._contested:
            fitness = tuple(_fitness(role, record[name]) for role, name in self._contested)
        if (layout := self._layouts.get(fitness)) is None:
            by_candidate = dict(zip(self._contested, fitness, strict=True))
            layout = self._layouts[fitness] = self._choose(by_candidate)
        return layout

    def _choose(self, fitness: dict[tuple[str, str], int]) -> Layout:
        found: dict[str, str | None] = {}
        doubts, problem = [], None
        for role, tiers in self.tiers.items():
            values = {name: fitness.get((role, name), _FIT) for name in self.candidates(role)}
            best = max([_ODD, *values.values()])
            fitting = [fit for tier in tiers if (fit := [n for n in tier if values[n] == best])]
            found[role] = next((tier[0] for tier in fitting if len(tier) == 1), None)
            if fitting and len(fitting[0]) > 1:
                doubts.append(_equal_claims(role, fitting[0]))
                problem = doubts.pop().rstrip(".") if role in _ESSENTIAL else problem
            elif role == "date":
                doubts += [
                    f"Dates are from {found[role]}. If {name} is the date of publication, pass"
                    f" --date-column {name}."
                    for name in chain(*fitting[1:])
                    if plain_name(name) == "date"
                ]
        if found["title"] == found["text"]:
            found["title"] = None
        if not self.has_text and not self.candidates("id", "title", "url"):
            problem = "none of an article's columns"
        return Layout(tuple(found), tuple(found.values()), tuple(doubts), problem)


@lru_cache(maxsize=4096)
def columns_of(names: tuple[str, ...], settings: InputSettings) -> Columns:
    """`names` are those of a flattened record."""
    return Columns(names, settings)


def kept_columns(settings: InputSettings) -> list[str]:
    return article_schema(settings.keep_columns).names[len(ARTICLE_SCHEMA) :]


def kept_role(name: str) -> str:
    return f"kept {name}"


def chosen_column(role: str, settings: InputSettings) -> str:
    return getattr(settings, f"{role}_column")


def _fitness(role: str, value: Any) -> int:
    value = unwrapped(value)
    if value is None or value != value or (type(value) is str and (not value or value.isspace())):
        return _EMPTY
    if role in ("date", "updated"):  # `published` may be a flag, or say "2 hours ago"
        return _FIT if is_date(value) else _ODD
    return _ODD if role == "text" and not isinstance(value, str | bytes | list) else _FIT


def _equal_claims(role: str, names: list[str]) -> str:
    return (
        f"Any of the columns {', '.join(names)} could be the {role}. Pass --{role}-column with the"
        " one to read" + (", after renaming the others." if len(set(names)) == 1 else ".")
    )
