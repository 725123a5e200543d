"""The page's articles, and their counts a day, which are whole even where the articles are not.

An article's `group` is its event's row among the listed events; or else the number of those plus
its story's row; or else NO_GROUP.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core import ragged
from commonality_spark.report.budget import first_within, text_bytes
from commonality_spark.report.levels import clipped
from commonality_spark.report.packing import MISSING
from commonality_spark.store.reading import Run
from commonality_spark.store.stories import has_stories

MOST_ARTICLES, ARTICLE_BYTES = 150_000, 24_000_000
NO_GROUP = -1
_LONGEST_LINK, _LONGEST_SOURCE = 2000, 100


@dataclass(frozen=True)
class Articles:
    held: pa.Table  # group, date, title, source, reference, opening; in date order
    counts: pa.Table  # group, date, articles; of the whole run


def read_articles(run: Run, events: pa.Table, stories: pa.Table) -> Articles:
    """`events` and `stories` are those that the page lists."""
    columns = ["id", "cluster", "score", "title", "date", "time", "url", "source"]
    counts = _DayCounts()

    def candidates(batch: pa.Table) -> pa.Table:
        group, is_own = _groups_of(batch, events, stories)
        counts.add(group, batch["date"])
        # With its own group left out, an article would seem to have none.
        return _shown(batch, group).filter(is_own)

    sizes = np.concatenate([events["size"].to_numpy(), stories["size"].to_numpy()])
    order = partial(_fairest_first, sizes=sizes)
    batches = map(candidates, run.batches("assignments", columns + ["story"] * has_stories(run)))
    # First by number: an article's turn depends on the others, so bytes would depend on batches.
    held = first_within(batches, MOST_ARTICLES, order, lambda table: np.ones(len(table)))
    held = first_within([_with_openings(run, held)], ARTICLE_BYTES, order, _shown_bytes)
    in_order = pc.sort_indices(held, [(key, "ascending") for key in ("date", "time", "id")])
    return Articles(held.drop_columns(["id", "score", "time"]).take(in_order), counts.table())


def _groups_of(
    articles: pa.Table, events: pa.Table, stories: pa.Table
) -> tuple[np.ndarray, np.ndarray]:
    """Each article's group, and whether that is its own and not the nearest that is listed."""
    no_story = pa.nulls(len(articles), pa.int64())
    story_id = articles["story"] if "story" in articles.column_names else no_story
    event = pc.index_in(articles["cluster"], events["id"].combine_chunks())
    story = pc.add(pc.index_in(story_id, stories["id"].combine_chunks()), len(events))
    in_listed_story = pc.or_(story.is_valid(), story_id.is_null())
    is_own = pc.if_else(articles["cluster"].is_valid(), event.is_valid(), in_listed_story)
    group = pc.coalesce(event.cast(pa.int64()), story, NO_GROUP)
    return group.to_numpy(), is_own.to_numpy()


def _shown(articles: pa.Table, group: np.ndarray) -> pa.Table:
    """`reference` is the article's web address, or else its id."""
    url = articles["url"]
    is_link = pc.and_(
        pc.match_substring_regex(url, "(?i)^https?://"),
        pc.less_equal(pc.binary_length(url), _LONGEST_LINK),
    )
    return pa.table(
        {
            "id": articles["id"],
            "score": articles["score"],
            "group": group.astype(np.int32),
            "date": articles["date"],
            "time": articles["time"],
            "title": clipped(articles["title"]),
            "source": clipped(articles["source"], _LONGEST_SOURCE),
            "reference": pc.if_else(is_link.fill_null(False), url, articles["id"]),
        }
    )


def _shown_bytes(articles: pa.Table) -> np.ndarray:
    return text_bytes(articles.drop_columns(["id"]))


def _fairest_first(articles: pa.Table, sizes: np.ndarray) -> np.ndarray:
    """Every group's best article, and then more in proportion to the root of the group's size.

    Articles in no group come last.
    """
    keys = [("group", "ascending"), ("score", "descending"), ("id", "ascending")]
    rows = pc.sort_indices(articles, keys).to_numpy()
    group = articles["group"].to_numpy()[rows]
    turn = ragged.ranks(group) / np.sqrt(np.append(sizes, 1)[group])
    return rows[np.lexsort((turn, group == NO_GROUP))]


def _with_openings(run: Run, articles: pa.Table) -> pa.Table:
    """For an untitled article that represents its event, the run keeps an opening sentence."""
    opening = pa.nulls(len(articles), pa.string())
    is_untitled = pc.equal(articles["title"].fill_null(""), "")
    if pc.any(is_untitled).as_py():
        untitled = pc.if_else(is_untitled, articles["id"], None)
        for batch in run.batches("clusters", ["representatives"]):
            known = pc.list_flatten(batch["representatives"]).combine_chunks()
            row = pc.index_in(untitled, known.field("id"))
            opening = pc.coalesce(opening, known.field("headline").take(row))
    return articles.append_column("opening", clipped(opening))


class _DayCounts:
    """Articles by group and date, each pair packed in one number."""

    def __init__(self) -> None:
        self._keys, self._counts = np.empty(0, np.int64), np.empty(0, np.int64)

    def add(self, group: np.ndarray, date: pa.ChunkedArray) -> None:
        day = date.cast(pa.int32()).fill_null(MISSING).to_numpy().astype(np.int64)
        keys, counts = np.unique((group << 32) + (day - MISSING), return_counts=True)
        place = np.searchsorted(self._keys, keys)
        known = np.append(self._keys, np.iinfo(np.int64).max)[place] == keys
        self._counts[place[known]] += counts[known]
        self._keys = np.insert(self._keys, place[~known], keys[~known])
        self._counts = np.insert(self._counts, place[~known], counts[~known])

    def table(self) -> pa.Table:
        group, day = np.divmod(self._keys, 1 << 32)
        columns = {"group": group, "date": day + MISSING, "articles": self._counts}
        return pa.table({name: values.astype(np.int32) for name, values in columns.items()})
