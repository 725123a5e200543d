"""Consent, paywall and browser notices, which a scraper saves in place of the report.

A notice names its subject in the site's own voice; a report on cookies or paywalls only names it.
Notices in other words are left to `clustering/auto/boilerplate.py`.
"""

from collections.abc import Callable
from itertools import compress

import regex

# Parts of words, in lower case.
_SUBJECTS = (
    *("cookie", "javascript", "adblock", "ad block", "ad-block", "captcha", "browser"),
    *("subscri", "abonn", "abbona", "suscri", "suscrí", "assinante", "prenumer", "подпис"),
    *("sign in", "log in", "free a", "have permission", "有料会員", "会員登録", "订阅", "구독"),
)
_SITES_VOICE = regex.compile(
    r"""
    \b(?: please | we\ use | we\ and\ our | (?:this|our)\ (?:web)?site | by\ (?:clicking|continuing)
        | (?:continue|keep)\ reading | to\ continue(?=\W*$) | ^\W*to\ (?:continue|read|view)
        | ^\W*(?:subscribe|sign\ in|log\ in|register|enable|disable|accept|become\ a)
        | ^\W*already\ (?:an?|have) | this\ (?:article|story|content)\ is
        | you(?:\ have|['’]ve)\ (?:reached|read|used) | you\ (?:do\ not|don['’]t)\ have\ permission
        | (?:checking|in)\ your\ browser(?=\W*$|\ before) | your\ browser\ (?:is|does)
        | wir\ (?:verwenden|nutzen|und\ unsere) | (?:diese|unsere)r?\ (?:web)?s(?:ei|i)te | bitte
        | weiter(?:zu)?lesen | sie\ sind\ bereits | dieser\ artikel
        | veuillez | \w+ez-vous | vous\ êtes\ déjà | nous\ (?:utilisons|et\ nos) | ce\ site
        | cet\ article | utilizamos | usamos | utilitzem | este\ (?:sitio|site|artículo|contenido)
        | (?:seguir|continuar|continue)\ le(?:ye)?ndo | suscríbete | ya\ eres | subscriu-te
        | utilizziamo | usiamo | questo\ (?:sito|articolo) | abbonati\ (?:per|ora) | sei\ già
        | (?:wij|we)\ gebruiken | deze\ (?:web)?site | dit\ artikel | verder\ te\ lezen
        | vi\ (?:bruger|bruker|använder) | l[æeä]sa?e?\ vid[ea]re | denn[ae]\ artik\w+
        | używamy | ta\ strona | мы\ используем | чтобы\ (?:продолжить|читать) )\b
    | この記事は | 続きを | 当サイト | 本网站 | 继续阅读 | 하세요
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_REPORTED = regex.compile(r"[“„«\"].{25}|\b(?:said|says|told|sagte|déclaré|dijo|detto|disse)\b")
# Common beside a notice, though alone they would not prove one.
_RELATED = regex.compile(
    r"""
    \b(?: you | your | we | our | wir | unsere\w* | (?-i:(?<=\w\ )Sie|Ihre\w*) | vous | votre | vos
        | nuestr\w+ | puedes? | você | nostr[aeio] | puoi | onze | uw | du | вы )\b | 您
    | accept | akzept | acept | accett | unlimited | cancel\ any | privacy\ (?:policy|settings)
    | cookie\ (?:policy|settings)
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_PAGE_TITLE = regex.compile(
    r"(?i)access denied|just a moment|attention required|forbidden|are you a |before you "
    r"|bevor sie |avant de |antes de |privacy|consent|datenschutz"
)
_EDGE = 120  # characters at each end, in which a notice gives itself away
_LONGEST = 3000  # characters; beside a longer report, a notice weighs little
_LONGEST_PROMPT = 40  # characters of a button or of a page's title


def without_notices(text: str, split: Callable[[str], list[str]]) -> str:
    if len(text) > _LONGEST or not _has_subject(f"{text[:_EDGE]} {text[-_EDGE:]}"):
        return text
    sentences = [each for line in text.splitlines() for each in split(line) if each.strip()]
    notice = list(map(_is_notice, sentences))
    # The rest of a notice stands next to the sentence that proves it.
    for step, order in ((-1, range(1, len(notice))), (1, range(len(notice) - 2, -1, -1))):
        for at in order:
            notice[at] |= notice[at + step] and _continues_notice(sentences[at])
    for sentence in compress(sentences, notice):
        text = text.replace(sentence.strip(), "", 1)
    return text.strip()


def is_notices_title(title: str) -> bool:
    """Of a page that holds only a notice: whether the title is the page's and not the report's."""
    cued = _PAGE_TITLE.match(title) or _SITES_VOICE.search(title)
    return bool(cued) and len(title) <= _LONGEST_PROMPT


def _has_subject(text: str) -> bool:
    return any(map(text.lower().__contains__, _SUBJECTS))


def _is_notice(sentence: str) -> bool:
    voiced = _has_subject(sentence) and _SITES_VOICE.search(sentence)
    return bool(voiced) and not _REPORTED.search(sentence)


def _continues_notice(sentence: str) -> bool:
    is_prompt = len(sentence) <= _LONGEST_PROMPT and _has_subject(sentence)
    cued = is_prompt or _SITES_VOICE.search(sentence) or _RELATED.search(sentence)
    return bool(cued) and not _REPORTED.search(sentence)
