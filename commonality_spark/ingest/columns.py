"""Which of the input's columns holds what."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from commonality_spark.errors import InputError
from commonality_spark.ingest.archive import ARTICLE_SCHEMA, article_schema
from commonality_spark.settings.input import AUTO, NO_COLUMN, InputSettings

# After a role's own name come these, in tiers; the first tier with a match decides.
_OTHER_NAMES = {
    "id": ["articleid docid documentid storyid newsid", "guid uuid"],
    "title": ["headline articletitle"],
    "text": ["body content maintext fulltext bodytext articletext articlebody", "article"],
    "sentences": [],
    "date": [
        "published publishedat publisheddate publishdate datepublished datepublish pubdate"
        " publicationdate publishedtime publishtime",
        "datetime timestamp created createdat",
    ],
    "updated": ["updatedat modified modifiedat datemodified lastmodified lastupdated"],
    "url": ["link weburl articleurl permalink"],
    "source": ["publisher publication outlet sourcename", "site domain sourcedomain"],
    "label": [],
    "parent": [],
}
ROLES = tuple(_OTHER_NAMES)
_ESSENTIAL = ("id", "text")


@dataclass(frozen=True)
class Layout:
    """The input's name for each role and then each kept column, None where it has none."""

    wanted: tuple[str, ...]
    names: tuple[str | None, ...]
    doubts: tuple[str, ...]

    @cached_property
    def found(self) -> dict[str, str]:
        return {role: name for role, name in zip(self.wanted, self.names, strict=True) if name}

    @cached_property
    def has_text(self) -> bool:
        return any(self.names[ROLES.index(role)] for role in ("text", "sentences"))


@lru_cache(maxsize=4096)
def layout_of(names: tuple[str, ...], settings: InputSettings) -> Layout:
    found: dict[str, str | None] = {}
    doubts = []
    for role in ROLES:
        matches = _matches(names, role, settings)
        found[role] = matches[0] if len(matches) == 1 else None
        if len(matches) > 1:
            doubts.append(
                f"Any of the columns {', '.join(matches)} could be the {role}. Pass"
                f" --{role}-column with the one to read"
                + (", after renaming the others." if len(set(matches)) == 1 else ".")
            )
            if role in _ESSENTIAL:
                raise InputError(doubts[-1])
    if found["title"] == found["text"]:
        found["title"] = None
    kept = kept_columns(settings)
    kept_names = (next(iter(_called(names, name)), None) for name in kept)
    return Layout((*ROLES, *map(kept_role, kept)), (*found.values(), *kept_names), tuple(doubts))


def kept_columns(settings: InputSettings) -> list[str]:
    return article_schema(settings.keep_columns).names[len(ARTICLE_SCHEMA) :]


def kept_role(name: str) -> str:
    return f"kept {name}"


def chosen_column(role: str, settings: InputSettings) -> str:
    return getattr(settings, f"{role}_column")


def could_hold(name: str, role: str, settings: InputSettings) -> bool:
    return bool(_matches([name], role, settings))


def missing_column(
    place: str, wanted: str, names: Collection[str], option: str, instead: str = "NAME"
) -> InputError:
    listed = ", ".join(name[:40] for name in list(names)[:30] if name)
    quoted = instead if re.fullmatch(r"[\w.-]+", instead) else repr(instead)
    return InputError(
        f'{place} has no column "{wanted}"; it has: {listed}. Pass --{option} {quoted}.'
    )


def missing_text(
    place: str, names: Collection[str], settings: InputSettings, longest: str = "NAME"
) -> InputError:
    wanted = "text" if settings.text_column in (AUTO, NO_COLUMN) else settings.text_column
    return missing_column(place, wanted, names, "text-column", longest)


def _matches(names: Sequence[str], role: str, settings: InputSettings) -> list[str]:
    chosen = chosen_column(role, settings)
    if chosen != AUTO:
        return [] if chosen == NO_COLUMN else _called(names, chosen)
    tiers = (
        [name for name in names if _plain(name) in tier.split()] for tier in _OTHER_NAMES[role]
    )
    return _called(names, role) or next(filter(None, tiers), [])


def _called(names: Sequence[str], wanted: str) -> list[str]:
    exact = [name for name in names if name == wanted]
    return exact or [name for name in names if name and _plain(name) == _plain(wanted)]


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]+", "", name.casefold())
