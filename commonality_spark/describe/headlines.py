"""Choosing the headline that says what happened."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.clustering.result import NO_ARTICLE
from commonality_spark.core import ragged
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.members import Members

# Forms that mark a sidebar, a comment or a preview, and the factor of each. They only rank a
# group's headlines against each other, so a form that all of them have changes nothing.
_FORMS = {
    r"^[^:：]{2,24}(?:: |：)|^[\[【]|^[A-Z][A-Z ]{5,}- ?\pL": 0.06,  # a label or a speaker
    r"[?？]|(?:\.\.\.|…)$|.{25}(?:: | [-–—|])[^:]{2,30}$": 0.35,  # a question, a cut or a source
    # In English: a feature, a document or an official's view ("Bank's Lee ...").
    r"^\S+['’]s [A-Z]|(?i:^(?:how|why|what|who|when|where|the|an?|for|in|with|as|here|these)\b"
    r"|\b(?:statement|text|excerpts|letter|testimony|remarks|comments|speech|facts|list"
    r"|takeaways|explained)\b)": 0.13,
    # A forecast.
    r"(?i)\b(?:may \pL+|could|might|should|if|seen|expected|(?:un)?likely|set to|ahead of|looms?"
    r"|awaits?|to (?:say|speak|meet|attend|discuss|decide|vote|announce))\b": 0.33,
    # A price move.
    r"(?i)^(?:\S+ )?(?:shares|stocks?|futures|markets?|bonds|spreads|yields|swaps|investors"
    r"|analysts?|Wall St(?:reet)?)\b|\b(?:(?:rise|gain|climb|jump|surge|soar|fall|drop|slip|slide"
    r"|sink|tumble)s?|up|down) (?:on|as|after)\b": 0.55,
    # A reaction.
    r"(?i)\b(?:says?|sees|urges|wants|calls for|welcomes|hails|praises|slams|blames|denies|defends"
    r"|reacts?)\b": 0.65,
}
PROSE = 0.02  # the factor of a sentence that is no title
COPIED = 1.8  # the main report is the one that is updated and reprinted
FEWEST_TERMS, MOST_TERMS = 4, 9  # a headline outside these is marked down
TERMS_POWER = 1.5  # since a shorter one agrees more, and a longer one covers more
DAY_POWER = 0.3  # previews and follow-ups come on the quieter days
# The main report is longer than an alert or a reaction, but not than a feature or a transcript.
LENGTH_POWER, ADDED_TERMS, LONGEST_BODY = 1.4, 50, 500
SCORE_POWER, LEAST_SCORE = 0.35, 0.001  # it is also closer to the profile


def title_forms(titles: pa.ChunkedArray) -> np.ndarray:
    """Each title's factor. They are read as given, since cleaning takes their labels off."""
    titles = pc.utf8_trim_whitespace(titles.fill_null(""))
    factor = np.where(pc.equal(titles, "").to_numpy(), PROSE, 1.0)
    for pattern, weight in _FORMS.items():
        factor[pc.match_substring_regex(titles, pattern).to_numpy()] *= weight
    return np.maximum(factor, PROSE).astype(np.float32)


def favour_copied(title_form: np.ndarray, duplicate_of: np.ndarray) -> np.ndarray:
    """`title_form`, raised for the articles that have copies. Both are by article number."""
    favoured = title_form.copy()
    favoured[duplicate_of[duplicate_of != NO_ARTICLE]] *= COPIED  # once, however many they are
    return favoured


def choose_headlines(
    articles: Sentences,
    rows: np.ndarray,
    members: Members,
    centrality: np.ndarray,
    form: np.ndarray,
    days: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The groups that have a sentence to be named by, and those sentences of `articles`.

    The other arguments have a row a member; `form` is that of its first sentence.
    """
    group = members.group
    member, position = np.nonzero(centrality)
    sentence = articles.article_starts[rows[member]] + position
    terms = np.diff(articles.sentence_starts)[sentence]
    cells = group.astype(np.int64) << 32 | days.view(np.uint32)
    _, day, that_day = np.unique(cells, return_inverse=True, return_counts=True)
    first, end = articles.article_starts[rows], articles.article_starts[rows + 1]
    body = articles.sentence_starts[end] - articles.sentence_starts[np.minimum(first + 1, end)]
    standing = (
        that_day[day] ** DAY_POWER
        * (ADDED_TERMS + np.minimum(body, LONGEST_BODY)) ** LENGTH_POWER
        * np.maximum(members.score, LEAST_SCORE) ** SCORE_POWER
    )
    merit = (
        centrality[member, position]
        * standing[member]
        * np.where(position == 0, form[member], PROSE / (1 + position))
        * np.minimum(np.minimum(terms / FEWEST_TERMS, MOST_TERMS / terms), 1) ** TERMS_POWER
    )
    best = np.zeros(group.max(initial=0) + 1)
    np.maximum.at(best, group[member], merit)
    tied = np.flatnonzero(merit == best[group[member]])
    chosen = tied[ragged.ranks(group[member[tied]]) == 0]
    return group[member[chosen]], sentence[chosen]
