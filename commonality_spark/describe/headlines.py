"""Choosing the headline that says what happened."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.core.sentences import Sentences
from commonality_spark.describe.members import Members

# Forms that mark a sidebar, a comment or a preview, and the factor of each. They only rank a
# group's headlines against each other, so a form that all of them have changes nothing.
_FORMS = {
    r"^[^:：]{2,24}(?:: |：)|^[\[【]|^[A-Z][A-Z ]{5,}-\pL": 0.45,  # a label or a speaker before it
    r"[?？]|(?:\.\.\.|…)$": 0.5,  # a question, or cut short
    r".{25}(?:: | -)[^:]{2,30}$": 0.75,  # a source after it
    # In English: an explainer, a document, a forecast, a price move and a reaction.
    r"(?i)^(?:how|why|what|who|when|where)\b": 0.6,
    r"(?i)\b(?:statement|text|excerpts|letter|testimony|remarks|comments|facts|list)\b": 0.55,
    r"(?i)\b(?:may \pL+|could|might|seen|expected|likely|set to|ahead of|looms?|awaits?)\b": 0.7,
    r"(?i)\b(?:shares|stocks?|futures|markets|spreads|yields|swaps|Wall St(?:reet)?)\b": 0.65,
    r"(?i)\b(?:says?|sees|urges|welcomes|hails|praises|slams|reacts?)\b": 0.8,
}
PROSE = 0.1  # the factor of a sentence that is no title
FEWEST_TERMS, MOST_TERMS = 4, 9  # a headline outside these is marked down
DAY_POWER = 0.25  # previews and follow-ups come on the quieter days
LENGTH_POWER = 0.55  # the main report is longer than an alert or a reaction
SCORE_POWER, LEAST_SCORE = 0.35, 0.001  # and closer to the profile


def title_forms(titles: pa.ChunkedArray) -> np.ndarray:
    """Each title's factor. They are read as given, since cleaning takes their labels off."""
    titles = pc.utf8_trim_whitespace(titles.fill_null(""))
    factor = np.where(pc.equal(titles, "").to_numpy(), PROSE, 1.0)
    for pattern, weight in _FORMS.items():
        factor[pc.match_substring_regex(titles, pattern).to_numpy()] *= weight
    return np.maximum(factor, PROSE).astype(np.float32)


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
    standing = (
        that_day[day] ** DAY_POWER
        * np.diff(articles.article_term_starts)[rows] ** LENGTH_POWER
        * np.maximum(members.score, LEAST_SCORE) ** SCORE_POWER
    )
    merit = (
        centrality[member, position]
        * standing[member]
        * np.where(position == 0, form[member], PROSE / (1 + position))
        * np.minimum(np.minimum(terms / FEWEST_TERMS, MOST_TERMS / terms), 1)
    )
    best = np.zeros(group.max(initial=0) + 1)
    np.maximum.at(best, group[member], merit)
    tied = np.flatnonzero(merit == best[group[member]])
    chosen = tied[ragged.ranks(group[member[tied]]) == 0]
    return group[member[chosen]], sentence[chosen]
