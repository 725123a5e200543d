"""The names under which an article's parts usually come, and where in a nested record."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

BODY, SUMMARY = "text", "summary"
# In tiers, best first. Two names of one tier have an equal claim.
_TIERS = {
    "id": ["id", "articleid docid documentid storyid newsid", "guid uuid"],
    "title": [
        *("title", "headline articletitle", "headlinetext titletext webtitle"),
        *("newstitle newsheadline storytitle", "headlines titles heading"),
    ],
    BODY: [
        *("text", "body content maintext fulltext bodytext articletext articlebody", "article"),
        "articlecontent fullcontent textcontent contenttext newstext storytext plaintext",
        *("pagecontent newscontent storybody", "document", "contentencoded contenthtml bodyhtml"),
    ],
    "sentences": ["sentences"],
    "date": [
        "published publishedat publisheddate publishdate datepublished datepublish pubdate"
        " publicationdate publishedtime publishtime",
        "webpublicationdate publishedon publishedutc publisheddatetime publicationtime pubtime"
        " firstpublished timepublished",
        *("date", "datetime timestamp created createdat", "isodate createdutc seendate"),
    ],
    "updated": [
        "updated",
        "updatedat modified modifiedat datemodified lastmodified lastupdated",
        "datemodify dateupdated",
    ],
    "url": ["url", "link weburl articleurl permalink"],
    "source": ["source", "publisher publication outlet sourcename", "site domain sourcedomain"],
    "label": ["label"],
    "parent": ["parent"],
    SUMMARY: [
        *("description", "summary", "abstract", "shortdescription", "leadparagraph", "lead"),
        *("contentsnippet", "snippet", "excerpt", "teaser", "standfirst", "trailtext", "desc"),
    ],
}
_RANKS = {
    name: (part, rank)
    for part, tiers in _TIERS.items()
    for rank, tier in enumerate(tiers)
    for name in tier.split()
}
ROLES = tuple(part for part in _TIERS if part != SUMMARY)
# Objects whose fields are the article's own, and things beside it that have texts of their own.
_ENVELOPE = re.compile(r"(?i)_source|meta|metadata|fields|attributes|properties|data")
_OTHER_THING = re.compile(
    r"(author|byline|creator|user|image|photo|thumbnail|media|video|caption|comment|related|section"
    r"|topic|tag|keyword|theme|person|location|organi[sz]ation|copyright|error|feature)s?"
    r"|(link|reference|attachment|enclosure)s|categor(y|ies)|entities|people|(quoted|retweeted)status"
)

Tiers = tuple[tuple[str, ...], ...]


@lru_cache(maxsize=1 << 14)
def plain_name(name: str) -> str:
    return re.sub(r"[\s_.:@-]+", "", name.casefold())


def part_called(name: str) -> str | None:
    """The role, or SUMMARY, that a name suggests wherever it stands."""
    known = _RANKS.get(plain_name(name)) or _RANKS.get(plain_name(name.rpartition(".")[2]))
    return known[0] if known else None


@lru_cache(maxsize=1 << 14)
def is_about_other_thing(name: str) -> bool:
    return any(_OTHER_THING.fullmatch(plain_name(step)) for step in name.split("."))


def called(names: Sequence[str], wanted: str) -> Tiers:
    """The exact name, or failing that its other spellings."""
    found = [name for name in names if name == wanted] or [
        name for name in names if name and plain_name(name) == plain_name(wanted)
    ]
    return (tuple(found),) if found else ()


class NameIndex:
    """A record's recognised names. They are sought around the text, and in envelopes there."""

    def __init__(self, names: Sequence[str], text_names: Collection[str] = ()) -> None:
        present = set(names)
        self._known = [(*found, name) for name in names if (found := _recognised(name, present))]
        holders = [*map(_parent, text_names), *self._text_holders(), ""]
        self._home = holders[0]

    def _text_holders(self) -> list[str]:
        """The likeliest first: the outermost with a body, or failing that with any text."""
        texts = [
            (part != BODY, holder, name)
            for part, _, holder, name in self._known
            if part in (BODY, SUMMARY, "title") and _may_hold_article(holder)
        ]
        holders = {holder for _, holder, _ in texts}  # `article` may hold the text, or be it
        ranked = ((lesser, _depth(at), at) for lesser, at, name in texts if name not in holders)
        return [holder for _, _, holder in sorted(ranked)]

    def tiers(self, part: str) -> Tiers:
        ranked: dict[tuple[int, bool, int, bool], list[str]] = {}
        for its_part, rank, holder, name in self._known:
            if its_part == part and self._is_near(holder) and not _is_within(self._home, name):
                nearness = (holder != self._home, _depth(holder))
                is_variant = rank > 0 or name.rpartition(".")[2] != part
                ranked.setdefault((rank, *nearness, is_variant), []).append(name)
        return tuple(tuple(ranked[key]) for key in sorted(ranked))

    def _is_near(self, holder: str) -> bool:
        while _ENVELOPE.fullmatch(holder.rpartition(".")[2]):
            holder = _parent(holder)
        return not holder or _is_within(self._home, holder)


def _recognised(name: str, present: Collection[str]) -> tuple[str, int, str] | None:
    """Its part, its tier, and the object that holds it."""
    holder, _, last = name.rpartition(".")
    if holder not in present and (whole := _RANKS.get(plain_name(name))):  # as in pub.date
        return *whole, ""
    known = _RANKS.get(plain_name(last))
    return (*known, holder) if known else None


def _may_hold_article(holder: str) -> bool:
    steps = (step for step in holder.split(".") if not _ENVELOPE.fullmatch(step))
    parts = set(map(part_called, steps))
    return parts <= {None, BODY} and not is_about_other_thing(holder)


def _is_within(path: str, outer: str) -> bool:
    return f"{path}.".startswith(f"{outer}.")


def _parent(path: str) -> str:
    return path.rpartition(".")[0]


def _depth(holder: str) -> int:
    return holder.count(".") + bool(holder)
