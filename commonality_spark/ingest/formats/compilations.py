"""Noticing many articles in one text or page, as the news databases export them."""

import re
from collections import Counter

from commonality_spark.errors import InputError

# Lines that stand once in each article of such an export.
_MARKER = re.compile(
    r"(?im)^[^\S\n]*+(?:"
    r"(?P<counted>\d+ (?:of|von|de|van|di|sur) \d+ do[ck]ument\w*"
    r"|(?:do[ck]ument\w*|article|artikel|record) \d+ (?:of|von|de|van|di|sur) \d+)"
    r"|(?P<end>end of document)"
    r"|(?P<accession>(?-i:Do[ck]umento? (?=\w*\d)[A-Z]\w{2,30}))"
    r"|(?P<field>(?:load-date|proquest document id|accession number):.{1,60})"
    r")[^\S\n]*$"
)
_MANY_LINES = 10
_TAG = re.compile(r"<[^<>]*>")


def refuse_compilation(text: str, is_html: bool = False) -> None:
    markers = [*_MARKER.finditer(_TAG.sub("\n", text) if is_html else text)]
    for kind, count in Counter(marker.lastgroup for marker in markers).most_common(1):
        if count > 1:
            example = next(marker[0].strip() for marker in markers if marker.lastgroup == kind)
            raise InputError(
                f'it holds {count:,} articles, marked by lines such as "{example}", and a text or'
                " HTML file is read as one. Export them as CSV or Excel, or a file for each."
            )


def refuse_many_lines(uri: str, text: str) -> None:
    if (lines := sum(bool(line.strip()) for line in text.splitlines())) >= _MANY_LINES:
        raise InputError(
            f"The {lines:,} lines of {uri} are read as one article, which cannot be clustered. If"
            ' each is an article, add a first line "text" and pass --input-format tsv. Otherwise'
            " save a file for each article."
        )
