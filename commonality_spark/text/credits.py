"""Bylines and datelines before a report, and sign-offs after it."""

import re

import regex

_DASH = r"(?:\.?\ ?[-–—―]{1,3})"
_WORD = r"\p{Lu}[\p{L}\p{M}.'’/-]*+"
_PARTICLE = r"(?:and|und|et|y|e|i|en|og|och|и|&|de|del|da|do|di|la|van|von|der|am|al|of|the|for)"
_NAMES = rf"{_WORD} (?: [,;]?\ ++ (?:{_PARTICLE}\ ++){{0,2}} {_WORD} ){{1,14}}"
_BY = r"(?i:(?:written\ |posted\ |story\ )?by|von|par|por|per|di|door|af|av|autor|автор|текст)"
_ROLE = r"(?i:writer|reporter|correspondent|editor|contributor|staff)s?"
_PLACE = rf"{_WORD} (?: ,?\ (?:{_PARTICLE}\ )? {_WORD} ){{0,3}}"
_CAPITALS = r"\p{Lu}[\p{Lu}.'’/-]{2,}+ (?:\ \p{Lu}[\p{Lu}.'’/-]++){0,3}"
_DATE = r"(?: \p{L}{3,9}\.?\ \d\d? | \d\d?\.? (?:\ (?:de\ )?\p{L}{3,10}\.?)? ) (?:,?\ \d{4})?"
_AGENCY = r"\( [^()\n]{2,40} \)"

_BYLINE = rf"""
    {_BY}:?\ ++ {_NAMES} (?: ,?\ (?:\p{{L}}++\ )?{_ROLE} | \ ?[|/,(–-][^\n.]{{1,60}} (?=\n) )?
        (?: \.?\ *+\r?\n | (?<=\p{{Ll}}{{3}}\.)\ | \.\ | \ [|–—-]\  )
    | (?i:(?:last\ |first\ )?(?:published|posted|updated))\b [^\n\d]{{0,24}} \d [^\n]{{4,60}}
        (?<=\d|[AaPp]\.?[Mm]\.?|[A-Z]T|UTC) \ *+\r?\n
    | \( (?:Adds|Updates|Corrects|Recasts|Repeats|Refiles|Rewrites) \b [^()]{{1,200}} \)
"""
_AGENCY_DATELINE = rf"""
    (?: (?:{_BY}\ ++{_NAMES}\ ++)? {_PLACE} (?:,?\ ++{_DATE})? ,?\ *+ )?
        {_AGENCY} (?:\ *+{_DASH} | \ ?:) \ *+ (?: {_CAPITALS},\ {_DATE} \ {_DASH}\ )?
        (?!\p{{Ll}}++\b)
    | (?: {_CAPITALS} (?:,\ {_PLACE})? \ )? \( \p{{Lu}}[\p{{L}}\d\ /.]{{1,24}} \) \ ?
        (?=["“]?\p{{Lu}})
    | {_CAPITALS},\ {_DATE} \s
        (?: {_DASH} (?:\ {_WORD}){{1,3}}? (?<=\.) | /[^/\n]{{2,30}}/ (?:\.|\ {_DASH}) ) \s
    | [(\[] \p{{Hangul}}[^()\[\]\n]{{0,20}} = [^()\[\]\n]{{2,20}} [)\]] (?:[^=\n]{{2,30}}=)?
    | 【 [^】\n]{{0,24}} (?:[=＝电電讯訊]|共同|時事|聯合|记者|記者|报道|報導) [^】\n]{{0,16}} 】
    | [\[［] [^\]］\n]{{1,20}} 日 [^\]］\n]{{1,12}} [\]］] \s? [-－]
    | [\p{{Han}}\w]{{2,16}}? \d\d?月\d\d?日 (?:电|電|讯|訊|消息) [\s：:，]?
        (?:[（(][^）)\n]{{2,30}}[）)])?
"""
_PLACE_DATELINE = rf"""
    (?=\S{{3}})
    (?: {_PLACE} (?:,\ {_DATE})? (?: \ ?[—―]\ ? | \ ?--\ ? | \.?\ [-–]\ | \.[-–]\ ? )
        | {_WORD} (?:\ {_WORD})? (?:,\ {_DATE})? :\  )
    (?= ["“«„¿]?[\p{{Lu}}\d] (?:[^\n]{{110}}|[^\n]*\p{{Ll}}\.) )  # prose, and not a headline
"""
_OPENING = regex.compile(
    rf"[\s\u200b]*+ (?: {_AGENCY_DATELINE} | {_BYLINE} | {_PLACE_DATELINE} ) \s*+", regex.VERBOSE
)
# Every opening credit has one of these early on, and most leads have none.
_MARK = re.compile(r"[(\[:\n|—―–/\u3000-\uffef-]")
_OPENS_BYLINE = re.compile(rf"{_BY}\b")
_MARKED = 100  # characters
_HEADLINE_OPENING = regex.compile(rf"\s*+ (?: {_AGENCY_DATELINE} ) \s*+", regex.VERBOSE)
_HEAD_LINES, _HEAD = 4, 400  # a headline or a caption may stand before the credits

