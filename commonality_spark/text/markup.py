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
    parser = etree.HTMLParser(target=_VisibleText(), encoding="utf-8", huge_tree=True)
    text = etree.fromstring(f"<html>{markup}".encode(), parser)
    return "\n\n".join(filter(None, map(str.strip, text.split("\n\n"))))


class _VisibleText:
    """A parser's target. A tree would lose what is nested very deep or follows `</html>`."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._hidden = 0  # open elements that show no text

    def start(self, tag: str, attributes: object) -> None:
        self._hidden += tag in _NOT_TEXT
        self.data("\n\n" if tag in _BLOCKS else "")

    def end(self, tag: str) -> None:
        self._hidden -= tag in _NOT_TEXT
        self.data("\n\n" if tag in _BLOCKS else "")

    def data(self, text: str) -> None:
        if not self._hidden:
            self._pieces.append(text)

    def close(self) -> str:
        return "".join(self._pieces)
