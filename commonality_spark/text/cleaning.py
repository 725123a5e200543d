"""An article less what is not news. Each step is described in docs/cleaning.md."""

from collections.abc import Callable, Container

from commonality_spark.text.credits import without_opening_credits, without_sign_offs
from commonality_spark.text.markup import without_markup
from commonality_spark.text.notices import is_notices_title, without_notices
from commonality_spark.text.titles import headline_of, tokens_of, without_slug, without_tags


def plain_title(title: str) -> str:
    """With its tags, which only the whole archive can tell from its headline."""
    return without_slug(without_markup(title).strip())


def plain_article(title: str, text: str, split: Callable[[str], list[str]]) -> tuple[str, str]:
    """The title, still with its tags, and the text. `split` cuts a text into sentences."""
    title, text = plain_title(title), without_markup(text).strip()
    if not title and _is_headline(text, split):
        text = without_slug(without_opening_credits(text, is_headline=True))
    else:
        text = without_sign_offs(without_opening_credits(text, is_headline=False))
    report = without_notices(text, split)
    return "" if text and not report and is_notices_title(title) else title, report


def untagged(
    title: str, text: str, prefixes: Container[str], suffixes: Container[str]
) -> tuple[str, str]:
    """A plain title and text less the title's tags, also where the text repeats the title."""
    tagged = title or headline_of(text)
    headline = without_tags(tagged, prefixes, suffixes)
    if headline == tagged:
        return title, text
    line = headline_of(text)
    if line and (not title or tokens_of(line) == tokens_of(title)):
        text = headline + text[len(line) :]
    return title and headline, text


def _is_headline(text: str, split: Callable[[str], list[str]]) -> bool:
    return text == headline_of(text) and not text.endswith(".") and len(split(text)) == 1
