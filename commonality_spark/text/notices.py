"""Consent, paywall and browser notices, which a scraper saves in place of the report.

A notice names its subject and speaks to the reader; a report on cookies or paywalls does only
the first. Notices in other words are left to `clustering/auto/boilerplate.py`.
"""

from collections.abc import Callable
from itertools import compress

import regex

# Parts of words, in lower case.
_SUBJECTS = (
    *("cookie", "javascript", "adblock", "ad block", "ad-block", "captcha", "browser"),
    *("subscri", "abonn", "abbona", "suscri", "suscrí", "assinante", "prenumer", "подпис"),
    *("sign in", "log in", "free article", "free account", "有料会員", "会員登録", "订阅", "구독"),
)
_TO_THE_READER = regex.compile(
    r"""
    \b(?: you | your | please | we\ use | we\ and\ our | (?:this|our)\ (?:web)?site
        | (?:continue|keep)\ reading | to\ (?:continue|read|unlock) | subscribe\ (?:now|today)
        | already\ an?\ | this\ (?:article|story|content)\ is | (?:subscribers|members)\ only
        | wir\ (?:verwenden|nutzen|und\ unsere) | (?:diese|unsere)r?\ (?:web)?s(?:ei|i)te | bitte
        | weiter(?:zu)?lesen | sie\ sind\ bereits | dieser\ artikel
        | vous | votre | vos | nous\ (?:utilisons|et\ nos) | ce\ site | cet\ article
        | utilizamos | usamos | utilitzem | este\ (?:sitio|site) | (?:seguir|continuar)\ le[ye]?ndo
        | suscríbete | ya\ eres | exclusivo\ para | você | subscriu-te
        | utilizziamo | usiamo | questo\ (?:sito|articolo) | abbonati\ (?:per|ora) | sei\ già
        | (?:wij|we)\ gebruiken | deze\ (?:web)?site | dit\ artikel | verder\ te\ lezen
        | vi\ (?:bruger|bruker|använder) | log+a?\ in[dn]? \ (?:for|för) | l[æeä]sa?e?\ vid[ea]re
        | używamy | ta\ strona | мы\ используем | вы | чтобы\ (?:продолжить|читать) )\b
    | この記事は | 続きを | 当サイト | 本网站 | 继续阅读 | 您 | 하세요
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_REPORTED = regex.compile(r"[“„«\"].{25}|\b(?:said|says|told|sagte|déclaré|dijo|detto|disse)\b")
# Words that are common beside a notice, though alone they would not prove one.
_RELATED = regex.compile(
    r"(?i)accept|consent|privacy|advertis|partners|settings|unlimited|cancel|akzept|zustimm"
    r"|einwillig|datenschutz|acept|accett|privacidad|publicit|publicidad"
)
_EDGE = 120  # characters at each end, in which a notice gives itself away
_LONGEST = 3000  # characters; beside a longer report, a notice weighs little


def without_notices(text: str, split: Callable[[str], list[str]]) -> str:
    if len(text) > _LONGEST or not _has_subject(f"{text[:_EDGE]} {text[-_EDGE:]}"):
        return text
    sentences = [each for line in text.splitlines() for each in split(line) if each.strip()]
    notice = [_is_notice(sentence) for sentence in sentences]
    if not any(notice):
        return text
    # The rest of a notice stands next to the sentence that proves it.
    for step, order in ((-1, range(1, len(notice))), (1, range(len(notice) - 2, -1, -1))):
        for at in order:
            notice[at] |= notice[at + step] and _continues_notice(sentences[at])
    for sentence in compress(sentences, notice):
        text = text.replace(sentence.strip(), "", 1)
    return text.strip()


def _has_subject(text: str) -> bool:
    return any(map(text.lower().__contains__, _SUBJECTS))


def _is_notice(sentence: str) -> bool:
    addressed = _has_subject(sentence) and _TO_THE_READER.search(sentence)
    return bool(addressed) and not _REPORTED.search(sentence)


def _continues_notice(sentence: str) -> bool:
    cued = _has_subject(sentence) or _TO_THE_READER.search(sentence)
    return bool(cued or _RELATED.search(sentence)) and not _REPORTED.search(sentence)
