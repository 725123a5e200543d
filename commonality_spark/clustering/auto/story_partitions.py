"""Articles shuffled so that one partition holds a story and its events. Each travels once."""

from dataclasses import dataclass

import numpy as np

from commonality_spark.clustering.by_term import ArticleBlock
from commonality_spark.core import ragged, selection
from commonality_spark.core.placement import NO_CLUSTER
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks, Shared

MOST_MEMBERS = 10_000  # a larger group is counted by an even sample, which one task can hold


@dataclass(frozen=True)
class Layout:
    """The groups of all levels, numbered in one series, and where they and the articles go."""

    groups: np.ndarray  # int32 [level, article]: NO_CLUSTER too for one outside its group's sample
    level: np.ndarray  # by group
    sizes: np.ndarray  # by group, before sampling
    group_partition: np.ndarray
    article_partition: np.ndarray  # where it is scored; a large group's sample holds a copy

    @staticmethod
    def of(levels: list[np.ndarray], days: np.ndarray, count: int) -> "Layout":
        """A level is each article's group or NO_CLUSTER; the later ones have the larger groups."""
        counts = np.array([level.max(initial=NO_CLUSTER) + 1 for level in levels])
        groups = np.stack(levels).astype(np.int32)
        groups += np.where(groups == NO_CLUSTER, 0, ragged.starts_of(counts)[:-1, None])
        sizes = np.bincount(groups[groups != NO_CLUSTER], minlength=counts.sum())
        # An article goes with its largest group that is held whole, or else alone.
        unit = len(sizes) + np.arange(len(days))
        for level in groups:
            unit = np.where(np.append(sizes <= MOST_MEMBERS, False)[level], level, unit)
            level[~_sampled(level)] = NO_CLUSTER
        # In time order, as the input often is, so that most of the shuffle's pieces are empty.
        by_day = np.argsort(days, kind="stable")
        _, first, unit_of, size = np.unique(
            unit[by_day], return_index=True, return_inverse=True, return_counts=True
        )
        order = np.argsort(first)
        of_unit = np.empty(len(size), np.int32)
        of_unit[order] = (np.cumsum(size[order]) - size[order] / 2) * count // max(len(days), 1)
        of_article = np.empty(len(days), np.int32)
        of_article[by_day] = of_unit[unit_of]
        of_group = np.zeros(len(sizes) + 1, np.int32)
        for level in groups:
            of_group[level] = of_article
        return Layout(
            groups, np.arange(len(levels)).repeat(counts), sizes, of_group[:-1], of_article
        )


@dataclass(frozen=True)
class StoryBlock:
    partition: int
    numbers: np.ndarray
    sets: Sentences

    def own(self, layout: Layout) -> ArticleBlock:
        """Without the copies."""
        rows = np.flatnonzero(layout.article_partition[self.numbers] == self.partition)
        return self.numbers[rows], self.sets.take(rows) if len(rows) < len(self.sets) else self.sets

    def members(self, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """The group and the row of each member of this partition's groups, by group."""
        groups = layout.groups[:, self.numbers]
        is_here = np.append(layout.group_partition == self.partition, False)
        level, rows = np.nonzero(is_here[groups])
        order = np.argsort(groups[level, rows], kind="stable")
        return groups[level, rows][order], rows[order]


def by_story(sets: Blocks[ArticleBlock], layout: Shared[Layout], count: int) -> Blocks[StoryBlock]:
    return sets.exchange(_split, count, layout).map(_joined)


def _sampled(level: np.ndarray) -> np.ndarray:
    """A mask of at most MOST_MEMBERS of each group, at even steps of their numbers."""
    starts, order = selection.group(level + 1, level.max(initial=0) + 2)
    size = np.diff(starts)[level[order] + 1]
    sampled = np.empty(len(level), bool)
    sampled[order] = ragged.ranks(level[order]) * MOST_MEMBERS % size < MOST_MEMBERS
    return sampled


def _split(block: ArticleBlock, count: int, layout: Layout) -> list[StoryBlock | None]:
    numbers, sets = block
    groups, own = layout.groups[:, numbers], layout.article_partition[numbers]
    wanted = np.where(groups == NO_CLUSTER, own, np.append(layout.group_partition, 0)[groups])
    cells = np.unique(np.vstack([own, wanted]).astype(np.int64) << 32 | np.arange(len(numbers)))
    rows = np.split(cells & 0xFFFFFFFF, (cells >> 32).searchsorted(np.arange(1, count)))
    return [
        StoryBlock(partition, numbers[sent], sets.take(sent)) if len(sent) else None
        for partition, sent in enumerate(rows)
    ]


def _joined(pieces: list[StoryBlock]) -> StoryBlock:
    return StoryBlock(
        pieces[0].partition,
        np.concatenate([piece.numbers for piece in pieces]),
        Sentences.concatenate([piece.sets for piece in pieces]),
    )
