"""An article less what is not news. Each step is described in docs/cleaning.md."""

from collections.abc import Callable, Container

from commonality_spark.text.credits import without_opening_credits, without_sign_offs
from commonality_spark.text.markup import without_markup
from commonality_spark.text.notices import without_notices
from commonality_spark.text.titles import headline_of, tokens_of, without_slug, without_tags


def plain_title(title: str) -> str:
    """With its tags, which only the whole archive can tell from its headline."""
    return without_slug(without_markup(title).strip())


def plain_text(text: str, titled: bool, split: Callable[[str], list[str]]) -> str:
    """`split` cuts a text into sentences."""
    text = without_markup(text).strip()
    is_headline = not titled and text == headline_of(text) and len(split(text)) == 1
    if is_headline and not text.endswith("."):
        return without_slug(without_opening_credits(text, is_headline=True))
    text = without_sign_offs(without_opening_credits(text, is_headline=False))
    return without_notices(text, split)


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
