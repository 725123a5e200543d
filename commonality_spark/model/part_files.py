"""A model's part as JSON and Parquet files. No code or class name is stored."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from commonality_spark.core import ragged
from commonality_spark.core.calendar import Calendar
from commonality_spark.core.known_articles import KnownArticles
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.placer import Placer, Stories
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.model import schemas
from commonality_spark.model.part import Part
from commonality_spark.text.analyser import Analyser


def part_files(part: Part) -> dict[str, bytes]:
    placer, vocabulary, analyser = part.placer, part.vocabulary, part.analyser
    words = [vocabulary.terms, vocabulary.written, vocabulary.articles, vocabulary.name_share]
    dates = _date_columns(placer.calendar, len(placer.floor))
    clusters = [part.cluster_ids, placer.floor, *dates, placer.member_floor, placer.parent]
    tables = {
        "vocabulary": table_of(words, schemas.VOCABULARY),
        "boilerplate": table_of([placer.preparation.boilerplate], schemas.BOILERPLATE),
        "clusters": table_of(clusters, schemas.PART_CLUSTERS),
        "cluster_profiles": _profile_table(placer.profiles),
    }
    upper = placer.stories or placer
    dates = _date_columns(upper.calendar, len(upper.floor))
    tables["stories"] = table_of([part.story_ids, upper.floor, *dates], schemas.PART_STORIES)
    if placer.stories:
        tables["story_profiles"] = _profile_table(upper.profiles)
    if calendar := placer.calendar:
        whole = slice(calendar.starts[-2], None)
        tables["days"] = table_of([calendar.days[whole], calendar.shares[whole]], schemas.DAYS)
    if known := placer.known:
        tables["known"] = table_of([known.fingerprint, known.cluster, known.story], schemas.KNOWN)
    document = {
        "tables": sorted(tables),
        "analyser": {
            "language": analyser.language,
            "detect": analyser.detect,
            "nouns_only": analyser.nouns_only,
            "revision": analyser.revision,
            "title_prefixes": analyser.title_prefixes,
            "title_suffixes": analyser.title_suffixes,
        },
        "versions": part.versions,
        "first_term": int(placer.preparation.first_term),
        "longest_sentence": int(placer.preparation.longest_sentence),
        "most_boilerplate": placer.preparation.most_boilerplate,
        "linear": placer.linear,
        "shortlist": int(placer.shortlist),
        "nested": placer.nested,
    }
    files = {
        f"{name}.parquet": parquet_bytes(table, is_read_whole=True)
        for name, table in tables.items()
    }
    return files | {schemas.PART_DOCUMENT: json_file(document)}


def part_paths(document: bytes) -> list[str]:
    """The part's other files."""
    return [f"{name}.parquet" for name in json.loads(document)["tables"]]


def read_part(read: Callable[[str], bytes]) -> Part:
    document = json.loads(read(schemas.PART_DOCUMENT))
    tables = {name: read_parquet(read(f"{name}.parquet")) for name in document["tables"]}
    clusters, stories, words = tables["clusters"], tables["stories"], tables["vocabulary"]
    upper = known = None
    if "story_profiles" in tables:
        upper = Stories(
            parent=array_of(clusters["story"]),
            profiles=profiles_of(tables["story_profiles"], len(stories), "group"),
            floor=array_of(stories["floor"]),
            calendar=_calendar(stories, tables.get("days")),
        )
    if "known" in tables:
        known = known_of(tables["known"])
    placer = Placer(
        preparation=Preparation(
            first_term=document["first_term"],
            longest_sentence=document["longest_sentence"],
            boilerplate=array_of(tables["boilerplate"]["hash"]),
            most_boilerplate=document["most_boilerplate"],
        ),
        profiles=profiles_of(tables["cluster_profiles"], len(clusters), "group"),
        floor=array_of(clusters["floor"]),
        member_floor=array_of(clusters["member_floor"]),
        linear=document["linear"],
        shortlist=document["shortlist"],
        calendar=_calendar(clusters, tables.get("days")),
        nested=document["nested"],
        stories=upper,
        known=known,
    )
    return Part(
        placer=placer,
        vocabulary=vocabulary_of(words, "term"),
        analyser=analyser_of(document["analyser"]),
        versions=document["versions"],
        cluster_ids=array_of(clusters["id"]),
        story_ids=array_of(stories["id"]),
    )


def analyser_of(stored: dict[str, Any]) -> Analyser:
    return Analyser(
        language=stored["language"],
        detect=stored["detect"],
        nouns_only=stored["nouns_only"],
        revision=stored["revision"],
        title_prefixes=tuple(stored["title_prefixes"]),
        title_suffixes=tuple(stored["title_suffixes"]),
    )


def vocabulary_of(table: pa.Table, term_column: str) -> Vocabulary:
    return Vocabulary(
        terms=table[term_column].combine_chunks(),
        written=table["written"].combine_chunks(),
        articles=array_of(table["articles"]),
        name_share=array_of(table["name_share"]),
    )


def profiles_of(table: pa.Table, count: int, group_column: str) -> Profiles:
    names = ("first", "second", group_column, "weight", "members", "everywhere")
    return Profiles(count, *(array_of(table[name]) for name in names))


def known_of(table: pa.Table) -> KnownArticles:
    return KnownArticles(*(array_of(table[name]) for name in schemas.KNOWN.names))


def array_of(column: pa.ChunkedArray) -> np.ndarray:
    """Writable, as Numba would compile every kernel again for a read-only array."""
    if column.type == pa.date32():
        column = column.cast(pa.int32()).fill_null(NO_DAY)
    return column.combine_chunks().to_numpy(zero_copy_only=False, writable=True)


def table_of(columns: list[Any], schema: pa.Schema) -> pa.Table:
    return pa.table(columns, schema.names).cast(schema)


def read_parquet(data: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True).read()


def json_file(document: dict[str, Any]) -> bytes:
    return (json.dumps(document, indent=2) + "\n").encode()


def _profile_table(profiles: Profiles) -> pa.Table:
    schema = schemas.profile_schema(pa.from_numpy_dtype(profiles.weight.dtype))
    return table_of(list(profiles.columns()), schema)


def _date_columns(calendar: Calendar | None, count: int) -> list[pa.Array]:
    if calendar is None:
        return [pa.nulls(count)] * 4
    starts = calendar.starts[:-1].astype(np.int32)
    return [
        pa.array(calendar.first_day, pa.date32(), mask=calendar.first_day == NO_DAY),
        pa.array(calendar.last_day, pa.date32(), mask=calendar.last_day == NO_DAY),
        pa.ListArray.from_arrays(starts, pa.array(calendar.days, pa.date32())),
        pa.ListArray.from_arrays(starts, calendar.shares),
    ]


def _calendar(groups: pa.Table, whole: pa.Table | None) -> Calendar | None:
    if whole is None:
        return None
    days, shares = (groups[name].combine_chunks() for name in ("days", "shares"))
    return Calendar(
        starts=ragged.starts_of(np.append(days.value_lengths().to_numpy(), len(whole))),
        days=array_of(pa.chunked_array([days.flatten(), *whole["day"].chunks])),
        shares=array_of(pa.chunked_array([shares.flatten(), *whole["share"].chunks])),
        first_day=array_of(groups["first_day"]),
        last_day=array_of(groups["last_day"]),
    )
