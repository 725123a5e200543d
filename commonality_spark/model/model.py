"""A run's saved clusters, which place new articles as the run placed its own."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.placement import NO_CLUSTER, NO_DAY, ONE_OFF, REASONS, Placement
from commonality_spark.core.spans import PartsByDay, days_of
from commonality_spark.model import saved, schemas
from commonality_spark.model.earlier_formats import read_earlier
from commonality_spark.model.groups import Clusters
from commonality_spark.model.part import Part
from commonality_spark.model.part_files import part_files, read_parquet, read_part
from commonality_spark.model.schemas import MODEL
from commonality_spark.model.texts import Text, article_batches
from commonality_spark.settings.input import InputSettings
from commonality_spark.store.reading import Run, open_run
from commonality_spark.text.analyser import Analyser

# An article that fits no saved cluster need not be a one-off: its event may be new.
ASSIGN_REASONS = tuple("new" if code == ONE_OFF else name for code, name in enumerate(REASONS))
_MOST_DECODED_BYTES = 100_000_000  # the parts held decoded, by the size of their files

log = logging.getLogger("commonality_spark")


@dataclass(frozen=True)
class Assignment:
    """Where one article belongs."""

    cluster: int | None
    score: float  # the similarity to that cluster, or else to the nearest
    reason: str | None  # why there is no cluster: "new", "no_text" or "no_terms"
    name: str | None
    label: str | None  # from `train`
    story: int | None = None  # an article with no cluster may have one
    story_name: str | None = None
    new_group: str | None = None  # such as "new-1", which holds only within one call
    new_group_name: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`Model.load(run).assign(texts)` places articles without Spark.

    It has a part for each stretch of days, which is decoded when an article first needs it.
    """

    clusters: Clusters
    stories: Clusters
    by_day: PartsByDay
    part_files: dict[int, dict[str, bytes]]
    source: str  # names it in an error
    _parts: dict[int, Part] = field(default_factory=dict)

    @staticmethod
    def load(run: str | os.PathLike[str] | Run, days: Sequence[int] | None = None) -> "Model":
        """The model of a run folder, or of a store's latest run.

        With `days`, it reads only what it needs to place articles of those days.
        """
        opened = run if isinstance(run, Run) else open_run(run)
        return Model.from_files(lambda name: opened.read_bytes(f"{MODEL}/{name}"), opened.uri, days)

    @staticmethod
    def from_files(
        read: Callable[[str], bytes], source: str, days: Sequence[int] | None = None
    ) -> "Model":
        """The inverse of `files`."""
        with saved.damage_reported(source):
            document = saved.read_document(read)
            by_day = saved.parts_by_day(document)
            if document["format_version"] < 3:
                part, clusters, stories = read_earlier(document, read)
                files = {0: part_files(part)}
            else:
                clusters, stories = (
                    read_parquet(read(f"{name}.parquet")) for name in ("clusters", "stories")
                )
                needed = set(by_day.parts)
                if days is not None and NO_DAY not in days:
                    needed = set(by_day.of(np.array(days)).tolist())
                files = {part: saved.read_part_files(read, part) for part in sorted(needed)}
            model = Model(Clusters.of(clusters), Clusters.of(stories), by_day, files, source)
        _ = model.newest_part  # so that damage to the part most used shows at once
        return model

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The name and contents of each file of `model/`."""
        for part, files in self.part_files.items():
            for name, data in files.items():
                yield f"{schemas.part_folder(part)}/{name}", data
        clusters, stories = (
            self.clusters.table(schemas.CLUSTERS),
            self.stories.table(schemas.STORIES),
        )
        yield from saved.top_files(self.by_day, clusters, stories).items()

    def __repr__(self) -> str:
        return f"Model({len(self.clusters.id):,} clusters, {len(self.stories.id):,} stories)"

    def __getstate__(self) -> dict[str, Any]:
        """Only the encoded parts are broadcast."""
        return self.__dict__ | {"_parts": {}}

    def part(self, number: int) -> Part:
        if number not in self._parts:
            while sum(map(self._encoded_size, self._parts)) > _MOST_DECODED_BYTES:
                del self._parts[next(iter(self._parts))]
            with saved.damage_reported(self.source):
                part = read_part(self.part_files[number].__getitem__)
            self._parts[number] = part.only(self.clusters.id, self.stories.id)
        return self._parts[number]

    @property
    def newest_part(self) -> Part:
        """By its days: the highest number may be that of a late article's stretch."""
        return self.part([each for each in self.by_day.parts if each in self.part_files][-1])

    @property
    def analyser(self) -> Analyser:
        return self.newest_part.analyser

    @property
    def labels(self) -> list[str] | None:
        return None if self.clusters.label is None else self.clusters.label.to_pylist()

    def assign(
        self, texts: Iterable[Text], settings: InputSettings | None = None, *, group: bool = False
    ) -> list[Assignment]:
        """Place each text: a string, or a mapping with `text` and maybe `title` and `date`.

        `settings` say how to read the mappings, where the defaults will not do. With `group`, the
        new texts are also grouped with each other, so an answer then depends on the other texts.
        """
        self.warn_of_new_versions()
        batches = article_batches(texts, settings)
        if group:
            return self._assigned_and_grouped(batches)
        return [each for batch in batches for each in self._assignments(self.place(batch)[0])]

    def place(self, articles: pa.Table) -> tuple[Placement, np.ndarray]:
        """And which are the run's own. The groups are rows of `clusters` and `stories`.

        An article is placed by the part of its day, and an undated one by the part it fits best.
        """
        days = days_of(articles["date"])
        own_part = self.by_day.of(days)
        offers: list[tuple[np.ndarray, np.ndarray, Placement]] = []
        for number in self.part_files:
            # Only its own part may recognise an article: an older one remembers an older answer.
            for recognise in (True, False):
                chosen = (
                    own_part == number if recognise else (own_part != number) & (days == NO_DAY)
                )
                if chosen.any() or not (len(days) or offers):
                    offered = articles if chosen.all() else articles.filter(chosen)
                    placement, known = self.part(number).place(offered, recognise)
                    placement = self._renumbered(placement, self.part(number))
                    offers.append((np.flatnonzero(chosen), known, placement))
        rows, known = (np.concatenate([offer[i] for offer in offers]) for i in (0, 1))
        every = Placement.concatenate([placement for _, _, placement in offers])
        in_story = np.where(every.story == NO_CLUSTER, 0, 1 + every.story_score)
        in_cluster = np.where(every.cluster == NO_CLUSTER, 0, 1 + every.score)
        order = np.lexsort((-every.score, -in_story, -in_cluster, ~known, rows))
        best = order[np.unique(rows[order], return_index=True)[1]]
        return every.take(best), known[best]

    def warn_of_new_versions(self) -> None:
        """Another stemmer or sentence splitter may find other terms than the run did."""
        versions = self.newest_part.versions
        changed = [
            f"{name} {versions[name]} (now {version})"
            for name, version in self.analyser.versions().items()
            if versions.get(name, version) != version
        ]
        if changed:
            log.warning("The model was made with %s; scores may differ.", ", ".join(changed))

    def _encoded_size(self, number: int) -> int:
        return sum(map(len, self.part_files[number].values()))

    def _assigned_and_grouped(self, batches: Iterable[pa.Table]) -> list[Assignment]:
        from commonality_spark.model.new_groups import group_here, unplaced  # slow to import

        answers: list[Assignment] = []
        places: dict[str, int] = {}
        left = []
        for articles in batches:
            placement, known = self.place(articles)
            # Texts may share an id, so each is known by its place, after the id that orders them.
            ids = [f"{id}\0{at}" for at, id in enumerate(articles["id"].to_pylist(), len(answers))]
            places |= dict(zip(ids, count(len(answers))))
            left.append(unplaced(articles.set_column(0, "id", pa.array(ids)), placement, known))
            answers += self._assignments(placement)
        if answers:
            groups = group_here(pa.concat_tables(left), self.newest_part)
            names = {row["new_group"]: row["name"] for row in groups.table.to_pylist()}
            for id, group in zip(*groups.members.to_pydict().values(), strict=True):
                at = places[id]
                answers[at] = replace(answers[at], new_group=group, new_group_name=names[group])
        return answers

    def _renumbered(self, placement: Placement, part: Part) -> Placement:
        """A cluster's story is the one it has now, whatever it was when the part was made."""
        clusters = self.clusters.rows(np.append(part.cluster_ids, NO_CLUSTER))
        story = self.stories.rows(np.append(part.story_ids, NO_CLUSTER))[placement.story]
        cluster = clusters[placement.cluster]
        placed = cluster != NO_CLUSTER
        story[placed] = self.stories.rows(self.clusters.story[cluster[placed]])
        return replace(
            placement,
            cluster=cluster,
            member_cluster=clusters[placement.member_cluster],
            nearest=clusters[placement.nearest],
            story=story,
        )

    def _assignments(self, placement: Placement) -> Iterator[Assignment]:
        def column(values: pa.Array | None, group: np.ndarray) -> list[Any]:
            if values is None:
                return [None] * len(group)
            return values.take(pa.array(group, mask=group == NO_CLUSTER)).to_pylist()

        return map(
            Assignment,
            column(pa.array(self.clusters.id), placement.cluster),
            placement.score.tolist(),
            [ASSIGN_REASONS[code] or None for code in placement.reason],
            column(self.clusters.name, placement.cluster),
            column(self.clusters.label, placement.cluster),
            column(pa.array(self.stories.id), placement.story),
            column(self.stories.name, placement.story),
        )
