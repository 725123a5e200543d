"""HTML, entities, Markdown links and addresses, as feeds and scrapers leave them in text."""

import html
import re
from html.entities import html5

from lxml import etree

# Angle brackets alone prove nothing: wires write tickers as <MXTR.O>, <B> and <Pan Ocean>.
_HTML = re.compile(
    r"</[a-zA-Z][\w:-]*>|<!--|<(?i:br|hr)\s*/?>|<(?:p|div|li|b|i|em|strong|span)>|<P>"
    r"|<[a-zA-Z][\w:-]*\s+[\w:-]+\s*=\s*[\"'\w/#\\]"
)
_NOT_TEXT = ("head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "button")
_BLOCKS = (
    *("address", "article", "aside", "blockquote", "br", "dd", "div", "dt", "figcaption"),
    *("figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "p", "pre"),
    *("section", "td", "th", "tr"),
)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,31});")
_ESCAPINGS = 3  # each program that passes a feed on may escape it again
_BRACKETS = re.compile(
    r"""\[ (?: (?P<label>[^][]{0,300}) \]\( (?:https?:|mailto:|[/#]) [^()\n]{0,2000} \)  # Markdown
        | /[a-z_]{1,20} \] | [a-z_]{1,20} (?:\ [\w-]+)? = [^][\n]{1,500} \]            # shortcodes
        | (?:url|img|quote|embed|caption) \] | [biu] \] (?=[^[]{1,300}\[/) )""",
    re.VERBOSE,
)
_IMAGE = re.compile(r"!\[[^][]{0,300}\]\([^()\n]{0,2000}\)")
_ADDRESS = re.compile(r"https?://[!-~]*[\w/=]", re.ASCII)


def without_markup(text: str) -> str:
    # Looking for one character is many times faster than any pattern.
    for _ in range(_ESCAPINGS):
        if "<" in text:
            text = _CDATA.sub("", text) if "<![CDATA[" in text else text
            text = _text_of(text) if _HTML.search(text) else text
        if "&" not in text or ";" not in text or not _ENTITY.search(text):
            break
        text = _ENTITY.sub(_character, text)
    if "[" in text:
        text = _BRACKETS.sub(r"\g<label>", _IMAGE.sub("", text))
    return _ADDRESS.sub("", text) if "/" in text and "://" in text else text


def _character(entity: re.Match[str]) -> str:
    # `html.unescape` would read the "&reg" of "&region;" as an entity.
    name = entity[0][1:]
    return html.unescape(entity[0]) if name[0] == "#" else html5.get(name, entity[0])


def _text_of(markup: str) -> str:
    """What a browser would show, with a blank line between blocks."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(f"<html>{markup}".encode(), parser)
    etree.strip_elements(root, *_NOT_TEXT, with_tail=False)
    pieces = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        pieces.append("\n\n" if element.tag in _BLOCKS else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    return "\n\n".join(filter(None, map(str.strip, "".join(pieces).split("\n\n"))))
