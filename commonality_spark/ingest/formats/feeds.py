"""RSS and Atom feeds."""

import io
import re
from typing import Any

from commonality_spark.ingest.formats.piece import Piece, Records, Skipped, read_document
from commonality_spark.settings.input import InputSettings

_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")


def read_feed(piece: Piece, settings: InputSettings) -> Records:
    import feedparser

    with piece.open() as stream:
        content = read_document(stream)
    # As a stream: feedparser takes a string or bytes for an address or a file's name.
    feed = feedparser.parse(io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version") and not feed.entries:
        yield 0, Skipped("in XML that is neither RSS nor Atom")
        return
    # It forgives a stray & or <, as feeds need, and so an early end too.
    is_cut = feed.bozo and not _END.search(content)
    yield from enumerate(map(_article, feed.entries[:-1] if is_cut else feed.entries), 1)
    if is_cut:
        raise OSError("it ends in the middle of the feed")


def _article(entry: Any) -> dict[str, Any]:
    fields = dict(entry)  # without the aliases, which warn
    texts = [content["value"] for content in fields.get("content", ())]
    return {
        "id": fields.get("id"),
        "title": fields.get("title"),
        "text": max(texts, key=len, default=None) or fields.get("summary"),
        "date": fields.get("published") or fields.get("updated"),
        "updated": fields.get("updated"),
        "url": fields.get("link"),
        "source": fields.get("source", {}).get("title"),
    }
