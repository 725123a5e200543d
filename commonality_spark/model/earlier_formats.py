"""Reading a model of format 1 or 2: one part, whose document names the file of each array."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from commonality_spark.core.calendar import Calendar
from commonality_spark.core.placer import Placer, Stories
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.model import part_files, schemas
from commonality_spark.model.part import Part
from commonality_spark.text.analyser import FIRST_REVISION

_FORMAT_1_ANALYSER = {"revision": FIRST_REVISION, "title_prefixes": (), "title_suffixes": ()}
_FORMAT_1_MOST_BOILERPLATE = 0.95

Stored = dict[str, Any]


def read_earlier(document: Stored, read: Callable[[str], bytes]) -> tuple[Part, pa.Table, pa.Table]:
    """Its part, clusters and stories. In format 1, each cluster is a story of its own."""

    def table(array: Stored) -> pa.Table:
        return part_files.read_parquet(read(array["file"]))

    def array(owner: Stored, name: str) -> np.ndarray:
        return part_files.array_of(table(owner[name])[name])

    def profiles(level: Stored) -> Profiles:
        stored = level["profiles"]
        return part_files.profiles_of(table(stored["first"]), stored["count"], "cluster")

    def calendar(level: Stored) -> Calendar | None:
        if not (stored := level["calendar"]):
            return None
        limits = ["only_day"] * 2 if "only_day" in stored else ["first_day", "last_day"]
        return Calendar(*(array(stored, name) for name in ("starts", "days", "shares", *limits)))

    def stories_of(level: Stored) -> Stories:
        return Stories(
            array(level, "parent"), profiles(level), array(level, "floor"), calendar(level)
        )

    stored = document["placer"]
    preparation, upper, known = stored["preparation"], stored.get("stories"), stored.get("known")
    placer = Placer(
        preparation=Preparation(
            first_term=preparation["first_term"],
            longest_sentence=preparation["longest_sentence"],
            boilerplate=array(preparation, "boilerplate"),
            most_boilerplate=preparation.get("most_boilerplate", _FORMAT_1_MOST_BOILERPLATE),
        ),
        profiles=profiles(stored),
        floor=array(stored, "floor"),
        member_floor=array(stored, "member_floor"),
        linear=stored["linear"],
        shortlist=stored["shortlist"],
        calendar=calendar(stored),
        nested=stored["nested"],
        stories=stories_of(upper) if upper else None,
        known=part_files.known_of(table(known["fingerprint"])) if known else None,
    )
    clusters = table(document["clusters"]["id"])
    stories = table(document["stories" if "stories" in document else "clusters"]["id"])
    part = Part(
        placer=placer,
        vocabulary=part_files.vocabulary_of(table(document["vocabulary"]["terms"]), "terms"),
        analyser=part_files.analyser_of(_FORMAT_1_ANALYSER | document["analyser"]),
        versions=document["versions"],
        cluster_ids=part_files.array_of(clusters["id"]),
        story_ids=part_files.array_of(stories["id"]),
    )
    labels = clusters["label"] if document["clusters"]["label"] else pa.nulls(len(clusters))
    columns = [clusters["id"], clusters["name"], part.story_ids[placer.parent], labels]
    return (
        part,
        part_files.table_of(columns, schemas.CLUSTERS),
        stories.select(schemas.STORIES.names).cast(schemas.STORIES),
    )
