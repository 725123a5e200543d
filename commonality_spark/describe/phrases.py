"""Naming a story by whole phrases of its salient terms.

There is no tagger, so a noun phrase is known by its boundaries: like a keyword in RAKE (Rose et
al. 2010), it often stands between stop words or punctuation, where a fragment does not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import regex

from commonality_spark.describe.alignment import Aligned
from commonality_spark.describe.wording import capitalised, is_in_capitals

Terms = tuple[int, ...]

LONGEST_PHRASE = 4  # terms
# A phrase's uses with a boundary at both ends: the fewest, and their least share of all its uses.
LEAST_WHOLE, LEAST_WHOLE_SHARE = 2, 0.15
LEAST_GOVERNED = 0.3  # the share of those after a stop word; a clause opens its headline instead
MOST_ALIKE = 0.6  # and the share of those after the very same words
SUBJECT_SHARE, SUBJECT_VERBS = 0.25, 4  # a subject opens many headlines, before various words
SUPPORT_POWER = 0.1
WORD_COST = 0.05  # a share of the headlines, so that "Corp" and "billionaire" are left off
LEAST_TOGETHER = 0.3  # the share of headlines with both of two names; synonyms are in none
PHRASE_OVER_NAMES = 0.7  # one phrase reads better, unless it weighs under this share of two names
# A name must weigh a share of the commonest terms. It falls with the number of headlines, since
# one of them seldom speaks for a long story.
KEY_TERMS, SIZES, LEAST_COVERAGE = 3, (50, 300), (0.65, 0.45)
_JOINTS = frozenset(("", " ", "-", "‐", "・", "·", "=", "＝", " & ", "'s ", "’s "))
_PARTICLE = re.compile(r" [a-z]{2} ")  # between capitals, as in "Bank of England"
_STOP_WORD = re.compile(r"""[^\W\d] ?(?=["'“‘「]?$)""")  # its last letter, at the end of a gap
_INFINITIVE = re.compile(r"\b[Tt]o $")  # in English; "to buy Orla" is no noun phrase
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


@dataclass
class _Uses:
    count: int = 0
    whole: list[str] = field(default_factory=list)  # as written, with a boundary at both ends
    governed: list[str] = field(default_factory=list)  # what precedes those after a stop word
    opening: list[str] = field(default_factory=list)  # as written, before a headline's next word
    next_terms: set[int] = field(default_factory=set)

    def stands_whole(self, is_name: bool) -> bool:
        often = len(self.whole) >= max(LEAST_WHOLE, LEAST_WHOLE_SHARE * self.count)
        if not often or not (is_name or len(self.governed) >= LEAST_GOVERNED * len(self.whole)):
            return False
        # "Stars" is only the end of a phrase if it mostly follows "Dancing with the".
        alike = max(Counter(self.governed).values(), default=0)
        return alike <= max(LEAST_WHOLE, MOST_ALIKE * len(self.whole))

    def is_subject(self, headlines: int) -> bool:
        various = len(self.next_terms) >= max(SUBJECT_VERBS, len(self.opening) ** 0.5)
        return various and len(self.opening) >= SUBJECT_SHARE * headlines


@dataclass(frozen=True)
class _Phrase:
    terms: Terms
    written: str
    support: int
    is_name: bool


def phrase_name(headlines: list[Aligned], salient: set[int], is_name: np.ndarray) -> str:
    """A phrase, or two names that headlines use together; nothing if neither says enough."""
    held = [salient.intersection(headline.terms) for headline in headlines]
    counts = Counter(term for terms in held for term in terms)

    def weight(terms: Terms) -> float:
        return sum(counts[term] / len(headlines) - WORD_COST for term in terms)

    def go_together(one: Terms, other: Terms) -> bool:
        both = sum(not (terms.isdisjoint(one) or terms.isdisjoint(other)) for terms in held)
        return set(one).isdisjoint(other) and both >= LEAST_TOGETHER * len(headlines)

    phrases = _noun_phrases(headlines, salient, is_name)
    ranked = sorted(phrases, key=lambda each: -weight(each.terms) * each.support**SUPPORT_POWER)
    # One word, such as "Japan", says too little.
    options = [[phrase] for phrase in ranked if len(phrase.terms) > 1][:1]
    names = [phrase for phrase in ranked if phrase.is_name]
    options += [[names[0], each] for each in names if go_together(names[0].terms, each.terms)][:1]
    commonest = tuple(term for term, _ in counts.most_common(KEY_TERMS))
    needed = weight(commonest) * np.interp(len(headlines), SIZES, LEAST_COVERAGE)
    weights = [sum(weight(phrase.terms) for phrase in option) for option in options]
    for option, total in zip(options, weights, strict=True):
        if total >= max(needed, PHRASE_OVER_NAMES * max(weights)) > 0:
            comma = "、" if _IDEOGRAPH.search(option[0].written) else ", "
            return capitalised(comma.join(phrase.written for phrase in option))
    return ""


def _noun_phrases(
    headlines: list[Aligned], salient: set[int], is_name: np.ndarray
) -> Iterator[_Phrase]:
    for terms, uses in _uses(headlines, salient, is_name).items():
        named = all(is_name[term] for term in terms)
        if uses.stands_whole(named):
            spellings = Counter(uses.whole)
        elif len(terms) > 1 and uses.is_subject(len(headlines)):
            spellings = Counter(uses.opening)
        else:
            continue
        if len(set(terms)) == len(terms):
            written = max(spellings, key=lambda text: (not is_in_capitals(text), spellings[text]))
            yield _Phrase(terms, written, spellings.total(), named)


def _uses(headlines: list[Aligned], salient: set[int], is_name: np.ndarray) -> dict[Terms, _Uses]:
    uses: dict[Terms, _Uses] = defaultdict(_Uses)
    for headline in headlines:
        words, gaps = headline.words, headline.gaps
        joined = [False, *map(_is_joint, words, gaps[1:], words[1:]), False]
        for start, end in _spans(headline.terms, joined, salient):
            found = uses[tuple(headline.terms[start:end])]
            found.count += 1
            if joined[start] or (joined[end] and start > 0):
                continue
            if not is_name[headline.terms[start]] and _INFINITIVE.search(gaps[start]):
                continue
            written = words[start] + "".join(gaps[at] + words[at] for at in range(start + 1, end))
            if joined[end]:
                found.opening.append(written)
                found.next_terms.add(headline.terms[end])
            else:
                found.whole.append(written)
                if before := _STOP_WORD.search(gaps[start]):
                    previous = "".join(words[start - 1 : start]) if before[0][-1] == " " else ""
                    found.governed.append((previous + before[0]).lower())
    return uses


def _spans(terms: list[int], joined: list[bool], salient: set[int]) -> Iterator[tuple[int, int]]:
    """Every run of salient words; `joined` says whether each word continues from the last."""
    start = 0
    for at, term in enumerate(terms):
        if term not in salient:
            start = at + 1
            continue
        start = start if joined[at] else at
        for first in range(max(start, at + 1 - LONGEST_PHRASE), at + 1):
            yield first, at + 1


def _is_joint(before: str, gap: str, after: str) -> bool:
    return gap in _JOINTS or (
        before[0].isupper() and after[0].isupper() and bool(_PARTICLE.fullmatch(gap))
    )