_CREDIT = r"""
    (?i: (?:additional\ )? (?:reporting|writing|editing|compiled) (?:\ and\ \w+)? \ by
        | reportage\ de | édité\ par | reporte\ de | reportagem\ de | bericht\ von )\b
"""
_BRACKETED_CREDIT = re.compile(rf"\(\ ?{_CREDIT} [^)]* \)*", re.VERBOSE)
_SIGN_OFF = regex.compile(
    rf"""
    [-–—(\ ]*+ (?: (?:{_CREDIT}|(?:Edited|Written|Translated)\ by) \ ++ \p{{Lu}}
        | (?:©|Copyright\ (?:©|\(c\)|\d{{4}})) | (?i:all\ rights\ reserved)
        | (?:Follow|Contact|Reach|E-?mail|Write\ to)\ [^@"“]{{0,80}} (?:@\w|\ on\ (?:Twitter|X)\b)
        | To\ contact\ the\ (?:reporter|editor|author|writer)
        | The\ post\ .{{5,300}}\ (?:appeared\ first|first\ appeared)\ on\ \S
        | (?:Read\ more|Continue\ reading|Weiterlesen|Lire\ la\ suite|Leer\ más) \W*+$
        | (?:责任编辑|責任編輯|编辑|来源) [：:]
        | [\w.-]++@[\w.-]++ \W*+$ )
    | \p{{Lu}} .*+ (?<= \ contributed
        (?:\ to\ this\ (?:report|story|article) | \ reporting) (?:\ from\ [^.]{{2,60}})? \.? )
    | (?<=\p{{L}}{{4}}\.\s{{1,4}}) [A-Za-z]{{2,8}} (?:/[A-Za-z]{{2,8}})* $   # dpa/mm
    | (?:[-–—]{{1,2}}\ ?|(?:By|With)\ ) {_NAMES} $
    """,
    regex.VERBOSE,
)
# Matched backwards from the text's end.
_ASIDE = regex.compile(
    r"(?r)(?<=[.!?。！？\n][\"”’»」]?\s*|[)）]\s*)[(（](?:[^()（）]|\([^()]{0,80}\)){1,700}[)）]"
)
_TRUNCATED = regex.compile(r"(?r)(?:\S{0,30}(?:…|\.\.\.)\s?)?\[\+\d+ chars\]|\[(?:…|\.\.\.)\]")
_SENTENCE_START = regex.compile(r"(?r)\n|(?:\p{Ll}{2}|\d|\))[.!?][\"”’]? |。")
_TAIL, _MOST_SIGN_OFFS = 800, 8


def without_opening_credits(text: str, is_headline: bool) -> str:
    """In a headline, "Kelby: ..." is the subject, so only an agency's dateline goes."""
    pattern = _HEADLINE_OPENING if is_headline else _OPENING
    start = 0
    for _ in range(_HEAD_LINES):
        marked = _MARK.search(text, start, start + _MARKED) or _OPENS_BYLINE.match(text, start)
        found = marked and pattern.match(text, start, start + _HEAD)
        if found and found.end() < len(text):
            text = text[:start] + text[found.end() :]
        elif not (start := text.find("\n", start + 1, _HEAD) + 1):
            break
    return text


def without_sign_offs(text: str) -> str:
    """A text's only sentence is never a sign-off."""
    bracket = text.rfind("(", -_TAIL)
    if bracket > 0 and (credit := _BRACKETED_CREDIT.match(text, bracket)):
        text = text[:bracket] + text[credit.end() :]
    for _ in range(_MOST_SIGN_OFFS):
        text = text.rstrip()
        start = _sign_off_start(text)
        if not start:
            break
        text = text[:start]
    return text


def _sign_off_start(text: str) -> int | None:
    tail = max(len(text) - _TAIL, 0)
    if text.endswith("]") and (mark := _TRUNCATED.match(text, tail)):
        return mark.start()
    # Brackets after the last sentence hold a credit, unless they hold a sentence themselves.
    aside = text.endswith((")", "）")) and _ASIDE.match(text, tail)
    if aside and (not aside[0].endswith((".)", "。）")) or _SIGN_OFF.match(aside[0])):
        return aside.start()
    boundary = _SENTENCE_START.search(text, tail)
    return boundary.end() if boundary and _SIGN_OFF.match(text, boundary.end()) else None
