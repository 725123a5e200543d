"""Which language an article is in, by Compact Language Detector 2."""

from collections import Counter
from collections.abc import Sequence

import pycld2
import regex

from commonality_spark.settings.analysis import SEGMENTED

_GLANCE, _LOOK = 80, 3000  # characters
_LEAST_PERCENT = 50
_LEAST_BYTES = 80  # on less, the detector is often sure and wrong
_REFUSED = regex.compile(r"[\p{Cc}\p{Cn}\p{Cs}]")  # the detector raises on these

# The detector's own spellings, and near twins between which it would scatter one newspaper.
_SAME_AS = {
    **{"zh-Hant": "zh", "iw": "he", "jw": "jv"},
    **{"hr": "sr", "bs": "sr", "sr-ME": "sr", "ms": "id", "nn": "no", "sco": "en", "gl": "es"},
}


def detect(title: str | None, text: str | None) -> tuple[str | None, int]:
    """The language, or None where the detector is unsure, and the bytes of letters it saw."""
    opening = _REFUSED.sub(" ", f"{(title or '')[:_LOOK]} {(text or '')[:_LOOK]}")
    reliable, size, ((_, code, percent, _), *_) = pycld2.detect(opening, True)
    code = _SAME_AS.get(code, code)
    reliable |= code in SEGMENTED  # a few Latin names make it doubt what the script proves
    if not reliable or percent < _LEAST_PERCENT or code == "un" or code.startswith("xx"):
        return None, size
    return code, size


def main_language(detected: Sequence[str | None]) -> str:
    """The commonest, unless hardly any article is in a language at all, as with codes or tables."""
    votes = Counter(sorted(filter(None, detected))).most_common(1)
    return votes[0][0] if votes and votes[0][1] * 10 >= len(detected) else "en"


def article_language(main: str, title: str | None, text: str | None) -> str:
    """`main`, unless the article is confidently in another language."""
    if _glance(text or title or "") == main:
        return main
    code, size = detect(title, text)
    other_script = code in SEGMENTED and main not in SEGMENTED
    return code if code and (size >= _LEAST_BYTES or other_script) else main


def _glance(text: str) -> str | None:
    """Settles nearly every article of a one-language archive at a tenth of the cost."""
    middle = min(len(text), _LOOK) // 2  # either place alone may hold only a byline or a link
    try:
        _, code, percent, _ = pycld2.detect(
            f"{text[:_GLANCE]} {text[middle : middle + _GLANCE]}", True
        )[2][0]
    except pycld2.error:
        return None
    return code if percent >= 90 else None
